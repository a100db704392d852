"""What a model vouches for, and what its validation tells a buyer."""

import numpy as np
import pytest

from models.card import Validation
from models.errors import TrainingError
from models.figures import EVIDENCE, Calls, calls_at, shows_skill
from models.leaving_out import covered
from models.modelfile import dump, load
from models.report import summary
from models.screening import screen
from models.selection import choose_for_rescans
from tests.models.samples import GRID_NM, copper_model, misses, spectra, trained

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_assays_over_range_stop_grades_beyond_what_the_model_saw():
    (rows, grade), (new, actual) = spectra(96), spectra(400, seed=1)
    model = trained(rows, grade.clip(max=1), at_least=grade > 1, copper_unit="pct")
    said = model.predict(new)
    assert f"Left out {(grade > 1).sum()} of 96 rows, whose assays are over" in summary(model)
    assert not said.in_domain[actual > 1.15].any() and said.in_domain[actual < 0.85].mean() > 0.9
    assert "beyond_range" in said.reasons.values() and misses(said, actual) < 0.1
    calls = calls_at(load(dump(model)).validation, 0.3)
    assert calls.rows == 96 and calls.decided <= model.predict(rows).in_domain.sum() < 70
    with pytest.raises(TrainingError, match=r"too few samples: .* over range"):
        trained(rows, grade, at_least=grade > 0.1)


def test_no_spectrum_throws_the_value_far_beyond_the_assays():
    rows = spectra(50, seed=1)[0] * np.random.default_rng(0).uniform(0, 2, (50, len(GRID_NM)))
    assert copper_model().predict(rows).value.max() < 1.51 * copper_model().validation.actual.max()


def test_an_interval_widens_where_the_members_or_the_repeats_disagree():
    model, rows = copper_model(), spectra(40, seed=1)[0]
    plain = model.predict(rows)
    rough = model.predict(rows + np.random.default_rng(0).normal(0, 0.02, rows.shape))
    assert np.mean(rough.high - rough.value) > 1.2 * np.mean(plain.high - plain.value)

    spread = 0.2
    said = model.predict(rows, spread=np.r_[spread, np.nan, np.zeros(38)])
    half = plain.high - plain.value
    assert said.high - said.value == pytest.approx(
        np.r_[np.hypot(half[0], 1.645 * spread), half[1:]]
    )


def test_any_analyte_is_held_at_zero_and_only_copper_has_a_copper_unit():
    rows, grade = spectra(30)
    model = trained(rows, (grade - 0.5).clip(0) * 100, analyte="Mo", unit="ppm", method="pls")
    assert model.predict(rows).low.min() == 0 and model.card.copper_unit is None
    assert "ppm Mo" in summary(model)
    assert (copper_model().card.analyte, copper_model().card.unit) == ("Cu", "pct")
    assert trained(rows, grade, analyte="cu", unit="pct", method="pls").card.copper_unit == "pct"
    with pytest.raises(TrainingError, match="go together"):
        trained(rows, grade, analyte="Mo")


def test_the_wavelengths_that_matter_are_those_of_the_absorption():
    first = copper_model().card.important[0]
    assert 700 <= first.from_nm < first.to_nm <= 900


def test_calls_at_a_cutoff():
    actual, value = np.array([[2, 2, 0.1, 0.1, 1, 2], [2, 0.2, 2, 0.2, 0.9, 0.2]])
    names = tuple("abcdef")
    held = Validation(names, names, actual, value, value - 0.2, value + 0.2, (), np.array([5]))
    assert calls_at(held, 1.0) == Calls(rows=6, decided=4, ore_called_waste=1, waste_called_ore=1)
    assert "At a cut-off of 0.5" in summary(copper_model(), 0.5)


def test_screening_finds_the_analyte_that_shows_and_asks_more_of_each_among_many():
    rows, grade = spectra(30)
    targets = {
        "Au": np.random.default_rng(0).permutation(grade),
        "Te": np.r_[grade[:5], np.full(25, np.nan)],
        "Cu": np.r_[np.nan, grade[1:]],
    }
    found = screen(rows, targets, wavelengths_nm=GRID_NM, ids=range(30), method="pls")
    assert [(s.name, s.predictable) for s in found] == [("Cu", True), ("Au", False), ("Te", False)]
    assert found[0].samples == 29 and "too few samples: 5" in found[2].problem
    slight = {"evidence": EVIDENCE + 1}
    assert shows_skill(slight) and not shows_skill(slight, tried=18)


def test_the_samples_to_rescan_span_the_spectra_and_pass_over_oddities():
    rows, _ = spectra(60)
    rows[7], rows[8] = 5 * rows[7], np.nan
    chosen = choose_for_rescans(rows, 6)
    assert len(set(chosen) - {7, 8}) == 6
    assert np.ptp(rows[chosen].mean(axis=1)) > 0.6 * np.ptp(rows[9:].mean(axis=1))
    assert sorted(choose_for_rescans(rows[6:9], 10)) == [0, 1]


def test_the_report_says_whether_a_rare_instrument_is_refused():
    ids = [f"S{number}" for number in range(9)]
    known, [note] = covered("instrument", ["A"] * 8 + ["B"], ids)
    assert known == ["A"] and "no grade" in note
    known, [note] = covered("instrument", [""] * 8 + ["B"], ids)
    assert known == [] and "by its spectrum alone" in note
