import json
import math
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from typer.testing import CliRunner

from app.cli.main import cli
from app.domain.hole import Hole
from app.geology.surveys import to_end
from app.reporting import plan
from tests.app.api.user import configure, export, get, ok, post, rows_of, send_assays
from tests.app.service import problem

COLLARS = "HoleID,Easting,Northing,RL\nV1,100,200,50\n<i>2,130,200,50\n"
SURVEYS = "HoleID,Depth,Azimuth,Dip\n<I>2,0,90,-90\n<i>2,157.0796327,90,0\n"
"""A quarter circle with a radius of 100 m."""
REGISTER = (
    "id,hole,from,to,purpose,x,y,z\n"
    "A,v1,0,2,,,,\nB,v1,2,4,,,,\nC,v1,4,6,,,,\nD,v1,6,8,,,,\nSTD,v1,2,4,standard,,,\n"
    "E,<i>2,50,52,,,,\nF,lost,0,1,,,,\nGRAB,,,,,140,210,45\n"
)


def load(api, collars=None, surveys=None, campaign="demo", **options):
    texts = {"collars": collars, "surveys": surveys}
    files = {name: (f"{name}.csv", text.encode()) for name, text in texts.items() if text}
    return api.post(f"/api/v1/admin/campaigns/{campaign}/holes", params=options, files=files)


def table(api, name, **options):
    reply = api.get("/api/v1/campaigns/demo/holes/export", params={"table": name, **options})
    assert reply.is_success, reply.text
    return reply.json()["features"] if options.get("format") else rows_of(reply.content)


def run(env, *arguments):
    done = CliRunner().invoke(cli, [*map(str, arguments), "--campaign", "demo"], env=env)
    assert done.exit_code == 0, (done.output, done.exception)
    return done.stdout


def links(svg):
    return {each.get("href") for each in ElementTree.fromstring(svg).findall(".//{*}a")}


