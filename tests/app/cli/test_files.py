"""The commands for files, run in this process."""

import json
import sys
from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
import pytest

from app.cli.main import cli
from app.errors import ConflictError, NotFoundError
from tests.app.api.user import rock_file, rows_of, table_bytes


@pytest.fixture
def run(sqlite_env, opened_once, monkeypatch, capsys, tmp_path):
    """Gives what a command printed, into a pipe or to a `terminal`."""
    opened_once(sqlite_env)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ORELIGHT_DATABASE_URL", raising=False)
    for name, value in sqlite_env.items():
        monkeypatch.setenv(name, value)

    def command(*arguments, terminal=False):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        status = cli([*map(str, arguments)], standalone_mode=False)
        printed = capsys.readouterr()
        assert not status, printed
        return printed.out

    return command


def test_other_programs_spectra_come_out_right(run, reference_data):
    def check(curve, wanted, name):
        values = curve.get("values") or curve["reflectance"]
        at = dict(zip(np.round(curve["wavelengths_nm"], 3), values, strict=True))
        assert {nm: at[float(nm)] for nm in wanted} == pytest.approx(wanted, abs=1e-6), name
        assert "deleted" not in name or at[400] is at[1400] is None

    folder, tried = reference_data / "inputs", 0
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        spectra = expected.get("reflectance", {})
        tried += bool(spectra)
        if "read" in expected["command"]:
            check(json.loads(run("read", folder / name)), spectra["one"], name)
        if "import" not in expected["command"]:
            continue
        run("campaign", name, "--create")
        run("import", folder / name, *expected.get("args", ()), "--campaign", name)
        found = json.loads(run("measurements", "--campaign", name))["items"]
        firsts = {"one" if "one" in spectra else each["sample_id"]: each for each in found}
        assert not spectra or firsts.keys() == spectra.keys(), name
        for id_, wanted in spectra.items():
            stored = json.loads(run("measurements", firsts[id_]["id"]))
            check(stored["spectrum"], wanted, name)
            assert stored["result"]["status"] == "uncalibrated", name
    assert tried >= 14


def test_a_library_is_read_once_and_regrouped_with_its_stored_header(run, tmp_path):
    (folder := tmp_path / "trip").mkdir()
    (folder / "$RECYCLE.BIN").mkdir()
    (folder / "$RECYCLE.BIN" / "old.sig").write_bytes(rock_file())
    (folder / "lib.sli").write_bytes(np.float32([[0.2] * 30, [0.21] * 30]).tobytes())
    grid = ", ".join(map(str, range(400, 700, 10)))
    (folder / "lib.hdr").write_text(
        "ENVI\nsamples = 30\nlines = 2\nbands = 1\nfile type = ENVI Spectral Library\n"
        "data type = 4\nbyte order = 0\nwavelength units = Nanometers\n"
        f"spectra names = {{A_1, A_2}}\nwavelength = {{{grid}}}\n"
    )
    preview = run("import", "trip", "--dry-run")
    assert "A_2" in preview and "$RECYCLE.BIN: A hidden" in preview
    assert run("import", "trip") == "2 imported, 0 already stored, 0 failed\n"
    (past,) = json.loads(run("imports"))
    assert past["name"] == "trip"
    (folder / "lib.hdr").unlink()
    report = json.loads(run("regroup", past["id"], "--group-by", "name", "--json"))
    assert [each["sample_id"] for each in report["made"]] == ["A"]
    assert json.loads(run("undo-import", report["import_id"]))["restored"] == 2


def test_a_person_gets_words_and_names_samples_while_a_program_gets_what_it_did(run, ore):
    fields = {"id": ["Ñ1", "B2", "B2"], "hole": ["DH1", "DH10", "DH10"]}
    Path("t.csv").write_bytes(table_bytes(fields, ore[0], ore[1][:3]))
    run("import", "t.csv")
    headings, row = run("measurements", "--hole", "dh1", terminal=True).splitlines()[1:3]
    assert (headings.split()[:2], row.split()[:3]) == (
        ["sample", "answer"],
        ["Ñ1", "uncalibrated", "DH1"],
    )
    assert "t.csv" in run("measurements", "ñ1", terminal=True)
    assert json.loads(run("measurements", "Ñ1", "--json", terminal=True))["hole"] == "DH1"
    assert "{" not in run("campaign", terminal=True) + run("campaign", "demo", terminal=True)
    Path("a.sig").write_bytes(rock_file())
    assert "bands from" in run("read", "a.sig", terminal=True)

    for hole, options, terminal, marked in (
        ("DH1", (), False, False),
        ("DH1", (), True, True),
        ("DH10", (), True, False),
        ("DH1", ("--excel",), False, True),
        ("DH1", ("--no-excel",), True, False),
    ):
        run("export", "--out", "o.csv", "--hole", hole, *options, terminal=terminal)
        written = Path("o.csv").read_bytes()
        assert written.startswith(BOM_UTF8) == marked
        assert {row["hole"] for row in rows_of(written)} == {hole}

    with pytest.raises(ConflictError, match="several measurements"):
        run("void", "B2", "--reason", "wet")
    assert json.loads(run("void", "Ñ1", "--reason", "wet"))["void_reason"] == "wet"
    with pytest.raises(NotFoundError):
        run("void", "Ñ1", "--reason", "wet")
    assert json.loads(run("unvoid", "Ñ1", "--reason", "dry"))["void_reason"] is None
    run("campaign", "pit", "--create")
    renamed = json.loads(run("campaign", "pit", "--rename", "Pit 1", "--archive"))
    assert (renamed["name"], renamed["archived"]) == ("Pit 1", True)


def test_a_file_that_another_program_holds_is_left_as_it_was(run, monkeypatch, tmp_path):
    def held(*_):
        raise PermissionError(13, "Access is denied")

    Path("o.csv").write_text("earlier")
    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(ConflictError, match="open in another program"):
        run("export", "--out", "o.csv")
    assert [each.read_text() for each in tmp_path.glob("o.*")] == ["earlier"]


def test_a_register_with_rows_left_out_fails(run):
    Path("plan.csv").write_text("Sample,Hole,From,To\nA,DH1,0,1\nB,DH1,-1,2\n")
    assert cli(["samples", "plan.csv"], standalone_mode=False) == 1


def test_only_a_first_file_starts_a_database_and_that_is_said(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("ORELIGHT_DATABASE_URL", raising=False)
    monkeypatch.setenv("ORELIGHT_DATA_DIR", str(mistyped := tmp_path / "dta"))
    (file := tmp_path / "a.sig").write_bytes(rock_file())
    for arguments in (["reprocess"], ["rescore"], ["import", str(file), "--campaign", "pit"]):
        with pytest.raises(NotFoundError, match="no Orelight database"):
            cli(arguments, standalone_mode=False)
    assert not mistyped.exists()
    for is_new in (True, False):
        cli(["import", str(file)], standalone_mode=False)
        assert (f"database was started in {mistyped}" in capsys.readouterr().err) == is_new
