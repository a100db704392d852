import numpy as np
import pytest
from typer.testing import CliRunner

from app.cli.offline import commands
from app.errors import InvalidError
from models import modelfile
from models.shipped import shipped
from tests.app.api.user import model_file, r2, rows_of, table_bytes
from tests.app.cli.shell import refusal, run, run_json
from tests.app.service import orelight
from tests.drivers.files import sig_bytes
from tests.models.samples import GRID_NM, returns, sonar_model, spectra


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """An empty working folder, and a check that no command made a database."""
    monkeypatch.chdir(tmp_path)
    yield {"ORELIGHT_DATA_DIR": str(tmp_path / "data")}
    assert not (tmp_path / "data").exists()
    assert not list(tmp_path.glob("*.part"))


def test_read_prints_one_rising_spectrum(offline, tmp_path):
    def at(found, nm):
        return np.interp(nm, found["wavelengths_nm"], np.array(found["reflectance"], float))

    (tmp_path / "a.sig").write_bytes(sig_bytes(np.where(np.arange(1024) < 512, 0.27, 0.3)))
    found = run_json(offline, "read", "a.sig")
    assert (found["format"], found["latitude"], found["longitude"]) == ("sig", None, None)
    assert found["taken_at"] == "2026-03-17T12:00:00"
    assert found["reference_taken_at"] == "2026-03-17T11:59:00"
    assert (np.diff(found["wavelengths_nm"]) > 0).all()
    assert at(found, [960, 1650]) == pytest.approx([0.27, 0.3], abs=0.002)
    assert at(run_json(offline, "read", "a.sig", "--match", "975,1005"), 960) > 0.295
    assert at(run_json(offline, "read", "a.sig", "--cuts", "1008,1900"), 1003) < 0.275

    assert "rise" in refusal(offline, "read", "a.sig", "--cuts", "1900,990")
    (tmp_path / "cut.sig").write_bytes(sig_bytes()[:20_000])
    assert "cut.sig" in refusal(offline, "read", "cut.sig")


def test_read_takes_two_columns_of_fractions_or_of_percent(offline, tmp_path):
    for name, value in {"fraction.txt": 0.3, "percent.txt": 30}.items():
        (tmp_path / name).write_text("".join(f"{nm} {value}\n" for nm in range(400, 420)))
    assert run_json(offline, "read", "fraction.txt")["reflectance"] == [0.3] * 20
    assert run_json(offline, "read", "percent.txt")["reflectance"] == [0.3] * 20


def test_simulate_train_and_predict(offline, tmp_path):
    for seed in (1, 2):
        run(offline, "simulate", "--count", 40, "--seed", seed, "--out", f"{seed}.csv")
    new = rows_of((tmp_path / "2.csv").read_bytes())
    heading = list(new[0])
    assert heading[:2] == ["id", "cu_pct"]
    assert np.array(heading[2:], float) == pytest.approx(
        modelfile.load(shipped("copper")).wavelengths_nm
    )
    assert all(row["id"].startswith("SIM-") and all(row.values()) for row in new)

    assert "RMSE" in run(offline, "train", "1.csv", "--target", "cu_pct", "--out", "m")
    card = modelfile.load((tmp_path / "m").read_bytes()).card
    assert (card.method, card.simulated, card.copper_unit) == ("vtelm", True, None)
    assert (tmp_path / "m.svg").exists()
    said = rows_of(run(offline, "predict", "2.csv", "--model", "m"))
    assert list(said[0]) == ["id", "value", "low", "high", "status", "probability", "reason"]
    assert [row["id"] for row in said] == [row["id"] for row in new]
    assert r2([row["value"] or "nan" for row in said], [row["cu_pct"] for row in new]) > 0.85


def test_predict_gives_no_value_it_cannot_stand_by(offline, tmp_path, ore):
    grid, rows, _ = ore
    (tmp_path / "m").write_bytes(model_file())
    odd = [rows[0], np.where(grid < 700, 0.05, 0.5), rows[1] * 100]
    (tmp_path / "t.csv").write_bytes(table_bytes({"id": ["ore", "leaf", "x100"]}, grid, odd))
    for force, filled in {(): [True, False, False], ("--force",): [True, True, False]}.items():
        done = orelight(offline, "predict", "t.csv", "--model", "m", *force)
        said = rows_of(done.stdout)
        assert [bool(row["value"]) for row in said] == filled
        assert [row["status"] for row in said] == ["ok", "out_of_domain", "out_of_domain"]
        assert done.returncode == 1 and "x100" in done.stderr and "percent" in done.stderr

    (tmp_path / "a.sig").write_bytes(sig_bytes())
    assert "import" in refusal(offline, "predict", "a.sig", "--model", "m")
    assert "model" in refusal(offline, "predict", "t.csv", "--model", "t.csv")


