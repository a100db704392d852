import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from models.selection import choose_for_lab
from tests.models.samples import spectra

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
LINE = np.array([[0.0], [1], [2], [4.5], [9], [10]])


def test_the_picks_go_to_the_ends_and_then_the_gaps():
    assert choose_for_lab(LINE, 3, random_share=0) == ([5, 0, 3], [])


def test_assayed_rows_count_as_covered():
    assert choose_for_lab(LINE, 1, random_share=0, known=LINE[:, 0] == 10) == ([0], [])


def test_the_random_share_does_not_depend_on_the_spectra():
    picks = [choose_for_lab(spectra(50, seed)[0], 20, seed=4) for seed in (0, 1)]
    assert picks[0][1] == picks[1][1] and len(picks[0][1]) == 4
    assert picks[0][0] != picks[1][0]


def test_noise_and_gaps_do_not_hide_the_odd_sample():
    rows, _ = spectra(60)
    rows[7, 150:190] *= 0.2
    rows[:, 100:120] = np.random.default_rng(0).normal(0, 5, (60, 20))
    rows[:, :5] = rows[3, 60] = np.nan
    assert choose_for_lab(rows, 1, random_share=0) == ([7], [])


@given(arrays(float, (9, 45), elements=st.floats()), arrays(bool, 9), st.integers(0, 12))
def test_picks_are_distinct_free_rows(rows, known, count):
    spanning, at_random = choose_for_lab(rows, count, known=known)
    free = ~known & np.isfinite(rows).any(axis=1)
    assert len({*spanning, *at_random}) == len(spanning + at_random) == min(count, free.sum())
    assert free[spanning + at_random].all()
