import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from models.desurvey import SurveyError, desurvey

ORIGIN = (0, 0, 0)


def test_a_hole_with_no_survey_is_vertical():
    assert desurvey((10, 20, 300), [], [], [], [0, 12]).tolist() == [[10, 20, 300], [10, 20, 288]]
    assert desurvey(ORIGIN, [], [], [], []).shape == (0, 3)


@pytest.mark.parametrize("stations", [[0], [30], [30, 60], [0, 90_000], [60, 0, 60]])
def test_a_hole_is_straight_above_below_and_between_equal_surveys(stations):
    depths = np.array([100, 0, 10, 45])
    found = desurvey(ORIGIN, stations, [90] * len(stations), [30] * len(stations), depths)
    assert_allclose(found, np.outer(depths, [3**0.5 / 2, 0, -0.5]), atol=1e-9)


def test_a_quarter_circle_from_down_to_north_and_on():
    length, turned = 50 * np.pi, np.radians([0, 30, 90])
    found = desurvey(ORIGIN, [0, length], [0, 0], [90, 0], [*100 * turned, length + 7])
    on_circle = np.stack([0 * turned, 100 - 100 * np.cos(turned), -100 * np.sin(turned)], axis=1)
    assert_allclose(found, [*on_circle, [0, 107, -100]], atol=1e-9)


def test_a_turn_through_north_takes_the_short_way():
    [[east, north, _]] = desurvey(ORIGIN, [0, 100], [350, 10], [0, 0], [100])
    assert east == pytest.approx(0, abs=1e-9) and north == pytest.approx(99.493, abs=1e-3)


@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.floats(0, 360), st.floats(1, 90)),
        max_size=6,
        unique_by=lambda survey: survey[0],
    )
)
def test_the_path_starts_at_the_collar_and_is_as_long_as_the_hole(surveys):
    stations, azimuths, dips = np.reshape(surveys, (-1, 3)).T
    path = desurvey((5, 6, 7), stations * 10, azimuths, dips, np.arange(0, 320, 0.1))
    assert_allclose(path[0], (5, 6, 7), atol=1e-9)
    assert_allclose(np.linalg.norm(np.diff(path, axis=0), axis=1), 0.1, rtol=1e-3)


@pytest.mark.parametrize(
    ("surveys", "cause"),
    [
        (([0, 50], [0, 0], [90, -90]), "turns right round at depth 50"),
        (([50, 50], [0, 0], [60, 70]), "two surveys at depth 50 differ"),
        (([0], [np.nan], [60]), "needs a depth, an azimuth and a dip"),
        (([0], [0], [120]), "from -90 to 90"),
    ],
)
def test_impossible_surveys_are_refused(surveys, cause):
    with pytest.raises(SurveyError, match=cause):
        desurvey(ORIGIN, *surveys, [10])
