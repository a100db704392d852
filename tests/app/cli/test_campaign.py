import json

import pytest

from drivers.simulator.scene import grade_of
from models import modelfile
from tests.app.api.user import assay_sheet, r2, rock_file, rows_of, table_bytes
from tests.app.cli.shell import refusal, run, run_json
from tests.app.service import orelight


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_folder_is_imported_around_its_bad_files(env, tmp_path):
    for day in (1, 2):
        (folder := tmp_path / f"trip/day {day}").mkdir(parents=True)
        for n in range(2):
            (folder / f"rock_{n}.sig").write_bytes(rock_file(at_s=10 * day + n))
    (folder / "rock_0.sig.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    (folder / "notes.txt").write_text("Windy.")
    (folder / "cut.sig").write_bytes(rock_file()[:900])

    done = orelight(env, "import", "trip", "absent.sig", "--group-by", "name", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["imported"], report["duplicates"]) == (1, 4, 0)
    assert [each["file"][-7:] for each in report["failed"]] == ["ent.sig", "cut.sig"]
    assert run(env, "import", "trip/day 1") == "0 imported, 2 already stored, 0 failed\n"
    run(env, "export", "--out", "all.csv")
    rows = rows_of((tmp_path / "all.csv").read_bytes())
    assert [(row["sample_id"], row["status"]) for row in rows] == [("rock", "uncalibrated")] * 2


def test_the_whole_loop(sqlite_env, tmp_path, ore):
    def in_pit(*arguments):
        return run(sqlite_env, *arguments, "--campaign", "pit")

    grid, rows, grades = ore
    truth = {f"P-{n:03}": grade for n, grade in enumerate(grades)}
    (tmp_path / "scans.csv").write_bytes(table_bytes({"id": truth}, grid, rows))
    run(sqlite_env, "campaign", "pit", "--create", "--cutoff", 1)
    in_pit("import", "scans.csv")
    sent = [row["sample_id"] for row in rows_of(in_pit("lab-list", "--count", 40))]
    (tmp_path / "lab.csv").write_bytes(assay_sheet([*sent, "Z-9"], [*map(truth.get, sent), 1]))
    assert "Nothing was stored" in in_pit("assays", "lab.csv", "--dry-run")
    assert "40 matched, 1 unmatched" in in_pit("assays", "lab.csv")

    model = in_pit("calibrate").split()[-1]
    assert json.loads(in_pit("activate", model, "--dry-run"))["total"] == 120
    in_pit("activate", model)
    assert "120 measurements" in in_pit("rescore")
    in_pit("export", "--out", "graded.csv")
    graded = rows_of((tmp_path / "graded.csv").read_bytes())
    assert r2([row["copper_pct"] or "nan" for row in graded], grades) > 0.85
    assert {row["decision"] for row in graded} >= {"ore", "waste", "send_to_lab"}
    assert [row["sample_id"] for row in graded if row["lab_copper_pct"]] == sent

    in_pit("export", "--spectra", "--out", "spectra.csv")
    options = ("--target", "lab_copper_pct", "--group", "group", "--copper-unit", "pct")
    said = run({}, "train", "spectra.csv", *options, "--method", "pls", "--out", "own")
    assert "Left out 80 of 120 rows" in said
    assert modelfile.load((tmp_path / "own").read_bytes()).validation.ids == tuple(sent)
    in_pit("activate", run_json(sqlite_env, "models", "--upload", "own")["id"])
    assert json.loads(in_pit("rollback"))["copper_model"] == model
    assert json.loads(in_pit("quality"))["warnings"] == []


def test_a_sample_is_scanned_corrected_and_voided(sqlite_env):
    made = run_json(sqlite_env, "scan", "A-1", "--campaign", "demo", "--repeats", 3)
    assert made["result"]["copper_pct"] == pytest.approx(grade_of("A-1"), abs=0.25)
    assert "hole=VALUE" in refusal(sqlite_env, "correct", made["id"], "--reason=r", "--set=hole")
    run(sqlite_env, "correct", made["id"], "--reason", "forgotten", "--set", "hole=DH1")
    run(sqlite_env, "void", made["id"], "--reason", "wet")
    (found,) = run_json(sqlite_env, "measurements", "--campaign", "demo", "--voided")["items"]
    assert (found["hole"], found["void_reason"]) == ("DH1", "wet")


def test_refusals_name_their_cause(sqlite_env, tmp_path):
    (tmp_path / "lab.csv").write_text("id,Cu\nA-1,0.5\n")
    for words, arguments in {
        "unit": ("assays", "lab.csv"),
        "not text": ("quality", "--campaign", "\udcff"),
        "nowhere": ("import", "lab.csv", "--campaign", "nowhere"),
        "simulated": ("scan", "A-1"),
        ".xlsx": ("export", "--out", "all.pdf"),
    }.items():
        assert words in refusal(sqlite_env, *arguments)
