from hypothesis import given
from hypothesis import strategies as st

from app.calibration.quality import ControlChart, Point
from app.web import charts


@given(st.lists(st.floats(0, 100), min_size=1, max_size=30), st.sampled_from([0, 0.001, 0.3]))
def test_every_point_is_on_the_chart_and_flagged_outside_its_limits(grades, width):
    points = [Point("m", "STD", "2026-06-01T10:00", each, 0, 0, None, None) for each in grades]
    low, high = 1 - width, 1 + width
    drawn = charts.control(ControlChart("STD", "standard", 1, points, 1, low, high, True))
    for grade, mark in zip(grades, drawn.marks, strict=True):
        assert 0 < mark.x < 100
        assert 0 <= mark.y <= 50 if grade >= 1 else 50 <= mark.y <= 100
        assert mark.flagged == (not low <= grade <= high)
