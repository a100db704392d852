"""Quality checks laid out as run charts, which the server draws so that they also print."""

from math import sqrt

from app.calibration.quality import Accuracy, ControlChart, Point, Precision
from app.reporting.chart import Axis, Chart, Mark, Rule

_WIDEST = 3
"""The axis spans at most this many times the limits; wilder points sit on its edge."""
_WHOLE_PX, _HALF_PX, _HEIGHT_PX = 960, 480, 200


def grade(copper_pct: float) -> str:
    """Low grades get more decimals, so that they don't all read 0.00."""
    return f"{copper_pct:z.{3 if 0 < abs(copper_pct) < 0.1 else 2}f}"


def errors(accuracy: Accuracy) -> Chart:
    series = [
        (point, lab - point.copper_pct, not point.low_pct <= lab <= point.high_pct)
        for point in accuracy.points
        if (lab := point.lab_copper_pct) is not None
    ]
    title, limit = "Laboratory minus predicted grade, in the order scanned", 2 * accuracy.rmse_pct
    return _run_chart(title, series, (-limit, 0, limit), _WHOLE_PX)


def control(chart: ControlChart) -> Chart:
    low, high = chart.low_pct, chart.high_pct
    series = [(p, p.copper_pct, not low <= p.copper_pct <= high) for p in chart.points]
    return _run_chart(
        f"Control chart of {chart.name}", series, (low, chart.centre_pct, high), _HALF_PX
    )


def duplicates(precision: Precision) -> Chart:
    limit = 2 * sqrt(2) * precision.sd_pct  # Two standard deviations of a difference.
    gaps = [(again, again.copper_pct - first.copper_pct) for first, again in precision.pairs]
    series = [(point, gap, abs(gap) > limit) for point, gap in gaps]
    title = "Duplicate minus original grade, in the order scanned"
    return _run_chart(title, series, (-limit, 0, limit), _WHOLE_PX)


def _run_chart(
    title: str,
    series: list[tuple[Point, float, bool]],
    levels: tuple[float, float, float],
    width_px: int,
) -> Chart:
    low, centre, high = levels
    limit = (high - centre) or 0.01
    farthest = max(abs(value - centre) for _, value, _ in series)
    reach = 1.1 * min(max(limit, farthest), _WIDEST * limit)
    days = [(index, series[index][0].at[:10]) for index in (0, len(series) - 1)]
    grades = [(level, grade(level)) for level in (centre, low, high)]
    rules = [Rule(y=(level, level), dashed=level != centre) for level in levels]
    marks = [
        Mark(index, value, f"{point.sample_id}: {grade(value)}% Cu", flagged)
        for index, (point, value, flagged) in enumerate(series)
    ]
    x = Axis(-0.5, len(series) - 0.5, ticks=days)
    y = Axis(centre - reach, centre + reach, "% Cu", grades)
    return Chart(title, x, y, [*rules, *marks], width_px, _HEIGHT_PX)
