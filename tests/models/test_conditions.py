"""After calibration: slight changes are graded, gross ones refused, and rescans teach the rest."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from benchmarks.accuracy import changes
from drivers.simulator.conditions import Conditions
from drivers.simulator.ore import simulate
from models.errors import TrainingError
from models.modelfile import dump, load
from models.reasons import REMEDIES
from models.report import summary
from models.selection import choose_for_rescans
from models.training import Rescans
from tests.models.samples import GRID_NM, copper_model, misses, returns, spectra, trained

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
NM, ROWS, GRADES = simulate(120, 1)
_, NEW, ACTUAL = simulate(200, 2)
WET, SECOND = Conditions(wetness=0.8), Conditions(second_instrument=True)


@cache
def ore_model(*conditions):
    chosen = choose_for_rescans(ROWS, 6)
    ids = [f"S{row}" for row in chosen]
    rescans = [Rescans("again", ids, simulate(120, 1, each)[1][chosen]) for each in conditions]
    return load(dump(trained(ROWS, GRADES, wavelengths_nm=NM, copper_unit="pct", rescans=rescans)))


def test_unchanged_ore_keeps_narrow_intervals():
    said = ore_model().predict(NEW)
    assert said.in_domain.mean() >= 0.95 and (said.high - said.low).mean() < 0.24
    assert misses(said, ACTUAL) <= 0.15


@pytest.mark.parametrize("name", changes.SLIGHT)
def test_a_slight_change_is_graded_within_the_interval(name):
    said = ore_model().predict(changes.SLIGHT[name](NEW, NM))
    assert said.in_domain.mean() >= 0.9 and misses(said, ACTUAL) <= 0.15


@pytest.mark.parametrize("offset", [-0.015, -0.01, 0.005, 0.01, 0.015])
def test_stray_light_too_faint_to_refuse_widens_the_interval(offset):
    said = ore_model().predict(NEW + offset)
    assert misses(said, ACTUAL) <= 0.15 and "wet" not in said.reasons.values()


def test_a_change_is_named_though_it_moves_the_wet_gauge_too():
    model = trained(*simulate(30, 33)[1:], wavelengths_nm=NM, method="pls")
    for name, reason in {
        "Offset of +0.04": "stray_light",
        "Resolution of 30 nm": "resolution",
    }.items():
        reasons = Counter(model.predict(changes.GROSS[name](NEW, NM)).reasons.values())
        assert reasons[reason] > 0.95 * reasons.total() > 50


@pytest.mark.parametrize("name", changes.GROSS)
def test_a_gross_change_is_refused_by_name(name):
    words = {"Shift": "shifted", "Step": "detector_step", "Tilt": "tilted"}
    words["Offset"] = "stray_light"
    said = ore_model().predict(changes.GROSS[name](NEW, NM))
    assert Counter(said.reasons.values())[words.get(name.split()[0], "resolution")] > 180
    assert set(said.reasons) == set(np.flatnonzero(~said.in_domain))


def test_wet_rock_is_refused_with_its_remedy_and_another_material_is_unfamiliar():
    said = ore_model().predict(simulate(20, 2, WET)[1])
    assert set(said.reasons.values()) == {"wet"} and len(said.reasons) == 20
    assert "Dry it, or add wet rescans" in said.message(0)
    leaf = 0.05 + 0.45 * (NM > 710) * np.exp(-(((NM - 900) / 900) ** 2))
    assert ore_model().predict(leaf[None]).reasons == {0: "unfamiliar"}


@pytest.mark.parametrize("seed", [1, 11])
def test_wet_is_named_before_the_changes_that_water_mimics(seed):
    model = trained(*simulate(60, seed)[1:], wavelengths_nm=NM, method="pls")
    assert set(model.predict(simulate(40, 5, WET)[1]).reasons.values()) == {"wet"}


def test_damp_rescans_do_not_let_soaked_rock_through():
    damp = Rescans("damp", [f"S{n}" for n in range(8)], simulate(50, 1, Conditions(0.3))[1][:8])
    model = trained(*simulate(50, 1)[1:], wavelengths_nm=NM, method="pls", rescans=[damp])
    said = model.predict(simulate(200, 2, WET)[1])
    assert Counter(said.reasons.values())["wet"] > 150


@pytest.mark.parametrize("conditions", [Conditions(), WET, Conditions(wetness=0.4), SECOND])
def test_rescans_let_one_model_serve_every_condition(conditions):
    _, rows, actual = simulate(200, 2, conditions)
    said = ore_model(WET, SECOND).predict(rows)
    assert said.in_domain.mean() >= 0.9 and misses(said, actual) <= 0.15
    usual = ore_model().predict(NEW)
    assert (said.high - said.low).mean() < 2 * (usual.high - usual.low).mean()


def test_rescans_leave_the_first_condition_as_it_was_and_gross_changes_refused():
    model = ore_model(WET, SECOND)
    same = np.isclose(model.predict(NEW).value, ore_model().predict(NEW).value, atol=1e-4)
    assert same.mean() > 0.95
    assert model.predict(changes.stepped(-0.08, 1000)(NEW, NM)).in_domain.mean() < 0.1
    assert "Rescans 2, again, of 6 samples: RMSE" in summary(model)


def other_unit(rows, grid_nm):
    return 0.03 + 0.8 * np.array([np.interp(grid_nm + 5, GRID_NM, row) for row in rows])


def test_rescans_may_be_on_a_shorter_grid_and_of_samples_without_an_assay():
    (rows, grade), (new, actual) = spectra(50), spectra(100, seed=1)
    grid_nm, grade[:3] = np.arange(450.0, 2380.0, 11.0), np.nan
    ids = ["S0", "S1", "S2", "S3", "S4", "S4", "stranger"]
    again = other_unit(rows[[0, 1, 2, 3, 4, 4, 9]], grid_nm)
    model = trained(
        rows,
        grade,
        method="pls",
        skip_missing=True,
        instruments=["A"] * 50,
        rescans=[Rescans("unit B", ids, again, grid_nm, instrument="B")],
    )
    said = model.predict(other_unit(new, grid_nm), grid_nm, instrument="B")
    assert said.in_domain.mean() >= 0.9 and misses(said, actual) <= 0.15
    assert [each.ids for each in model.card.left_out] == [("S0", "S1", "S2"), ("stranger",), ()]
    assert "that rescans lack: 400-448, 2376-2392 nm" in summary(model)


def test_rescans_teach_a_classifier():
    (rows, grade), (new, actual) = spectra(30), spectra(60, seed=1)
    rescans = [Rescans("B", [f"S{row}" for row in range(5)], other_unit(rows[:5], GRID_NM))]
    model = trained(rows, np.where(grade > 1, "rich", "poor"), rescans=rescans, method="socpnn")
    said = model.predict(other_unit(new, GRID_NM))
    assert said.in_domain.mean() > 0.85
    assert np.mean((np.array(said.labels) == "rich") == (actual > 1)) > 0.8


@pytest.mark.parametrize(
    ("rescans", "cause"),
    [
        (Rescans("r", ["S0", "S1", "x"], spectra(3)[0]), "match 2 .* no 'x'"),
        (Rescans("r", ["S0"] * 3, spectra(3)[0]), "match 1 "),
        (Rescans("r", ["S0", "S1"], spectra(3)[0]), "one id a row"),
        (Rescans("r", ["S0", "S1", "S2"], spectra(3)[0], GRID_NM / 1000), "in nm"),
        (Rescans("r", ["S0", "S1", "S2"], spectra(3)[0], GRID_NM[::-1]), "out of order"),
        (Rescans("r", ["S0", "S1", "S2"], spectra(3)[0] * np.nan), "lack values"),
    ],
)
def test_rescans_that_will_not_do_are_named(rescans, cause):
    with pytest.raises(TrainingError, match=cause):
        trained(*spectra(20), rescans=[rescans])


def test_returns_take_no_rescans():
    rows, labels = returns(20)
    with pytest.raises(TrainingError, match="take spectra"):
        trained(rows, labels, rescans=[Rescans("r", ["S0", "S1", "S2"], rows[:3])])


def test_a_model_refuses_instruments_and_recipes_that_it_does_not_cover():
    rows, grade = spectra(30)
    instruments = ["A"] * 20 + ["B"] * 5 + ["C"] * 2 + [""] * 3
    model = trained(rows, grade, method="pls", instruments=instruments, recipes=["cut"] * 30)
    assert model.card.instruments == ("A", "B") and "instrument C" in summary(model)
    for named, reasons in [
        ({}, {}),
        ({"instrument": "B", "recipe": "cut"}, {}),
        ({"instrument": "C"}, {0: "other_instrument"}),
        ({"instrument": "", "recipe": "matched"}, {0: "other_recipe"}),
    ]:
        said = model.predict(model.examples[:1], **named)
        assert said.reasons == reasons and said.in_domain[0] == (not reasons)
        assert set(reasons.values()) <= set(REMEDIES)
    assert copper_model().predict(model.examples, instrument="C").in_domain.all()


def test_a_precise_absorbance_keeps_its_precision_and_its_interval_when_shifted():
    def absorbance(count, seed, nm=GRID_NM):
        amounts = np.random.default_rng(seed).uniform(0, 1, (count, 4))
        bands = np.exp(-(((nm - np.c_[[1400, 1412, 1430, 2000]]) / 60) ** 2))
        noise = np.random.default_rng(seed).normal(0, 2e-6, (count, len(GRID_NM)))
        return 2 + amounts @ bands + np.sin(nm / 30) + noise, amounts[:, 1]

    model, (new, actual) = load(dump(trained(*absorbance(40, 0)))), absorbance(100, 1)
    hardened = model.stages[0].predictor(new[:, model.used])
    assert np.std(model.predict(new).value - actual) < 0.7 * np.std(hardened - actual)
    said = model.predict(absorbance(100, 1, GRID_NM + 1)[0])
    assert misses(said, actual) <= 0.2
