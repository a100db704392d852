import numpy as np
import pytest

from benchmarks.mineral_sets import as_hr1024, hylogger
from drivers.formats.reading import read_file
from drivers.reflectance.splice import splice
from models.minerals.identify import identify
from models.minerals.library import GROUPS, shipped
from scripts.build_mineral_library import library_of, read_usgs


def test_the_shipped_library_is_what_the_script_builds(reference_data):
    built = library_of(*read_usgs(reference_data))
    assert (built.names, built.groups) == (shipped().names, shipped().groups)
    np.testing.assert_allclose(shipped().reflectance, built.reflectance, rtol=2e-4)


@pytest.mark.parametrize(("seen", "slack"), [(lambda spectra: spectra, 0), (as_hr1024, 0.05)])
def test_it_agrees_with_the_spectral_assistant(reference_data, seen, slack):
    spectra = seen(hylogger(reference_data))
    pairs = list(zip(spectra.labels, identify(spectra.wavelengths_nm, spectra.rows), strict=True))
    same = [a.group_1 == t["tsa_group_1"] for t, a in pairs if t["tsa_group_1"] in GROUPS]
    named = [a.status == "ok" for t, a in pairs if t["tsa_group_1"] in ("invalid", "notarok")]
    oxides = [
        a.iron_oxide == t["tsa_visible_mineral"]
        for t, a in pairs
        if t["tsa_visible_mineral"] in ("goethite", "hematite")
    ]
    assert np.mean(same) >= 0.85 - slack
    assert np.mean(oxides) >= 0.8 - slack
    assert np.mean(named) <= 0.05 + slack


@pytest.mark.parametrize(
    ("name", "status", "mineral"),
    [
        ("asd/ruffs__calcite_00000.asd", "ok", "calcite"),
        ("sig/bnl__BNL13001_000.sig", "not_rock", None),
        ("sig/acer__ACPL_D2_P1_T_1_WR_000.sig", "featureless", None),
    ],
)
def test_real_scans_of_calcite_a_leaf_and_a_panel(reference_data, name, status, mineral):
    scan = splice(read_file(name, (reference_data / "instrument-files" / name).read_bytes()))
    [answer] = identify(scan.wavelengths_nm, scan.reflectance)
    assert (answer.status, answer.mineral_1) == (status, mineral)
