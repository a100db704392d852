import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from models.errors import SpectrumError
from tests.models.samples import GRID_NM, copper_model, returns, sonar_model, spectra, trained

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_new_spectra_get_grades_inside_their_intervals():
    rows, grade = spectra(600, seed=1)
    answer = copper_model().predict(rows)
    assert np.sqrt(np.mean((answer.value - grade) ** 2)) < 0.07
    assert 0.84 < np.mean((answer.low <= grade) & (grade <= answer.high)) < 0.97
    assert answer.in_domain.mean() > 0.95
    assert answer.problems == {}


def test_a_row_gets_the_same_grade_alone_in_a_batch_and_in_either_precision():
    rows, _ = spectra(300, seed=1)
    batch = copper_model().predict(rows.astype(np.float32)).value
    alone = [copper_model().predict(rows[[row]]).value[0] for row in (0, 255, 256, 299)]
    assert alone == pytest.approx(batch[[0, 255, 256, 299]], abs=2e-4)


def test_no_rows_give_no_answers():
    assert copper_model().predict(np.empty((0, len(GRID_NM)))).value.shape == (0,)


def test_the_input_is_left_unchanged():
    rows = spectra(3)[0].astype(np.float32)
    rows.flags.writeable = False
    assert copper_model().predict(rows).in_domain.all()
    assert copper_model().predict(rows, GRID_NM + 0.3).in_domain.all()


def test_bad_rows_are_named_and_leave_the_others_alone():
    rows, _ = spectra(6, seed=1)
    clean = copper_model().predict(rows)
    rows[1] *= 100
    rows[2, 50] = np.nan
    rows[3, 7] = np.inf
    rows[4] *= 1e300
    answer = copper_model().predict(rows)
    assert "percent" in answer.problems[1]
    assert "gap" in answer.problems[2] and "800 nm" in answer.problems[2]
    assert "infinite" in answer.problems[3] and "too large" in answer.problems[4]
    assert answer.in_domain.tolist() == [True, False, False, False, False, True]
    assert np.isnan([answer.value[1:5], answer.low[1:5], answer.high[1:5]]).all()
    assert answer.value[[0, 5]] == pytest.approx(clean.value[[0, 5]])


def test_other_materials_are_out_of_domain_but_still_have_a_value():
    leaf = 0.05 + 0.45 * (GRID_NM > 710) * np.exp(-(((GRID_NM - 900) / 900) ** 2))
    spike = spectra(1)[0][0] + (GRID_NM == 1000)
    answer = copper_model().predict(np.array([leaf, spike, 0 * leaf, 0 * leaf + 1]))
    assert not answer.in_domain.any()
    assert answer.problems == {}
    assert np.isfinite(answer.value).all()


@given(arrays(np.float64, (2, len(GRID_NM)), elements=st.floats()))
def test_any_numbers_give_a_grade_that_is_not_negative_or_a_named_problem(rows):
    answer = copper_model().predict(rows)
    for row in range(2):
        if row in answer.problems:
            assert np.isnan(answer.value[row]) and not answer.in_domain[row]
        else:
            assert 0 <= answer.low[row] <= answer.value[row] <= answer.high[row] < np.inf


@given(arrays(np.float32, (2, 60), elements=st.floats(width=32)))
def test_any_return_gives_a_probability_or_a_named_problem(rows):
    answer = sonar_model().predict(rows)
    assert all((0 <= answer.value[row] <= 1) != (row in answer.problems) for row in range(2))


def test_a_model_of_counts_takes_counts():
    rows, grade = spectra(40)
    model = trained(rows * 20_000, grade, method="pls")
    assert model.card.signal == "counts"
    assert model.predict(rows[:2] * 20_000).in_domain.all()
    assert not model.predict(rows[:2]).in_domain.any()


def test_only_a_copper_model_is_held_at_zero():
    rows, grade = spectra(40)
    assert trained(rows, grade - 1).predict(rows).value.min() < -0.5


@pytest.mark.parametrize("step_nm", [1.0, 3.7, 10.0])
def test_another_grid_gives_the_same_grade(step_nm):
    rows, _ = spectra(20, seed=1)
    grid_nm = np.arange(350.3, 2500, step_nm)
    other = np.array([np.interp(grid_nm, GRID_NM, row) for row in rows])
    other[:, :2] = np.nan  # outside the model's range
    answer = copper_model().predict(other, grid_nm)
    assert answer.value == pytest.approx(copper_model().predict(rows).value, abs=0.02)


@pytest.mark.parametrize("rounded", [np.float32, np.round, lambda nm: nm.round(1)])
def test_rounded_wavelengths_are_the_models_own(rounded):
    grid_nm = GRID_NM + 0.437
    rows, grade = spectra(20)
    model = trained(rows, grade, wavelengths_nm=grid_nm, method="pls")
    assert np.array_equal(model.predict(rows, rounded(grid_nm)).value, model.predict(rows).value)


@pytest.mark.parametrize(
    ("grid_nm", "cause"),
    [
        (GRID_NM[::-1], "out of order"),
        (np.r_[400, GRID_NM], "out of order"),
        (np.r_[GRID_NM, np.nan], "finite"),
        (GRID_NM[1:], "covers 408 to 2392 nm"),
        (GRID_NM[:-1], "never extrapolated"),
        (GRID_NM / 1000, "nanometres"),
        (GRID_NM[(GRID_NM < 1000) | (GRID_NM > 1100)], "no bands between 992 and 1104"),
        (GRID_NM[:0], "bands"),
    ],
)
def test_a_grid_that_will_not_do_is_named(grid_nm, cause):
    with pytest.raises(SpectrumError, match=cause):
        copper_model().predict(np.full((1, len(grid_nm)), 0.3), grid_nm)


def test_a_grid_too_coarse_for_the_model_is_refused():
    grid_nm = np.arange(400.0, 700.0)
    rows, grade = spectra(30, grid_nm=grid_nm)
    rows -= 0.03 * grade[:, None] * np.exp(-(((grid_nm - 550) / 3) ** 2))
    model = trained(rows, grade, wavelengths_nm=grid_nm, method="pls")
    coarse_nm = np.r_[grid_nm[::20], grid_nm[-1]]
    with pytest.raises(SpectrumError, match="too far apart"):
        model.predict(np.interp(coarse_nm, grid_nm, rows[0])[None], coarse_nm)


def test_wrong_lengths_are_named():
    with pytest.raises(SpectrumError, match="250 values a row, not 3"):
        copper_model().predict(np.ones((1, 3)))
    with pytest.raises(SpectrumError, match="250 wavelengths but 3 values"):
        copper_model().predict(np.ones((1, 3)), GRID_NM)
    with pytest.raises(SpectrumError, match="table of rows"):
        copper_model().predict(np.ones(250))


def test_returns_get_probabilities_and_no_interval():
    rows, labels = returns(200, seed=1)
    answer = sonar_model().predict(rows)
    assert np.mean((answer.value > 0.5) == (np.array(labels) == "M")) > 0.9
    assert np.isnan([answer.low, answer.high]).all()


def test_threads_agree():
    rows, _ = spectra(8)

    def grades(turn):
        return copper_model().predict(rows, GRID_NM + 0.1 + turn % 20 / 100).value

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(grades, range(80))), list(map(grades, range(80))))


def test_serving_imports_neither_scipy_nor_scikit_learn():
    code = (
        "import sys; from models.modelfile import load; from models.shipped import shipped;"
        "load(shipped('copper')); load(shipped('sonar'));"
        "sys.exit('scipy' in sys.modules or 'sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
