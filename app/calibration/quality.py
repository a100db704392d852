"""Whether a campaign's active copper model can still be believed."""

from collections import defaultdict
from dataclasses import dataclass
from math import comb, sqrt
from statistics import fmean, median, stdev

from app.calibration.training import lab_grade
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.filters import Filters
from app.domain.measurement import Measurement
from app.domain.result import Grade
from app.domain.sample import SIMULATED_PREFIX, Purpose
from app.site import Site
from app.store import samples, search

NEWEST_ASSAYS = 2000
NEWEST_CHECKS = 200
RECENT = 20
BASELINE = 5
_INTERVAL_SDS = 1.645  # Half of a 90% interval, in standard deviations.


@dataclass(frozen=True)
class Point:
    measurement: str
    sample_id: str
    at: str
    copper_pct: float
    low_pct: float
    high_pct: float
    decision: str | None
    lab_copper_pct: float | None


@dataclass(frozen=True)
class Accuracy:
    """Against the laboratory: one point a sample, and only samples the model never saw."""

    points: list[Point]
    bias_pct: float
    """Laboratory minus predicted."""
    rmse_pct: float
    coverage: float
    ore_called_waste: int
    waste_called_ore: int


@dataclass(frozen=True)
class ControlChart:
    name: str
    purpose: Purpose
    certified_pct: float | None
    points: list[Point]
    centre_pct: float
    low_pct: float
    high_pct: float
    in_control: bool
    """Whether the newest point lies within the limits."""


@dataclass(frozen=True)
class Precision:
    pairs: list[tuple[Point, Point]]
    """Each original and its duplicate."""
    sd_pct: float
    relative_sd: float | None


@dataclass(frozen=True)
class Quality:
    model: str | None
    accuracy: Accuracy | None
    charts: list[ControlChart]
    precision: Precision | None
    warnings: list[str]


def assess(site: Site, campaign: Campaign) -> Quality:
    """Counts only grades given by the active model, so re-score after activating one."""
    if campaign.copper_model is None:
        return Quality(None, None, [], None, [])
    purposes: tuple[Purpose, ...] = ("standard", "blank", "duplicate")
    with site.read() as connection:

        def counted(found: list[Measurement]) -> list[Measurement]:
            alike = [e for e in found if e.kind == "spectrum" and e.simulated == campaign.simulated]
            return search.by_active_model(connection, campaign, alike)

        assayed = counted(search.assayed(connection, campaign, NEWEST_ASSAYS))
        standards, blanks, duplicates = (
            counted(search.newest(connection, campaign, Filters(purpose=p), NEWEST_CHECKS)[::-1])
            for p in purposes
        )
        repeated = [each.qc_of or each.sample_id for each in duplicates]
        named = samples.named(connection, campaign.id, repeated)
        keys = [sample.id for name in repeated for sample in named[name]]
        originals = counted(search.originals(connection, campaign, keys))
    validation = site.model(campaign.copper_model).validation
    accuracy = _accuracy(campaign, assayed, {*map(_bare, validation.ids + validation.groups)})
    charts = _charts(campaign, standards + blanks)
    warnings = _accuracy_warnings(accuracy.points[-RECENT:]) if accuracy else []
    warnings += [
        f"The check {chart.name!r} last read {chart.points[-1].copper_pct:.2f}%, "
        f"outside its limits of {chart.low_pct:.2f} to {chart.high_pct:.2f}%. Clean the probe, "
        "take a new reference and scan it again."
        for chart in charts
        if not chart.in_control
    ]
    if standards and standards[-1].result.status == "out_of_domain":
        warnings.append(
            f"The model no longer recognises standard {standards[-1].sample_id}. "
            "Check the probe and the panel, and scan it again."
        )
    precision = _precision(originals, duplicates)
    return Quality(campaign.copper_model, accuracy, charts, precision, warnings)


def _bare(sample_id: str) -> str:
    """An export marks simulated ids, so a model trained on one knows them with the mark."""
    return sample_id.removeprefix(SIMULATED_PREFIX)


