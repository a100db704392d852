"""A laboratory's sheets, and mending one assay."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.calibration.assay_matching import SampleIndex
from app.cli.main import cli
from app.domain.sample import SampleRecord
from app.store import holes, samples
from drivers.errors import DriverError
from tests.app.api.user import (
    assay_sheet,
    configure,
    export,
    get,
    listed,
    ok,
    rows_of,
    send_assays,
    send_files,
    table_bytes,
)
from tests.app.service import OPERATOR_KEY, client, environment, problem

IDS = st.text("aAb01-", min_size=1, max_size=4)


def scan_all(api, ore, ids):
    table = table_bytes({"id": ids}, ore[0], ore[1][: len(ids)])
    assert send_files(api, {"scans.csv": table})["imported"] == len(ids)


def lab_results(api):
    found = (each for each in listed(api) if each["lab_copper_pct"] is not None)
    return {each["sample_id"]: (each["lab_qualifier"], each["lab_copper_pct"]) for each in found}


def standing(api, sample_id):
    found = get(api, "campaigns/default/assays", sample_id=sample_id)["assays"]
    return [each for each in found if not each["ended_at"]]


def load(api, text, **options):
    return ok(send_assays(api, "default", text.encode(), **options))


@given(st.lists(IDS, unique=True, min_size=1), IDS, st.sampled_from([str.upper, " ".join]))
def test_an_id_finds_its_own_sample_and_no_stranger(ids, lab_id, respell):
    index = SampleIndex([SampleRecord(id_, "", id_) for id_ in ids])

    def find(text):
        return [sample.name for sample in index.named(text)]

    for id_ in ids:
        assert find(f" {id_} ") == [id_]
        assert id_ in find(respell(id_)) or respell(id_) in ids
    for found in find(lab_id):
        assert found.lower() == lab_id.lower() or int(found) == int(lab_id)


def test_an_untidy_sheet_is_previewed_and_then_joined(api, ore):
    scan_all(api, ore, ["007", "DH-é1", "B 2", "C-3", "D-4", "e-5", "E-5", "F-6", "G-7"])
    sheet = (
        "Prüfbericht Nr. 12;;\r\n;;\r\nSample ID;Au g/t;Cu ppm\r\n"
        "7;0,1;12500\r\n dh-É1 ;0,2;8100,5\r\nB2;NSS;<100\r\nC-3;0;500\r\nC-3;0;900\r\n"
        "D-4;0,3;IS\r\nE -5;0;100\r\nZ-9;0;100\r\nF-6;0;>100000\r\ng-7;0;100\r\nG-7;0;200\r\n"
    ).encode("cp1252")
    preview = ok(send_assays(api, "default", sheet, dry_run=True))
    assert (preview["stored"], preview["unit"], lab_results(api)) == (False, "ppm", {})
    assert [line["lab_id"] for line in preview["unmatched"]] == ["D-4", "Z-9"]
    assert [line["line"] for line in preview["conflicting"]] == [10, 13, 14]
    assert [(each["sample_id"], each["analyte"]) for each in preview["unread"]] == [("B 2", "Au")]
    url = "/api/v1/admin/campaigns/default/assays"
    problem(api.post(url, data={"dry_run": "true"}, files={"file": sheet}), 422, "option_in_form")

    assert ok(send_assays(api, "default", sheet)) == preview | {"stored": True}
    again = ok(send_assays(api, "default", sheet))
    assert (again["matched"], again["new"]) == (preview["matched"], {})
    assert lab_results(api) == {
        "007": (None, 1.25),
        "DH-é1": (None, 0.81005),
        "B 2": ("<", 0.01),
        "C-3": (None, 0.05),
        "F-6": (">", 10),
    }
    assert [each["written"] for each in standing(api, "d-4")] == ["0.3 ppm"]
    taught = {
        row["id"]: row["lab_copper_pct"] for row in rows_of(export(api, "default", "training"))
    }
    assert taught.items() >= {"007": "1.25", "B 2": "0.005"}.items()
    (pair,) = get(api, "campaigns/default/quality")["laboratory_repeats"]["pairs"]
    assert (pair["grade_pct"], pair["repeat_pct"], pair["far_apart"]) == (0.05, 0.09, True)


def test_each_result_keeps_its_method_and_a_handheld_decides_nothing(sqlite_api, ore):
    api = sqlite_api
    scan_all(api, ore, ["A-1", "A-2"])
    load(
        api,
        "Sample,Element,Method,Unit,Result,Certificate\nA-1,Cu,ME-ICP41,ppm,>10000,J7\n"
        "A-1,Cu,Cu-OG46,%,2.31,J7\nA-1,Mo,ME-ICP41,ppm,85,J7\n",
    )
    names = ("analyte", "role", "written", "unit", "method", "certificate")
    assert [tuple(each[name] for name in names) for each in standing(api, "A-1")] == [
        ("Cu", "grade", "2.31%", "pct", "Cu-OG46", "J7"),
        ("Cu", "other_method", ">1%", "ppm", "ME-ICP41", "J7"),
        ("Mo", "grade", "85 ppm", "ppm", "ME-ICP41", "J7"),
    ]
    report = load(api, "Sample,Cu %\nA-1,1.9\nA-2,0.4\n", handheld=True)
    assert (report["new"], len(report["matched"])) == ({"xrf": 2}, 2)
    assert lab_results(api) == {"A-1": (None, 2.31)}


def test_a_replaced_certificate_takes_its_repeats_and_other_methods_with_it(sqlite_api, ore):
    api, headings = sqlite_api, "Sample,Cu ppm,Cu %\n"
    scan_all(api, ore, ["A-1"])
    first, amended = "A-1,>10000,1.4\nA-1 Dup,,0.71\n", "A-1,7000,\nA-1 Dup,7100,\n"
    for rows, written in [(first, {"1.4%", ">1%", "0.71%"}), (amended, {"0.7%", "0.71%"})] * 2:
        load(api, headings + rows, replace=True)
        assert load(api, headings + rows, replace=True)["new"] == {}
        assert sorted(each["written"] for each in standing(api, "A-1")) == sorted(written)
        assert len(get(api, "campaigns/default/quality")["laboratory_repeats"]["pairs"]) == 1


def test_a_whole_certificate_is_withdrawn_and_can_be_brought_back(api, env, ore):
    scan_all(api, ore, ["A-1", "A-2", "A-3"])
    wrong = "Sample,Cu %,Mo ppm\nA-1,1,5\nA-1 Dup,1.1,\nA-2,2,\n"
    load(api, wrong), load(api, "Sample,Cu %\nA-3,3\n")
    _, first = get(api, "campaigns/default/certificates")
    assert (first["certificate"], first["samples"], first["results"]) == ("lab.csv", 2, 4)
    url = "/api/v1/admin/campaigns/default/certificates/withdraw"
    asked = {"certificate": "lab.csv", "reason": "Another site's"}
    problem(api.post(url, json=asked), 409, "shared_id")
    assert ok(api.post(url, json=asked | {"file_id": first["file_id"]})) == first
    problem(api.post(url, json=asked | {"file_id": first["file_id"]}), 404, "no_such_certificate")
    assert lab_results(api) == {"A-3": (None, 3)} and standing(api, "A-1") == []
    (change,) = get(api, "campaigns/default/assays", sample_id="A-1")["changes"]
    assert change["detail"]["reason"] == asked["reason"]

    CliRunner().invoke(cli, ["certificates", "--withdraw=lab.csv", "--reason=x"], env=env)
    assert json.loads(CliRunner().invoke(cli, ["certificates"], env=env).stdout) == []
    assert load(api, wrong)["new"] == {}
    assert load(api, wrong, replace=True)["new"] == {"grade": 3, "repeat": 1}


def test_samples_that_await_their_scan_are_found_by_hole_and_depths(sqlite_api, ore):
    api, site = sqlite_api, sqlite_api.app.state.site
    own = site.campaign("default").id
    with site.write() as connection:
        holes.ensure(connection, own, ["DH-1"])
        spans = {"A": (0, 3.05), "B": (3.05, 6.1)}
        planned = [SampleRecord(n, own, n, True, "sample", None, "DH-1", *spans[n]) for n in spans]
        samples.put(connection, planned)
    sheet = "Hole,From,To,Cu %\ndh-1,0,10,0.5\nDH-1,10,20,0.7\nDH-1,20,30,0.9\n"
    assert not load(api, sheet)["matched"]
    report = load(api, sheet, feet=True)
    assert [line["sample_id"] for line in report["matched"]] == ["A", "B"]
    assert [line["lab_id"] for line in report["unmatched"]] == ["DH-1 6.096-9.144 m"]
    scan_all(api, ore, ["B"])
    assert lab_results(api) == {"B": (None, 0.7)}


def test_a_unit_is_never_guessed_and_an_assay_never_replaced_unasked(sqlite_api, ore):
    api = sqlite_api
    scan_all(api, ore, ["A-1", "Río"])
    assert ok(send_assays(api, "default", assay_sheet(["Ri\u0301o"], [1]), dry_run=True))["matched"]
    asked = problem(send_assays(api, "default", b"id,Cu\nA-1,0.5\n"), 422, "choice_needed")
    assert (asked["option"], asked["choices"]) == ("unit", ["pct", "ppm"])
    for written, replace, fate, stored in (
        (">1", False, None, (">", 1)),
        ("0.5", False, "needs_replace", (">", 1)),
        ("2.5", False, "replaced", (None, 2.5)),  # It only says more exactly what the limit did.
        (">1", True, None, (None, 2.5)),
        ("<0.01", True, "limit_refused", (None, 2.5)),
        ("0.7", False, "needs_replace", (None, 2.5)),
        ("0.7", True, "replaced", (None, 0.7)),
    ):
        report = load(api, f"id,Cu\nA-1,{written}\n", unit="pct", replace=replace)
        assert [each["fate"] for each in report["differences"]] == [fate] * bool(fate)
        assert len(report["conflicting"]) == (fate not in (None, "replaced"))
        assert lab_results(api) == {"A-1": stored}
    assert [(each["old_pct"], each["new_pct"]) for each in report["differences"]] == [(2.5, 0.7)]
    event = get(api, "campaigns/default/events")[0]
    assert event["detail"]["replaced"] == {"A-1": [2.5, ""]}
    with client(api.base_url, OPERATOR_KEY) as operator:
        problem(operator.get(f"/api/v1/files/{event['subject']}"), 404, "no_such_file")
        (scan,) = get(operator, f"measurements/{listed(api)[0]['id']}")["scans"]
        assert operator.get(f"/api/v1/files/{scan['file']}").is_success
    assert api.get(f"/api/v1/files/{event['subject']}").content == b"id,Cu\nA-1,0.7\n"


def test_one_assay_is_corrected_and_withdrawn_with_its_history(sqlite_api, sqlite_env, ore):
    api, sheet = sqlite_api, "id,Cu %\nA-1,5\n"
    configure(api, "default", cutoff_pct=1)
    scan_all(api, ore, ["A-1"])
    load(api, sheet)
    url = f"/api/v1/admin/assays/{standing(api, 'A-1')[0]['id']}/correct"
    problem(api.post(url, json={"value": 101, "unit": "pct", "reason": "x"}), 422, "invalid_fields")
    mended = {"value": 5000, "unit": "ppm", "reason": "typed wrongly"}
    ok(api.post(url, json=mended))
    problem(api.post(url, json=mended), 409, "changed_meanwhile")
    assert listed(api)[0]["answer"] == "waste"
    assert load(api, sheet)["conflicting"]

    def assay(words):
        return json.loads(CliRunner().invoke(cli, f"assay a-1 {words}", env=sqlite_env).stdout)

    assert assay("--correct '<0.2' --unit pct --reason limit")["assays"][0]["written"] == "<0.2%"
    found = assay("--withdraw --reason 'wrong bag'")
    assert [each["written"] for each in found["assays"] if each["ended_at"]] == [
        "<0.2%",
        "0.5%",
        "5%",
    ]
    assert [e["detail"]["reason"] for e in found["changes"]] == [
        "wrong bag",
        "limit",
        "typed wrongly",
    ]
    assert listed(api)[0]["answer"] == "uncalibrated"
    for withdrawn in (sheet, "id,Cu %\nA-1,<0.2\n"):
        assert "withdrawn" in load(api, withdrawn)["conflicting"][0]["reason"]
    assert load(api, sheet, replace=True)["matched"] and lab_results(api) == {"A-1": (None, 5)}


def test_the_reference_sheets_give_their_known_grades(tmp_path):
    if not (root := os.environ.get("ORELIGHT_REFERENCE_DATA")):
        pytest.skip("ORELIGHT_REFERENCE_DATA is not set")
    inputs = Path(root, "inputs")
    entries = json.loads((inputs / "expected.json").read_text(encoding="utf-8"))
    sheets = {name: entry for name, entry in entries.items() if entry["command"] == "assays"}
    assert len(sheets) >= 20

    def run(folder, *words):
        return CliRunner().invoke(cli, [*map(str, words)], env=environment(tmp_path / folder))

    assert run("scanned", "import", inputs / "scans.csv").exit_code == 0
    for name, entry in sheets.items():
        shutil.copytree(tmp_path / "scanned", tmp_path / name)
        done = run(name, "assays", inputs / name, *entry["args"])
        refused = entry.get("refusal_is_right") and isinstance(done.exception, DriverError)
        assert refused or done.exit_code == 0, (name, done.exception)
        found = {
            each["sample_id"]: (each["lab_qualifier"] or "", pytest.approx(each["lab_copper_pct"]))
            for each in json.loads(run(name, "measurements").stdout)["items"]
            if each["lab_copper_pct"] is not None
        }
        expected = {
            id_: (grade[0], float(grade[1:])) if isinstance(grade, str) else ("", grade)
            for id_, grade in entry["copper_pct"].items()
            if grade is not None and not refused
        }
        assert found == expected, name


def test_unsampled_intervals_are_counted_and_not_listed(sqlite_api):
    report = load(sqlite_api, "Hole,From,To,Cu %\nDH-1,0,10,\nDH-1,10,20,0.7\nDH-1,20,30,NSS\n")
    assert [line["lab_id"] for line in report["unmatched"]] == ["DH-1 10-20 m", "DH-1 20-30 m"]
    assert "Intervals with no sample id and no result (1) are passed over." in report["notes"]
