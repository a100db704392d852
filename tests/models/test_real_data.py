"""The promises on public data. `python -m benchmarks.accuracy` has the full comparison."""

import numpy as np
import pytest

from benchmarks.accuracy import tasks
from drivers.formats.reading import read_file
from drivers.reflectance.splice import splice
from models.modelfile import load
from models.repeats import blocks
from models.selection import choose_for_rescans
from models.shipped import shipped
from models.training import Rescans
from tests.models.samples import misses, trained

NOT_ROCK = ("bnl__*", "acer__*", "xhr__*", "arg__*", "rfs__*", "twohig__*", "beach__seaweed*")


@pytest.fixture(scope="module")
def models(reference_data):
    result = {}
    for name, task in tasks.REGRESSION.items():
        if not name.startswith(("HIDSAG", "Geeves soil, clay", "Tecator")):
            continue  # The benchmark has the rest, which would take a minute here.
        data, wavelengths_nm = tasks.spectra(reference_data, *task)
        result[name] = trained(
            data.rows, data.target, wavelengths_nm=wavelengths_nm, groups=data.groups
        )
    return result


@pytest.mark.long
def test_the_default_method_keeps_its_promises(models):
    figures = [model.card.figures for model in models.values()]
    assert all(model.card.beats_mean for model in models.values())
    assert np.prod([each["rmse"] / each["pls_rmse"] for each in figures]) ** 0.25 < 0.8
    assert max(each["refused"] for each in figures) <= 0.05
    rows = [each["rows"] for each in figures]
    assert 0.86 <= np.average([each["coverage"] for each in figures], weights=rows) <= 0.96


@pytest.mark.long
def test_signals_and_bands(models):
    signals = [model.card.signal for model in models.values()]
    assert signals == ["counts", "counts", "reflectance", "absorbance"]
    assert len(models["Geeves soil, clay %"].used) == 2151


@pytest.mark.long
def test_leaves_seaweed_and_panels_are_refused(models, reference_data):
    files = [path for name in NOT_ROCK for path in reference_data.glob(f"instr*/*/{name}")]
    assert len(files) > 25
    soil = [model for name, model in models.items() if "soil" in name]
    for path in files:
        scan = splice(read_file(path.name, path.read_bytes()))
        for model in (load(shipped("copper")), *soil):
            answer = model.predict(scan.reflectance[None], scan.wavelengths_nm)
            assert not answer.in_domain[0], path.name


@pytest.mark.long
def test_wet_soil_is_refused_until_ten_samples_are_rescanned(reference_data):
    (dry, nm), (wet, _) = (
        tasks.spectra(reference_data, f"wet_soil/{state}.csv.gz", "carbon_pct", "id")
        for state in ("dry", "wet")
    )
    chosen = choose_for_rescans(dry.rows[:40], 10)
    rescans = Rescans("wet", [f"S{row}" for row in chosen], wet.rows[chosen])
    before, after = (
        trained(dry.rows[:40], dry.target[:40], wavelengths_nm=nm, rescans=given)
        for given in ([], [rescans])
    )
    assert list(before.predict(wet.rows[40:]).reasons.values()) == ["wet"] * 20
    said = after.predict(wet.rows[40:])
    assert said.in_domain.mean() >= 0.85 and misses(said, wet.target[40:]) <= 0.15


@pytest.mark.long
def test_later_sonar_returns_are_not_called_with_false_confidence(reference_data):
    data, _ = tasks.sonar(reference_data)
    later = blocks(data.target, data.groups, 3) == 2
    model = trained(data.rows[~later], data.target[~later])
    said = model.predict(data.rows[later])
    right = (said.value >= 0.5) == data.target[later]
    assert abs(model.card.figures["accuracy"] - right.mean()) < 0.12
    assert (~right & (said.probability > 0.9)).sum() <= 2


@pytest.mark.long
def test_sonar_returns_from_the_authors_test_set(reference_data):
    data, test = tasks.sonar(reference_data)
    answer = trained(data.rows[~test], data.target[~test]).predict(data.rows[test])
    assert np.mean((answer.value >= 0.5) == data.target[test]) >= 0.89
    assert answer.in_domain.mean() >= 0.95
    assert load(shipped("sonar")).predict(data.rows).in_domain.all()