def _point(each: Measurement) -> Point | None:
    grade = each.result
    if not isinstance(grade, Grade):
        return None
    if grade.copper_pct is None or grade.low_pct is None or grade.high_pct is None:
        return None
    numbers = (grade.copper_pct, grade.low_pct, grade.high_pct)
    return Point(
        each.id, each.sample_id, each.created_at, *numbers, grade.model_decision, lab_grade(each)
    )


def _accuracy(campaign: Campaign, assayed: list[Measurement], trained: set[str]) -> Accuracy | None:
    newest = {
        each.sample_id: point
        for each in assayed
        if each.purpose in ROCK_TO_SORT
        and trained.isdisjoint((_bare(each.sample_id), _bare(each.qc_of or each.sample_id)))
        and (point := _point(each))
        and point.lab_copper_pct is not None
    }
    if not newest:
        return None
    points = sorted(newest.values(), key=lambda point: point.measurement)
    errors, cutoff = [_error(point) for point in points], campaign.settings.cutoff_pct or 0
    calls = [(point.decision, (point.lab_copper_pct or 0) >= cutoff) for point in points]
    return Accuracy(
        points,
        fmean(errors),
        sqrt(fmean(error**2 for error in errors)),
        fmean(map(_covers, points)),
        calls.count(("waste", True)),
        calls.count(("ore", False)),
    )


def _error(point: Point) -> float:
    return (point.lab_copper_pct or 0) - point.copper_pct


def _covers(point: Point) -> bool:
    return point.low_pct <= (point.lab_copper_pct or 0) <= point.high_pct


def _model_sd(points: list[Point]) -> float:
    """The error that the model itself claims at these points."""
    return median(point.high_pct - point.copper_pct for point in points) / _INTERVAL_SDS


def _accuracy_warnings(recent: list[Point]) -> list[str]:
    count, warnings = len(recent), []
    if count < BASELINE:
        return []
    errors = [_error(point) for point in recent]
    bias = fmean(errors)
    if abs(bias) > 3 * max(stdev(errors), _model_sd(recent)) / sqrt(count):
        warnings.append(
            f"Grades have drifted: the laboratory found {abs(bias):.2f}% Cu "
            f"{'more' if bias > 0 else 'less'} in the last {count} assays. Calibrate again."
        )
    covered = sum(map(_covers, recent))
    chance = sum(comb(count, k) * 0.9**k * 0.1 ** (count - k) for k in range(covered + 1))
    if chance < 0.005:
        warnings.append(
            f"Only {covered} of the last {count} assays fell inside their 90% interval. "
            "Calibrate again."
        )
    return warnings


def _charts(campaign: Campaign, checks: list[Measurement]) -> list[ControlChart]:
    series = defaultdict(list)
    for each in checks:
        if point := _point(each):
            unnamed = "blank" if each.purpose == "blank" else each.sample_id
            series[each.purpose, each.qc_of or unnamed].append(point)
    charts = []
    for (purpose, name), points in series.items():
        certified = campaign.settings.standards.get(name, 0.0 if purpose == "blank" else None)
        first = [point.copper_pct for point in points[:BASELINE]]
        centre, sd = (median(first) if certified is None else certified), _model_sd(points)
        if certified is None and len(points) > BASELINE:
            # Five points can agree by luck, so they may narrow the limits only so far.
            sd = max(stdev(first), sd / 2)
        low, high = max(centre - 3 * sd, 0), centre + 3 * sd
        in_control = low <= points[-1].copper_pct <= high
        charts.append(ControlChart(name, purpose, certified, points, centre, low, high, in_control))
    return charts


def _precision(originals: list[Measurement], duplicates: list[Measurement]) -> Precision | None:
    first = {
        each.sample_id: point
        for each in sorted(originals, key=lambda each: each.id)
        if (point := _point(each))
    }
    pairs = [
        (original, point)
        for each in duplicates
        if (original := first.get(each.qc_of or each.sample_id)) and (point := _point(each))
    ]
    if not pairs:
        return None
    sd = sqrt(fmean((a.copper_pct - b.copper_pct) ** 2 / 2 for a, b in pairs))
    mean = fmean(point.copper_pct for pair in pairs for point in pair)
    return Precision(pairs, sd, sd / mean if mean else None)
