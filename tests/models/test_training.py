import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.dataset import sample_numbers
from models.errors import TrainingError
from models.folds import held_out
from models.interval import Errors, fit_interval
from models.modelfile import dump, load
from models.training import CLASSIFIERS, METHODS, REGRESSORS
from tests.models.samples import GRID_NM, copper_model, returns, sonar_model, spectra, trained

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
WATER = ((GRID_NM > 1350) & (GRID_NM < 1440)) | ((GRID_NM > 1800) & (GRID_NM < 1950))


def test_the_figures_are_those_of_the_out_of_fold_predictions():
    figures, held = copper_model().card.figures, copper_model().validation
    errors = held.actual - held.predicted
    assert figures["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert figures["r2"] == pytest.approx(1 - np.mean(errors**2) / held.actual.var())
    assert figures["bias"] == pytest.approx(errors.mean())
    assert figures["slope"] == pytest.approx(np.polyfit(held.actual, held.predicted, 1)[0])
    assert figures["rpd"] == pytest.approx(held.actual.std(ddof=1) / figures["rmse"])
    assert figures["coverage"] == np.mean((held.low <= held.actual) & (held.actual <= held.high))
    assert figures["pls_rmse"] == copper_model("pls").card.figures["rmse"] < figures["mean_rmse"]


@pytest.mark.parametrize("told_by", ["groups", "ids", "spectra"])
def test_repeats_do_not_leak_a_meaningless_target(told_by):
    rng = np.random.default_rng(0)
    rows = rng.normal(0.3, 0.02, (20, len(GRID_NM))).repeat(3, axis=0)
    names = np.arange(20).repeat(3).astype(str).tolist()
    options = {}
    if told_by != "spectra":
        rows, options = rows + rng.normal(0, 1e-4, rows.shape), {told_by: names}
    card = trained(rows, rng.uniform(size=20).repeat(3), **options).card
    assert card.figures["samples"] == 20
    assert not card.beats_mean


def test_ids_may_repeat_across_groups():
    groups = np.arange(15).repeat(2).astype(str)
    model = trained(*spectra(30), ids=["a", "b"] * 15, groups=groups, method="pls")
    assert model.card.figures["samples"] == 15


def test_shuffled_targets_do_not_beat_the_mean():
    rng = np.random.default_rng(0)
    (rows, grade), (energies, labels) = spectra(24), returns(24)
    assert not any(trained(rows, rng.permutation(grade)).card.beats_mean for _ in range(5))
    assert not any(trained(energies, rng.permutation(labels)).card.beats_mean for _ in range(3))


def test_a_wrong_assay_is_the_first_suspect():
    rows, grade = spectra(50)
    grade[17] += 1.5
    assert trained(rows, grade).validation.suspects[0] == "S17"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bands", [1, 25])
def test_the_smallest_tables_train_and_load(method, bands):
    rows = np.random.default_rng(0).uniform(size=(12, bands))
    target = ["a", "b"] * 6 if method in CLASSIFIERS else np.r_[np.zeros(11), 2.0]
    model = trained(rows, target, wavelengths_nm=500.0 + np.arange(bands), method=method)
    assert np.isfinite(load(dump(model)).predict(rows).value).all()


@pytest.mark.parametrize("method", REGRESSORS)
def test_the_units_do_not_matter(method):
    rows, grade = spectra(80)
    scaled = trained(rows * 1e4, grade * 1e4, method=method, copper_unit="ppm")
    assert scaled.card.figures["r2"] == pytest.approx(
        copper_model(method).card.figures["r2"], abs=0.01
    )


@pytest.mark.parametrize("fill", ["noise", np.nan, 0.0])
def test_water_bands_are_left_out_and_then_do_no_harm(fill):
    rng = np.random.default_rng(0)
    (rows, grade), (new, _) = spectra(40), spectra(20, seed=1)
    rows[:, WATER] = rng.normal(0.3, 0.5, (40, WATER.sum())) if fill == "noise" else fill
    model = trained(rows, grade)
    assert not WATER[model.used].any() and len(model.used) >= (~WATER).sum() - 12
    expected = model.predict(new)
    for junk in (np.nan, 50.0, np.inf):
        new[:, WATER] = junk
        answer = model.predict(new)
        assert np.array_equal(answer.value, expected.value) and answer.in_domain.mean() > 0.9
    assert model.predict(new[:, ~WATER], GRID_NM[~WATER]).value == pytest.approx(
        expected.value, abs=1e-4
    )


def test_clean_spectra_keep_every_band():
    assert len(copper_model().used) == len(GRID_NM)


def test_bands_beyond_the_rated_range_are_not_needed():
    grid_nm = np.arange(340.0, 2520.0, 10.0)
    model = trained(*spectra(20, grid_nm=grid_nm), wavelengths_nm=grid_nm, method="pls")
    assert grid_nm[model.used[[0, -1]]].tolist() == [350, 2500]


@pytest.mark.parametrize(
    ("scale", "signal"), [(1, "reflectance"), (9, "absorbance"), (100, "percent"), (9e3, "counts")]
)
def test_the_signal_is_told_from_its_scale(scale, signal):
    rows, grade = spectra(15)
    assert trained(rows * scale, grade, method="pls").card.signal == signal


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


ROWS, GRADE = spectra(20)


@pytest.mark.parametrize(
    ("rows", "target", "options", "cause"),
    [
        (ROWS[:5], GRADE[:5], {}, "too few samples: 5"),
        (ROWS, GRADE, {"groups": ["a", "b"] * 10}, "too few samples: 2 in 20 rows"),
        (ROWS, np.ones(20), {}, "constant"),
        (ROWS, changed(GRADE, 3, np.nan), {}, "missing .* row 'S3'"),
        (ROWS, ["a", ""] * 10, {}, "missing .* and 5 more"),
        (changed(ROWS, (4, 50), np.nan), GRADE, {}, "'S4' has a missing value at 800 nm"),
        (changed(ROWS, (4, 50), 1e300), GRADE, {}, "'S4' has an infinite or huge value"),
        (changed(ROWS, 4, np.nan), GRADE, {}, "spectrum is missing in row 'S4'"),
        (changed(ROWS, 4, ROWS[4] * 100), GRADE, {}, "'S4' .* percent"),
        (ROWS * 0, GRADE, {}, "no band carries a signal"),
        (ROWS, changed(GRADE, 2, -999), {"copper_unit": "pct"}, "'S2' .* -999"),
        (ROWS, GRADE * 1e4, {"copper_unit": "pct"}, "Check the unit"),
        (ROWS, GRADE, {"copper_unit": "kg"}, "pct or ppm"),
        (ROWS, GRADE, {"method": "svm"}, "no method 'svm'"),
        (ROWS, GRADE, {"method": "socpnn"}, "20 different labels"),
        (ROWS, ["a", "b"] * 10, {"method": "pls"}, "must hold numbers"),
        (ROWS, ["a", "b"] * 10, {"method": "socpnn", "copper_unit": "pct"}, "copper unit"),
        (ROWS, ["a"] * 18 + ["b"] * 2, {}, "labelled 'b': 2"),
        (ROWS, GRADE, {"wavelengths_nm": GRID_NM[::-1]}, "out of order"),
        (ROWS, GRADE[:-1], {}, "one entry a row"),
    ],
)
def test_a_table_that_will_not_do_is_named(rows, target, options, cause):
    with pytest.raises(TrainingError, match=cause):
        trained(rows, target, **options)


@pytest.mark.parametrize(
    ("rock", "metal", "labels", "is_sonar"),
    [
        ("R", "M", ("R", "M"), True),
        ("Rock", " mine", ("Rock", "mine"), True),
        (0.0, 1.0, ("0", "1"), True),
        ("cat", "dog", ("cat", "dog"), False),
    ],
)
def test_metal_is_the_positive_label(rock, metal, labels, is_sonar):
    rows, _ = returns(20)
    model = trained(rows, [rock, metal] * 10)
    assert (model.card.method, model.card.labels, model.is_sonar) == ("socpnn-g", labels, is_sonar)
    assert model.predict(rows).value.round().tolist() == [0, 1] * 10


def test_spectra_can_be_classified():
    rows, grade = spectra(50)
    model = trained(rows, np.where(grade > 1, "ore", "waste"))
    assert model.card.beats_mean and not model.is_sonar and sonar_model().is_sonar


def test_one_simulated_row_makes_the_model_simulated():
    ids = ["SIM-1", *map(str, range(19))]
    assert trained(ROWS, GRADE, ids=ids, method="pls").card.simulated
    assert not copper_model().card.simulated


def test_progress_runs_to_its_total_and_can_cancel():
    calls = []
    trained(ROWS, GRADE, method="pls", progress=lambda *call: calls.append(call))
    assert calls == [(done, 6) for done in range(7)]
    with pytest.raises(ZeroDivisionError):
        trained(ROWS, GRADE, method="pls", progress=lambda done, _: 1 / (2 - done))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60), st.integers(2, 10))
