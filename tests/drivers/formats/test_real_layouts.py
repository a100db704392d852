"""Small files in the layouts of laboratories and other programs, and a real deposit's tables."""

import json
from collections import defaultdict

import numpy as np
import pytest

from drivers.errors import FileFormatError
from drivers.formats.assays.sheet import read_assay_sheet
from drivers.formats.holes.collars import read_collars
from drivers.formats.holes.register import read_register
from drivers.formats.holes.surveys import read_surveys
from drivers.formats.reading import is_ignored, read_spectra
from drivers.formats.sonar import read_sonar_row


def cases(reference_data, answer):
    folder = reference_data / "inputs"
    expected = json.loads((folder / "expected.json").read_text())
    found = [(folder / name, case) for name, case in expected.items() if answer in case]
    assert len(found) > 10
    return found


def test_certificates(reference_data):
    for path, case in cases(reference_data, "copper_pct"):
        flags, values = case["args"][::2], case["args"][1::2]
        options = {f[2:].replace("-", "_"): v for f, v in zip(flags, values, strict=True)}
        if path.suffix == ".sif":
            with pytest.raises(FileFormatError, match="fixed-width"):
                read_assay_sheet(path.name, path.read_bytes(), **options)
            continue
        grades = {
            sample.lab_id: f"{best.qualifier}{best.value_pct:g}"
            for sample in read_assay_sheet(path.name, path.read_bytes(), **options).samples
            if (best := sample.best.get("Cu")) and sample.lab_id and not sample.lab_control
        }
        right = {id_: str(grade) for id_, grade in case["copper_pct"].items() if grade is not None}
        assert grades == right, path.name


def test_spectra(reference_data):
    for path, case in cases(reference_data, "reflectance"):
        assert not is_ignored(path.name, path.read_bytes()[:512]), path.name
        beside = {each.name: each.read_bytes() for each in path.parent.glob("library.*")}
        found = defaultdict(list)
        for table in read_spectra(path.name, path.read_bytes(), partner=beside.get):
            assert (table.scale, table.left_out) == ("reflectance", ()), path.name
            ids = table.sample_names if "args" in case else table.ids
            for id_, values in zip(ids, table.values, strict=True):
                at = np.interp([550, 2200], table.wavelengths_nm, values)
                found["one" if "one" in case["reflectance"] else id_].append(at)
        assert found.keys() == case["reflectance"].keys(), path.name
        for id_, right in case["reflectance"].items():
            repeats = found[id_][:1] if path.name == "ossl_ids.csv" else found[id_]
            assert np.mean(repeats, axis=0) == pytest.approx([*right.values()], abs=1e-3), path.name


def test_babbitt(reference_data):
    def read(reader, name, **options):
        data = (reference_data / "data" / "babbitt" / name).read_bytes()
        return reader(name, data, feet=True, **options)

    collars, surveys = read(read_collars, "collar.csv"), read(read_surveys, "survey.csv")
    assert (len(collars.rows), collars.problems, surveys.problems) == (399, (), ())
    assert collars.rows[0].z_m == pytest.approx(1590 * 0.3048)
    assert (surveys.rows[1].azimuth_deg, surveys.rows[1].dip_down_deg) == (327, 60)
    assert len(read(read_register, "assay.csv").rows) == 35_616
    sheet = read(read_assay_sheet, "assay.csv", unit="pct")
    assert (len(sheet.samples), set(sheet.columns)) == (35_616, {"Cu", "Ni", "S", "Fe"})
    second = sheet.samples[1]
    assert (second.hole, second.from_m) == ("34873", pytest.approx(2515 * 0.3048))
    assert second.best["Ni"].value_pct == pytest.approx(0.08)


def test_sonar_rows(reference_data):
    folder = reference_data / "data" / "sonar"
    with_id = read_sonar_row((folder / "sonar.csv").read_text().splitlines()[1])
    bare = read_sonar_row((folder / "sonar.all-data").read_text().splitlines()[0])
    assert (with_id.sample_id, with_id.label, bare.sample_id) == ("CR036", "rock", None)
    assert (with_id.energies, with_id.label) == (bare.energies, bare.label)