def test_a_refused_training_names_the_cause_and_keeps_the_earlier_model(offline, tmp_path, ore):
    grid, rows, grades = ore
    fields = {"id": range(20), "cu": grades[:20], "flat": [1] * 20, "blank": ["", "NA"] * 10}
    (tmp_path / "t.csv").write_bytes(table_bytes(fields, grid, rows[:20]))
    (tmp_path / "m").write_text("earlier")
    for words, options in {
        "copper": ("--target", "copper"),
        "constant": ("--target", "flat"),
        "missing in every row": ("--target", "blank"),
        "too few samples": ("--target", "cu", "--group", "flat"),
        "no folder": ("--target", "cu", "--out", "absent/m"),
    }.items():
        assert words in refusal(offline, "train", "t.csv", "--out", "m", *options)
    assert (tmp_path / "m").read_text() == "earlier"


def invoke(*words):
    done = CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def test_wet_ore_is_refused_until_train_is_given_rescans(offline, tmp_path):
    invoke("simulate", "--count", 40, "--seed", 1, "--out", "dry.csv")
    invoke("simulate", "--count", 6, "--seed", 1, "--wet", 0.8, "--out", "again.csv")
    invoke("simulate", "--count", 30, "--seed", 2, "--wet", 0.8, "--out", "wet.csv")
    train = ("train", "dry.csv", "--target", "cu_pct", "--method", "pls", "--out", "m")
    invoke(*train)
    done = invoke("predict", "wet.csv", "--model", "m")
    assert {(row["value"], row["reason"]) for row in rows_of(done.stdout)} == {("", "wet")}
    assert "30 of 30 rows, wet: " in done.stderr

    assert "again.csv, of 6 samples" in invoke(*train, "--rescans", "again.csv").stdout
    assert not invoke("predict", "wet.csv", "--model", "m", "--out", "said.csv").stdout
    assert sum(row["status"] == "ok" for row in rows_of((tmp_path / "said.csv").read_bytes())) > 26
    with pytest.raises(InvalidError, match="one of the inputs"):
        invoke("predict", "wet.csv", "--model", "m", "--out", "wet.csv")


def test_train_finds_the_holes_and_says_what_it_left_out(offline, tmp_path):
    rows, grade = spectra(36)
    fields = {
        "id": [f"R{row}" for row in range(36)],
        "Sample": [f"S{row // 2}" for row in range(36)],
        "Hole ID": [f"DH{row // 6}" for row in range(36)],
        "mo": [">200", "", *(100 * grade[2:]).round(2)],
    }
    train = ("train", "t.csv", "--target", "mo", "--method", "pls", "--out", "m")
    (tmp_path / "t.csv").write_bytes(table_bytes(fields, GRID_NM, rows))
    text = invoke(*train, "--analyte", "Mo", "--unit", "ppm", "--cutoff", 90).stdout
    for words in ("column 'Hole ID'", "by hole", "ppm Mo", "over range", "missing", "off of 90"):
        assert words in text
    assert "Held-out holes DH5, 6 rows" in invoke(*train, "--hold-out", "DH5").stdout
    assert "by id, each of 34" in invoke(*train, "--group", "id").stdout

    del fields["Hole ID"]
    (tmp_path / "t.csv").write_bytes(table_bytes(fields, GRID_NM, rows))
    text = invoke(*train).stdout
    assert "column 'Sample'" in text and "by sample, each of 17" in text


def test_a_table_s_instruments_are_learnt_and_checked(offline, tmp_path):
    rows, grade = spectra(30)
    for name, serials in {"t": "A" * 30, "again": "BBBB", "new": "ABC "}.items():
        fields = {"id": range(len(serials)), "Instrument": serials, "cu": grade[: len(serials)]}
        (tmp_path / f"{name}.csv").write_bytes(table_bytes(fields, GRID_NM, rows[: len(serials)]))
    train = ("train", "t.csv", "--target", "cu", "--method", "pls", "--out", "m")
    for options, refused in {(): ["1", "2"], ("--rescans", "again.csv"): ["2"]}.items():
        invoke(*train, *options)
        said = rows_of(invoke("predict", "new.csv", "--model", "m").stdout)
        found = {row["id"]: row["reason"] for row in said if not row["value"]}
        assert found == dict.fromkeys(refused, "other_instrument")


def test_predict_prints_a_label_with_its_probability(offline, tmp_path):
    rows, labels = returns(4, seed=1)
    (tmp_path / "m").write_bytes(modelfile.dump(sonar_model()))
    bands = {f"band_{band + 1:02}": rows[:, band] for band in range(60)}
    lines = zip(["id", *"abcd"], *([name, *cells] for name, cells in bands.items()), strict=True)
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    said = rows_of(invoke("predict", "t.csv", "--model", "m").stdout)
    assert [row["value"] for row in said] == labels
    assert all(0.5 < float(row["probability"]) <= 1 for row in said)
