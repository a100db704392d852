"""From stored scans and assays to a model: what is learnt from, and what the reader is told."""

import numpy as np
import pytest
from typer.testing import CliRunner

from app.calibration import training
from app.calibration.circumstances import sort_scans
from app.cli.main import cli
from app.domain.events import CLI
from app.store.calibration_rows import Measured
from app.workspace import demo
from drivers.simulator.conditions import Conditions
from drivers.simulator.ore import simulate
from tests.app.api.test_signals import predict
from tests.app.api.user import (
    activate,
    as_json,
    assay_sheet,
    create,
    detail,
    export,
    get,
    listed,
    model_file,
    ok,
    post,
    r2,
    rows_of,
    send_assays,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import problem, run_job

COUNT = 60
GRID, DRY, GRADES = simulate(COUNT, seed=11)
IDS = [f"A{n}" for n in range(COUNT)]


def scanned_and_assayed(api, columns=None, **details):
    create(api, "pit", cutoff_pct=1.0)
    for n, name in enumerate(IDS):
        ok(post(api, "pit", name, DRY[n], GRID, hole=f"DH{n // 10}", **details), 201)
    ok(
        send_assays(
            api,
            "pit",
            table_bytes({"Sample": IDS, **(columns or {"Cu (%)": GRADES})}, [], DRY[:, :0]),
        )
    )


def calibrated(api, **asked):
    job = run_job(api, "calibrate", campaign="pit", **{"method": "pls"} | asked)
    assert job["state"] == "done", job
    return get(api, f"admin/models/{job['model']}", campaign="pit")


def left_out(report, words):
    return next(each["ids"] for each in report["card"]["left_out"] if words in each["why"])


def test_holes_duplicates_and_limits_reach_the_report(sqlite_api):
    api, richest = sqlite_api, GRADES.argsort()[-2:]
    written = [f">{0.9 * g:.2f}" if n in richest else f"{g:.3f}" for n, g in enumerate(GRADES)]
    scanned_and_assayed(api, {"Cu (%)": written})
    twin = next(n for n in range(10) if n not in richest)
    ok(post(api, "pit", "D1", DRY[twin] * 1.001, GRID, purpose="duplicate", qc_of=f"a{twin}"), 201)
    blank = ok(post(api, "pit", "B1", DRY[0] * 1.1, GRID, purpose="blank"), 201)
    ok(post(api, "pit", "G1", np.where(abs(GRID - 800) < 9, np.nan, DRY[1]), GRID), 201)
    ok(send_assays(api, "pit", f"Sample,Cu (%)\nD1,{GRADES[twin]}\nB1,0.001\nG1,1\n".encode()))

    report = calibrated(api, hold_out=["dh0"])
    card, calls = report["card"], report["calls"]
    assert (card["validated_by"], card["figures"]["groups"]) == ("hole", 5)
    assert set(left_out(report, "over range")) == {IDS[n] for n in richest}
    assert set(left_out(report, "held out")) == {"D1", *IDS[:10]} - {IDS[n] for n in richest}
    assert (left_out(report, "blanks"), left_out(report, "lacking")) == (["B1"], ["G1"])
    assert calls["cutoff"] == 1 and calls["decided_share"] > 0.5 and calls["wrong"] <= 2
    assert "At a cut-off of 1:" in report["summary"]
    page = api.get(f"/admin/models/{report['id']}?campaign=pit&cutoff=0,5").text
    assert "At a cut-off of 0.5% Cu" in page and "Tested on DH0" in page
    assert f'<a href="/measurements/{blank["id"]}">B1</a>' in page

    ok(post(api, "pit", IDS[twin], DRY[twin] * 0.999, GRID), 201)
    whole = calibrated(api)
    assert "Counted as repeats, not as rescans: 1 scan " in " ".join(whole["card"]["notes"])
    assert whole["name"] != report["name"]
    assert "DH9" in run_job(api, "calibrate", campaign="pit", hold_out=["DH9"])["message"]


def test_rescans_teach_a_model_wet_rock_and_another_instrument(sqlite_api):
    api = sqlite_api
    scanned_and_assayed(api, instrument="one")
    bags = [each["sample_id"] for each in get(api, "campaigns/pit/rescans")["to_rescan"]]
    assert len(set(bags)) == 10
    wet = simulate(COUNT, 11, Conditions(wetness=0.7))[1]
    other = simulate(COUNT, 11, Conditions(second_instrument=True))[1]
    unmarked = [
        ok(post(api, "pit", name, wet[IDS.index(name)], GRID, instrument="one"), 201)["id"]
        for name in bags
    ]
    for name in bags[:5]:
        ok(post(api, "pit", name, other[IDS.index(name)], GRID, instrument="two"), 201)
    ok(post(api, "pit", "A2", DRY[2] * 0.9, GRID, instrument="one", condition="Dusty"), 201)
    plan = get(api, "campaigns/pit/rescans")
    assert [each["sample_id"] for each in plan["to_rescan"]] == bags
    assert {(s["name"], len(s["sample_ids"]), s["usable"]) for s in plan["done"]} == {
        ("on TWO", 5, True),
        ("dusty", 1, False),
    }
    assert len(plan["unmarked"]) == 10

    report = calibrated(api)
    card = report["card"]
    assert (card["figures"]["rows"], card["instruments"]) == (COUNT, ["ONE", "TWO"])
    assert "wet, of 10 samples" in " ".join(card["conditions"])
    assert left_out(report, "dusty") == ["A2"]
    ok(activate(api, "pit", report["id"]))
    fresh = [n for n, name in enumerate(IDS) if name not in bags]
    for rows in (wet, other):
        found = np.array(ok(predict(api, rows[fresh], GRID, "pit"))["copper_pct"], float)
        assert np.nanmean(np.abs(found - GRADES[fresh])) < 0.2 and np.isnan(found).mean() < 0.2
    third = api.post(
        "/api/v1/predict/copper?campaign=pit&instrument=three", json={"spectra": as_json(DRY[:1])}
    )
    assert ok(third)["reason"] == ["other_instrument"] and "rescan" in ok(third)["message"][0]

    marking = {"measurements": unmarked, "condition": "Wet"}
    problem(api.put("/api/v1/campaigns/demo/rescans", json=marking), 404, "no_such_measurement")
    ok(api.put("/api/v1/campaigns/pit/rescans", json=marking))
    assert len(rows_of(export(api, "pit", "training"))) == COUNT
    assert "10 samples rescanned wet" in api.get("/rescans?campaign=pit").text


def scan(number, sample, instrument=None, condition=None, recipe=None):
    told = (False, "2026-03-01", instrument, condition, recipe, None)
    return Measured(f"{number:03}", sample, sample, "sample", None, None, None, *told)


@pytest.mark.parametrize("differs", ["instrument", "condition", "recipe"])
def test_a_few_samples_under_another_circumstance_are_left_out_and_five_are_learnt(differs):
    usual = {"instrument": "ONE", "recipe": "r"}
    known = [scan(n, f"A{n}", **usual) for n in range(12)]
    new = [scan(20 + n, f"B{n}", **usual | {differs: "other"}) for n in range(5)]
    assert sort_scans(known + new[:4], {}).strays == new[:4]
    assert sort_scans(known + new, {}).originals == known + new


def test_a_bag_that_was_refused_as_wet_and_then_dried_has_the_dry_scan_as_its_original():
    wet, dried, only = scan(1, "A"), scan(2, "A"), scan(3, "B")
    found = sort_scans([wet, dried, only], {wet.id: "wet", only.id: "wet"})
    assert (found.originals, list(found.rescans.values())) == ([dried, only], [[wet]])


def test_a_days_rescans_share_the_condition_that_a_good_share_of_them_show():
    first, again = ([scan(20 * turn + n, f"A{n}") for n in range(12)] for turn in (0, 1))
    reasons = dict(
        zip([each.id for each in again], ["wet", "resolution", "wet", "wet"], strict=False)
    )
    [(circumstance, rescans)] = sort_scans(first + again, reasons).rescans.items()
    assert (circumstance.condition, rescans) == ("wet", again)
    assert sort_scans(first + again, {again[0].id: "wet"}).later == again[1:]


def test_another_analyte_is_screened_calibrated_served_and_exported(sqlite_api):
    api = sqlite_api
    molybdenum, noise = 100 + 200 * GRADES, np.random.default_rng(0).uniform(1, 2, COUNT)
    scanned_and_assayed(api, {"Mo (ppm)": molybdenum, "Zn (%)": noise})
    refusal = api.post("/api/v1/admin/calibrate", json={"campaign": "pit"})
    assert "assays of Mo, Zn" in problem(refusal, 409, "no_assays")["detail"]
    assert run_job(api, "screen", campaign="pit")["state"] == "done"
    found = get(api, "admin/screen", campaign="pit")["analytes"]
    assert [(e["analyte"], e["predictable"]) for e in found] == [("Mo", True), ("Zn", False)]

    url, batch = "/api/v1/predict/analyte?campaign=pit&analyte=mo", {"spectra": as_json(DRY)}
    problem(api.post(url, json=batch), 404, "no_such_target")
    first, second = (calibrated(api, target="MO", hold_out=own) for own in ([], ["DH1"]))
    assert (first["target"], first["card"]["unit"], first["calls"]) == ("Mo", "ppm", None)
    for report in (first, second):
        assert ok(activate(api, "pit", report["id"]))["copper_model"] is None
    back = api.post("/api/v1/admin/campaigns/pit/rollback", json={"target": "mo"})
    assert ok(back)["targets"]["Mo"]["model"] == first["id"]
    assert r2(ok(api.post(url, json=batch))["value_pct"], molybdenum / 10_000) > 0.8
    problem(post(api, "pit", "new", 100 * DRY[0]), 422, "unusable_signal")
    assert ok(post(api, "pit", "new", DRY[0]), 201)["analytes"]["Mo"]["status"] == "ok"

    ok(activate(api, "pit", upload(api, model_file())))
    run_job(api, "rescore", campaign="pit")
    shown, row = (
        detail(api, listed(api, "pit")[0])["analytes"]["Mo"],
        rows_of(export(api, "pit"))[0],
    )
    assert float(row["Mo_pct"]) == pytest.approx(shown["value_pct"], rel=1e-5)
    assert float(row["Mo_lab_pct"]) == pytest.approx(molybdenum[0] / 10_000, rel=1e-5)
    assert "Model of Mo: pit Mo" in api.get("/report?campaign=pit").text

    stop = "/api/v1/admin/campaigns/pit/model?analyte="
    problem(api.delete(stop + "cu"), 409, "main_target")
    problem(api.delete(stop + "Zn"), 404, "no_such_target")
    assert ok(api.delete(stop + "mo")) == ok(api.delete(stop + "Mo"))
    ok(post(api, "pit", "newer", DRY[1]), 201)
    assert not any(each["analytes"] for each in listed(api, "pit"))
    assert "Mo_pct" not in rows_of(export(api, "pit"))[0]
    problem(api.post(url, json=batch), 404, "no_such_target")
    ok(api.post("/api/v1/admin/campaigns/pit/rollback", json={"target": "Mo"}))
    run_job(api, "rescore", campaign="pit")
    assert listed(api, "pit")[0]["analytes"]["Mo"] == shown


def test_the_commands_count_a_refused_scan_and_a_marked_one_as_rescans(api, env):
    def command(*words):
        return CliRunner().invoke(cli, words, env=env, catch_exceptions=False)

    wet = simulate(COUNT, 11, Conditions(wetness=0.4))[1]
    ok(activate(api, "demo", upload(api, model_file())))
    for n in range(4):
        ok(post(api, "demo", IDS[n], DRY[n]), 201)
    ok(send_assays(api, "demo", assay_sheet(IDS[:4], GRADES[:4])))
    assert ok(post(api, "demo", "A2", wet[2]), 201)["result"]["reason"] == "wet"
    again = ok(post(api, "demo", "A1", DRY[1]), 201)
    done = command("rescans", "--campaign", "demo", "--mark", "wet", "--sample", "a1")
    told = {row["sample_id"]: row["rescanned"] for row in rows_of(done.stdout)}
    assert told == {"A0": "", "A1": "wet", "A2": "wet", "A3": ""}
    assert "wet: 2, which is too few" in done.stderr
    assert detail(api, again)["condition"] == "wet"
    assert get(api, "admin/screen", campaign="demo") == {"at": None, "analytes": []}
    report = command("validation", again["result"]["model"], "--cutoff", "0.5")
    assert "At a cut-off of 0.5" in report.stdout
    ok(api.post("/api/v1/sonar", json={"sample_id": "S1", "energies": [0.3] * 60}), 201)
    assert command("confirm", "M", "s1").stdout == "S1: metal\n"


def test_a_second_press_starts_no_second_job(sqlite_site):
    demo.fill(sqlite_site, CLI)
    asked = [{}, {"target": "cu"}, {"method": "pls"}]
    first, again, other = (
        training.start(sqlite_site, training.Calibrate(campaign="demo", **own), CLI)
        for own in asked
    )
    assert first.id == again.id != other.id


def test_real_ore_in_repeats_is_not_flattered(sqlite_api, reference_data):
    content = (reference_data / "data/hidsag_geochem/hidsag_geochem.csv").read_bytes()
    table = rows_of(content)
    create(sqlite_api, "pit")
    assert send_files(sqlite_api, {"ore.csv": content}, "pit")["imported"] == 106
    lines = ["Sample,Cu (%)", *(f"{row['id']},{row['cu_wt_pct']}" for row in table)]
    ok(send_assays(sqlite_api, "pit", "\n".join(lines).encode()))
    figures = calibrated(sqlite_api, method=None)["card"]["figures"]
    assert figures["samples"] == 28 and figures["r2"] < 0.55, figures