def test_each_row_is_held_out_once_with_its_whole_sample(groups, count):
    groups = np.array(groups)
    folds = held_out(groups, count, np.random.default_rng(0), groups % 3.0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(out.any() and not np.isin(groups[out], groups[~out]).any() for out in folds)


def test_samples_join_through_names_and_through_spectra():
    rows = np.array([[1.0], [2], [2], [3], [4], [5]])
    assert sample_numbers(rows, ["a", "a", "b", "b", "", ""]).tolist() == [0, 0, 0, 0, 1, 2]


def test_intervals_widen_where_errors_grow():
    rng = np.random.default_rng(0)
    value = rng.uniform(0.2, 3, 4000)
    actual = value * rng.normal(1, 0.1, 4000)
    interval = fit_interval([Errors(value[:2000], np.zeros(2000), actual[:2000], np.arange(2000))])
    inside = np.abs(actual - value)[2000:] <= interval.half_width(value[2000:], np.zeros(2000))
    assert inside[value[2000:] < 1].mean() == pytest.approx(0.9, abs=0.05)
    assert inside[value[2000:] > 2].mean() == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("bands", [[50, 225], [50, 51, 225]])
def test_a_few_bands_do_not_put_their_own_material_out_of_domain(bands):
    rows, grade = spectra(200)
    model = trained(rows[:100, bands], grade[:100], wavelengths_nm=GRID_NM[bands])
    assert model.card.figures["refused"] <= 0.05
    assert model.predict(rows[100:, bands]).in_domain.mean() >= 0.95
