from hypothesis import given
from hypothesis import strategies as st

from app.calibration.quality import ControlChart
from app.checks.points import Analyte, Point
from app.reporting.chart import Mark, svg
from app.web import charts


@given(st.lists(st.floats(0, 100), min_size=1, max_size=30), st.sampled_from([0, 0.001, 0.3]))
def test_every_point_is_on_the_chart_and_flagged_outside_its_limits(grades, width):
    low, high = 1 - width, 1 + width
    points = [
        Point("m", "STD", "2026-06-01", g, 0, 0, flagged=not low <= g <= high) for g in grades
    ]
    drawn = charts.control(
        ControlChart("STD", "standard", 1, points, 1, low, high, True), Analyte()
    )
    marks = [each for each in drawn.items if isinstance(each, Mark)]
    for grade, mark in zip(grades, marks, strict=True):
        assert 0 < drawn.x.share(mark.x) < 1
        assert (drawn.y.share(mark.y) - 0.5) * (grade - 1) >= -1e-9
        assert mark.flagged == (not low <= grade <= high)
    assert svg(drawn).count("<title>STD") == len(grades)
