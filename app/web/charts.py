"""Quality checks laid out as run charts, which the server draws so that they also print."""

from dataclasses import dataclass
from math import sqrt

from app.calibration.quality import Accuracy, ControlChart, Point, Precision

_WIDEST = 3
"""The axis spans at most this many times the limits; wilder points sit on its edge."""
_LABEL_HEIGHT = 9


@dataclass(frozen=True)
class Mark:
    """Placed in percent of the chart, from its top left."""

    x: float
    y: float
    flagged: bool
    title: str


@dataclass(frozen=True)
class Rule:
    y: float
    label: str
    is_limit: bool


@dataclass(frozen=True)
class Chart:
    marks: list[Mark]
    rules: list[Rule]
    first_day: str
    last_day: str


def grade(copper_pct: float) -> str:
    """Low grades get more decimals, so that they don't all read 0.00."""
    return f"{copper_pct:z.{3 if 0 < abs(copper_pct) < 0.1 else 2}f}"


def errors(accuracy: Accuracy) -> Chart:
    series = [
        (point, lab - point.copper_pct, not point.low_pct <= lab <= point.high_pct)
        for point in accuracy.points
        if (lab := point.lab_copper_pct) is not None
    ]
    return _run_chart(series, -2 * accuracy.rmse_pct, 0, 2 * accuracy.rmse_pct)


def control(chart: ControlChart) -> Chart:
    low, high = chart.low_pct, chart.high_pct
    series = [(p, p.copper_pct, not low <= p.copper_pct <= high) for p in chart.points]
    return _run_chart(series, low, chart.centre_pct, high)


def duplicates(precision: Precision) -> Chart:
    limit = 2 * sqrt(2) * precision.sd_pct  # Two standard deviations of a difference.
    gaps = [(again, again.copper_pct - first.copper_pct) for first, again in precision.pairs]
    return _run_chart([(point, gap, abs(gap) > limit) for point, gap in gaps], -limit, 0, limit)


def _run_chart(
    series: list[tuple[Point, float, bool]], low: float, centre: float, high: float
) -> Chart:
    limit = (high - centre) or 0.01
    farthest = max(abs(value - centre) for _, value, _ in series)
    reach = 1.1 * min(max(limit, farthest), _WIDEST * limit)

    def y(value: float) -> float:
        return round(min(max(50 - 50 * (value - centre) / reach, 0), 100), 1)

    marks = [
        Mark(
            round(100 * (index + 0.5) / len(series), 2),
            y(value),
            flagged,
            f"{point.sample_id}: {grade(value)}% Cu",
        )
        for index, (point, value, flagged) in enumerate(series)
    ]
    rules = [Rule(50, grade(centre), False)] + [
        Rule(y(value), grade(value) if abs(y(value) - 50) > _LABEL_HEIGHT else "", True)
        for value in (low, high)
    ]
    return Chart(marks, rules, series[0][0].at[:10], series[-1][0].at[:10])
