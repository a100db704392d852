import csv
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from tests.drivers.files import sig_bytes
from tests.models.minerals.spectra import CALCITE, KAOLINITE, NM, between, rock


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORELIGHT_DATA_DIR", str(tmp_path / "data"))
    Path("scans").mkdir()
    Path("scans/A1.sig").write_bytes(sig_bytes(lambda nm: np.interp(nm, NM, KAOLINITE)))
    gappy = np.where(between(1800, 1950), "", CALCITE.astype(str))
    with Path("scans/core.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", *NM], ["=B1", *gappy], ["B2", *rock()]])
    Path("scans/photo.jpg").write_bytes(b"\xff\xd8\xff")
    yield
    assert not (tmp_path / "data").exists()


def minerals(*arguments):
    return CliRunner().invoke(cli, ["minerals", *arguments])


def answers(text):
    return [(r["id"], r["status"], r["group_1"]) for r in csv.DictReader(text.splitlines())]


EXPECTED = [("A1", "ok", "kaolin"), ("'=B1", "ok", "carbonate"), ("B2", "featureless", "")]


def test_a_folder_of_files_and_tables():
    done = minerals("scans")
    assert done.exit_code == 0
    assert done.stdout.startswith(
        "id,status,group_1,mineral_1,share_1,group_2,mineral_2,share_2,fit,iron_oxide,w2200_nm,d2200"
    )
    assert answers(done.stdout) == EXPECTED


def test_bad_files_are_named_and_the_rest_go_on():
    Path("scans/A0.sig").write_text("cut short")
    done = minerals("gone.sig", "scans", "--out", "out.csv")
    assert done.exit_code == 1
    assert "A0.sig" in str(done.exception) and "gone.sig" in str(done.exception)
    assert answers(Path("out.csv").read_text()) == EXPECTED


def test_it_can_be_run_twice_into_its_folder_but_never_over_an_input():
    for _ in range(2):
        assert minerals("scans", "--out", "scans/out.csv").exit_code == 0
    assert answers(Path("scans/out.csv").read_text()) == EXPECTED
    before = Path("scans/core.csv").read_bytes()
    assert "would replace" in str(minerals("scans", "--out", "scans/core.csv").exception)
    assert Path("scans/core.csv").read_bytes() == before


def test_nothing_to_read_leaves_an_earlier_answer():
    Path("empty").mkdir()
    Path("out.csv").write_text("earlier")
    assert "No spectra" in str(minerals("empty", "--out", "out.csv").exception)
    assert Path("out.csv").read_text() == "earlier"