def test_from_collars_to_tables_logs_and_plans(api, env, ore, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    preview = ok(load(api, COLLARS, SURVEYS, dry_run=True))
    assert "negative dip was taken to point down" in " ".join(preview["notes"])
    assert get(api, "campaigns/demo/holes")["total"] == 0
    assert ok(load(api, COLLARS, SURVEYS))["added"] == ["V1", "<i>2"]
    assert ok(load(api, COLLARS))["unchanged"] == 2
    (tmp_path / "register.csv").write_text(REGISTER)
    run(env, "samples", "register.csv")
    _, rows, _ = ore
    older, newer, _, _ = (
        ok(post(api, "demo", "B", values, **more), 201)
        for values, more in (
            (rows[0], {}),
            (rows[1], {}),
            (rows[2], {"purpose": "duplicate"}),
            (rows[3][::-1] / 3, {}),
        )
    )
    ok(post(api, "demo", "A", rows[4]), 201)
    ok(send_assays(api, "demo", b"Sample,Cu (%)\nA,3\nC,<0.02\nSTD,9\n"))

    run(env, "export", "--intervals", "--out", "i.csv")
    text = (tmp_path / "i.csv").read_text("utf-8-sig")
    assert text.startswith("hole,from_m,to_m,sample_id,copper_pct,source,decision,x,y,z,")
    found = {row["sample_id"]: row for row in rows_of(text)}
    said = {name: (row["source"], row["decision"]) for name, row in found.items()}
    assert said == dict.fromkeys("DEF", ("", "")) | {
        "A": ("assay", "ore"),
        "B": ("model", newer["result"]["decision"]),
        "C": ("assay", "waste"),
    }
    assert (found["B"]["measurement"], found["B"]["scans"]) == (newer["id"], "4")
    assert (found["C"]["lab_qualifier"], found["F"]["z"]) == ("<", "")
    assert found["B"]["group_1"] == "serpentine"
    exact = [130 + 100 * (1 - math.cos(0.51)), 200, 50 - 100 * math.sin(0.51)]
    assert [float(found["E"][axis]) for axis in "xyz"] == approx(exact, abs=1e-3)

    choice = f"/api/v1/samples/{older['sample_key']}/interval"
    problem(api.put(choice, json={"measurement": "another"}), 409, "not_its_scan")
    assert ok(api.put(choice, json={"measurement": older["id"]}))["interval"]["chosen_by_user"]
    run(env, "export", "--composite", 5, "--out", "c.csv")
    top, below = (
        r for r in rows_of((tmp_path / "c.csv").read_text("utf-8-sig")) if r["hole"] == "V1"
    )
    metal = 2 * 3 + 2 * older["result"]["copper_pct"] + 0.01
    assert (float(top["copper_pct"]), top["source"]) == (approx(metal / 5), "mixed")
    assert (below["to_m"], below["coverage"], below["below_limit_share"]) == ("10.0", "0.2", "1.0")
    benches = table(api, "benches", length_m=5, floor_m=2, hole="v1", assays_only=True)
    assert [(r["to_m"], r["bench_floor_m"], r["copper_pct"]) for r in benches] == [
        ("3.0", "47.0", "3.0"),
        ("8.0", "42.0", "0.01"),
    ]
    ok(api.post(f"/api/v1/measurements/{older['id']}/void", json={"reason": "wet"}))
    assert ok(api.get(choice))["interval"]["measurement"] == newer["id"]
    assert [(r["hole"], r["dip_deg"]) for r in table(api, "surveys")][::2] == [
        ("<i>2", "-90.0"),
        ("V1", "-90.0"),
    ]
    assert [row["depth_m"] for row in table(api, "collars")] == ["52.0", "8.0"]
    assert {each["geometry"] for each in table(api, "intervals", format="geojson")} == {None}
    assert get(api, "campaigns/demo/holes")["without_collar"] == 1

    def on_plan(**asked):
        return {e["sample_id"]: e for e in get(api, "campaigns/demo/plan", **asked)["samples"]}

    assert on_plan(floor_m=45, height_m=4).keys() == {"B", "C", "GRAB"}
    assert on_plan(floor_m=45, height_m=4, west=120).keys() == {"GRAB"}
    assert on_plan(hole="v").keys() == {*"ABCD"}
    [deep] = on_plan(floor_m=0).values()
    assert [deep[axis] for axis in "xyz"] == approx(exact, abs=0.03)
    unscanned = f"/samples/{deep['sample_key']}"
    assert links(api.get("/api/v1/campaigns/demo/plan.svg?floor_m=0&by=grade").text) == {unscanned}
    run(env, "log", "v1", "<i>2", "--out", "log.svg")
    assert {unscanned, f"/measurements/{newer['id']}"} < links((tmp_path / "log.svg").read_bytes())
    problem(api.get("/api/v1/campaigns/demo/log?hole=V9"), 404, "no_such_hole")
    configure(api, "demo", cutoff_pct=None)
    for page in (unscanned, "/holes", "/holes/log?hole=<i>2", "/plan?floor_m=0", "/plan?floor_m=x"):
        reply = api.get(page + "&?"["?" not in page] + "campaign=demo")
        assert reply.is_success and "<i>" not in reply.text
    monkeypatch.setattr(plan, "MOST_SAMPLES", 2)
    problem(api.get("/api/v1/campaigns/demo/plan?floor_m=40"), 413, "too_large")
    ok(api.delete("/api/v1/admin/campaigns/demo/holes?hole=v1"))
    assert on_plan(floor_m=40).keys() == {"GRAB"}


def test_a_hole_whose_surveys_are_at_fault_is_never_taken_as_vertical(sqlite_api):
    collars = "hole,x,y,z\n" + "".join(f"{name},0,0,0\n" for name in ("A", "B", "C", "a"))
    surveys = "hole,depth,azimuth,dip\nA,0,0,-60\nB,0,east,-60\nC,0,0,-60\nC,0,90,-60\nZ,0,0,-60\n"
    report = ok(load(sqlite_api, collars, surveys))
    assert report["added"] == ["A"]
    assert [each["line"] for each in report["problems"]] == [5, 3, 3, 4, 6]
    assert ok(load(sqlite_api, surveys="hole,depth,azimuth,dip\na,0,0,70\n"))["changed"] == ["A"]
    asked = problem(
        load(sqlite_api, surveys="hole,odd,azimuth,dip\nA,0,0,70\n"), 422, "choice_needed"
    )
    assert asked["option"] == "survey_depth_column"


@pytest.mark.parametrize("feet", [False, True])
def test_a_stated_grid_gives_wgs_84(sqlite_api, sqlite_env, tmp_path, feet, ore):
    """A UTM zone's false origin lies on its meridian, whatever unit the depths are in."""
    api, file = sqlite_api, tmp_path / "collars.csv"
    file.write_text("hole,x,y,z\nA,500000,10000000,100\n")
    run(sqlite_env, "holes", file, "--crs", "epsg:32719", *["--feet"] * feet)
    [collar] = table(api, "collars", format="geojson")
    assert collar["geometry"]["coordinates"] == approx([-69, 0], abs=1e-7)
    assert collar["properties"]["z"] == (30.48 if feet else 100)
    ok(post(api, "demo", "S", ore[1][0], hole="a", from_m=0, to_m=2), 201)
    [scan] = json.loads(export(api, "demo", "geojson"))["features"]
    assert scan["geometry"] == collar["geometry"]
    swapped = ok(load(api, "hole,x,y,z\nB,7300000,500000,0\n"))
    assert not swapped["added"] and "outside" in swapped["problems"][0]["cause"]
    problem(load(api, COLLARS, crs="local"), 409, "other_crs")
    problem(load(api, COLLARS, crs="EPSG:4326"), 422, "unusable_crs")
    problem(load(api, COLLARS, crs="EPSG:999999"), 422, "unknown_crs")


def test_a_held_prediction_is_marked_in_tables(sqlite_api, ore):
    api, rows = sqlite_api, ore[1]
    configure(api, "demo", standards={"STD": 20})
    ok(post(api, "demo", "STD", rows[0]), 201)
    for top_m, name in enumerate("AB"):
        ok(post(api, "demo", name, rows[1], hole="H", from_m=top_m, to_m=top_m + 1), 201)
    ok(send_assays(api, "demo", b"Sample,Cu (%)\nA,3\n"))
    said = [(row["decision"], row["hold"]) for row in table(api, "intervals")]
    assert said == [("ore", ""), ("send_to_lab", "failed_check")]
    assert [row["held_share"] for row in table(api, "composites", length_m=2)] == ["0.5"]


def test_a_collars_direction_counts_in_whichever_order_the_tables_come(sqlite_api):
    bare, aimed = "hole,x,y,z\nA,0,0,0\n", "hole,x,y,z,azimuth,dip\nA,0,0,0,90,-50\n"
    surveys = "hole,depth,azimuth,dip\nA,30,95,-60\n"
    for steps in (
        [(aimed, surveys)],
        [(aimed, None), (None, surveys), (None, surveys)],
        [(bare, surveys), (aimed, None)],
    ):
        for step in steps:
            ok(load(sqlite_api, *step))
        assert [row["dip_deg"] for row in table(sqlite_api, "surveys")] == ["-50.0", "-60.0"]
        ok(sqlite_api.delete("/api/v1/admin/campaigns/demo/holes?hole=A"))


def test_a_grid_in_feet_and_the_end_of_a_hole_are_plain_in_tables(sqlite_api, ore):
    api, collars = sqlite_api, "hole,x,y,z,depth\nA,2296021.09,414095.85,1000,100\n"
    surveys = "hole,depth,azimuth,dip\nA,0,0,60\nA,90000,0,60\n"
    ok(load(api, collars, surveys, feet=True, crs="EPSG:26791"))
    [collar] = table(api, "collars")
    assert (collar["crs"], collar["x"]) == ("EPSG:26791 in metres", "699827.228232")
    assert (collar["easting_ft"], collar["northing_ft"]) == ("2296021.09", "414095.85")
    assert [row["depth_m"] for row in table(api, "surveys")] == ["0.0", "30.48"]

    ok(post(api, "demo", "S", ore[1][0], hole="A", from_m=90, to_m=100), 201)
    for asked in ({"table": "intervals"}, {"table": "benches", "length_m": 500}):
        reply = api.get("/api/v1/campaigns/demo/holes/export", params=asked)
        assert rows_of(reply.content)[0]["easting_ft"] == "2296021.09"
        assert "past the depth" in unquote(reply.headers["Orelight-Notes"])
    assert "A by 695 m" in " ".join(ok(load(api, collars, dry_run=True))["notes"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.integers(0, 60).map(lambda step: 10.0 * step),
        st.tuples(st.floats(0, 359), st.floats(30, 90)),
        max_size=4,
    ),
    st.integers(1, 100).map(lambda step: 5.0 * step),
)
def test_surveys_cut_at_the_end_give_the_same_path(directions, end_m):
    hole = Hole("A", 5e5, 7e6, 100, surveys=tuple(sorted((m, *e) for m, e in directions.items())))
    cut = replace(hole, surveys=tuple(to_end(hole, end_m)))
    assert cut.surveys[-1][0] <= end_m
    assert cut.at([end_m / 2, end_m]) == approx(hole.at([end_m / 2, end_m]), abs=1e-3, rel=0)


def test_a_datum_with_no_known_shift_gives_no_latitude(sqlite_api, ore):
    api = sqlite_api
    report = ok(load(api, "hole,x,y,z\nA,500000,1500000,400\n", crs="EPSG:29635"))
    assert "gives no latitudes" in " ".join(report["notes"])
    ok(post(api, "demo", "S", ore[1][0], hole="A", from_m=0, to_m=2), 201)
    [row] = table(api, "intervals")
    assert (row["x"], row["longitude"], row["latitude"]) == ("500000.0", "", "")
    assert json.loads(export(api, "demo", "geojson"))["features"][0]["geometry"] is None
