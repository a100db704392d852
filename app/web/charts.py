"""Quality checks laid out as run charts, which the server draws so that they also print."""

from math import sqrt
from typing import NamedTuple

from app.calibration.precision import LaboratoryRepeats, Precision
from app.calibration.quality import ControlChart
from app.checks.accuracy import Accuracy
from app.checks.points import Analyte
from app.reporting.chart import Axis, Chart, Mark, Rule

_WIDEST = 3
"""The axis spans at most this many times the limits; wilder points sit on its edge."""
_WHOLE_PX, _HALF_PX, _HEIGHT_PX = 960, 480, 200


class _Entry(NamedTuple):
    sample_id: str
    at: str
    value_pct: float
    flagged: bool


def grade(copper_pct: float) -> str:
    return Analyte().number(copper_pct)


def errors(accuracy: Accuracy, analyte: Analyte) -> Chart:
    """Needs an RMSE. The days are left off, since the order is that of the certificates."""
    series = [
        _Entry(point.sample_id, "", error, point.flagged)
        for point in accuracy.points
        if (error := point.error_pct) is not None
    ]
    title = f"Laboratory minus predicted {analyte.symbol}, in the order that the assays came"
    return _around_zero(title, series, 2 * (accuracy.rmse_pct or 0), analyte)


def control(chart: ControlChart, analyte: Analyte) -> Chart:
    series = [_Entry(p.sample_id, p.at, p.value_pct, p.flagged) for p in chart.points]
    levels = (chart.low_pct, chart.centre_pct, chart.high_pct)
    return _run_chart(f"Control chart of {chart.name}", series, levels, analyte, _HALF_PX)


def duplicates(precision: Precision, analyte: Analyte) -> Chart:
    limit = 2 * sqrt(2) * precision.sd_pct  # Two standard deviations of a difference.
    gaps = [(again, again.value_pct - first.value_pct) for first, again in precision.pairs]
    series = [_Entry(point.sample_id, point.at, gap, abs(gap) > limit) for point, gap in gaps]
    title = f"Duplicate minus original {analyte.symbol}, in the order scanned"
    return _around_zero(title, series, limit, analyte)


def repeats(found: LaboratoryRepeats, analyte: Analyte) -> Chart:
    series = [
        _Entry(p.sample_id, p.at, p.repeat_pct - p.grade_pct, p.far_apart) for p in found.pairs
    ]
    title = f"The laboratory's repeat minus its first {analyte.symbol} result"
    return _around_zero(title, series, 2 * sqrt(2) * found.sd_pct, analyte)


def _around_zero(title: str, series: list[_Entry], limit: float, analyte: Analyte) -> Chart:
    return _run_chart(title, series, (-limit, 0, limit), analyte, _WHOLE_PX)


def _run_chart(
    title: str,
    series: list[_Entry],
    levels: tuple[float, float, float],
    analyte: Analyte,
    width_px: int,
) -> Chart:
    low, centre, high = levels
    limit = (high - centre) or 0.01
    farthest = max(abs(each.value_pct - centre) for each in series)
    reach = 1.1 * min(max(limit, farthest), _WIDEST * limit)
    days = [(index, series[index].at[:10]) for index in (0, len(series) - 1)]
    grades = [(level, analyte.number(level)) for level in (centre, low, high)]
    rules = [Rule(y=(level, level), dashed=level != centre) for level in levels]
    marks = [
        Mark(index, value, f"{sample_id}: {analyte.amount(value)}", flagged)
        for index, (sample_id, _, value, flagged) in enumerate(series)
    ]
    x = Axis(-0.5, len(series) - 0.5, ticks=days)
    y = Axis(centre - reach, centre + reach, analyte.label, grades)
    return Chart(title, x, y, [*rules, *marks], width_px, _HEIGHT_PX)
