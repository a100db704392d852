"""A plan of the samples in a bench, or in any range of elevation."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from app.domain.campaign import Campaign
from app.domain.interval import Interval
from app.domain.values import Name, Value
from app.errors import TooLargeError
from app.reporting.chart import Axis, Chart, Item, Label, Mark, svg
from app.reporting.drawing import GREY, INK, Fill, Key, Symbol
from app.reporting.hole_tables import Elevation, Length
from app.reporting.interval_words import (
    DECISION_COLOURS,
    DECISION_WORDS,
    address,
    caption,
    described,
)
from app.site import Site
from app.store import campaigns, holes, intervals

MOST_SAMPLES = 20_000
_WIDTH_PX, _HEIGHT_PX, _FRAME_PX = 1000, 800, (890, 680)
_SPOT_PX, _MOST_LABELS = 11, 60
_UNGRADED = (Symbol("cross", GREY), "No grade")
_UNSCANNED = (Symbol("plus", GREY), "Not scanned")
_UNDECIDED = (Symbol("dot", INK), "No decision")
_BY_DECISION = {
    word: (Symbol(shape, DECISION_COLOURS[word]), DECISION_WORDS[word])  # type: ignore[arg-type]
    for word, shape in (("ore", "up"), ("waste", "down"), ("send_to_lab", "diamond"))
}
_RISING = (
    Symbol("dot", "#5b6f82", radius=2.5),
    Symbol("down", "#0b5394"),
    Symbol("square", "#b85c00"),
    Symbol("up", "#a51d1d"),
)
_RING = Symbol("dot", GREY, hollow=True, radius=8.5)

Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
Class = tuple[Symbol, str]


class PlanRequest(Value):
    floor_m: Elevation | None = Field(None, description="By default, a lately scanned sample's")
    height_m: Length = Field(10, description="From the floor up")
    by: Literal["decision", "grade"] = "decision"
    hole: Name | None = Field(None, description="Part of the holes' names, such as a blast's")
    west: Coordinate | None = None
    east: Coordinate | None = None
    south: Coordinate | None = None
    north: Coordinate | None = None


@dataclass(frozen=True)
class Plan:
    floor_m: float
    height_m: float
    crs: str | None
    samples: list[Interval]
    """Those whose middle lies in the range, without their minerals."""


def compile_plan(site: Site, campaign_name: str, asked: PlanRequest) -> Plan:
    height_m = asked.height_m
    with site.database.snapshot() as connection:
        campaign = campaigns.get(connection, campaign_name)
        if (floor_m := asked.floor_m) is None:
            floor_m = (intervals.an_elevation(connection, campaign) or 0) // height_m * height_m
        across = (asked.west, asked.east), (asked.south, asked.north)
        box = intervals.Box(*across, (floor_m, floor_m + height_m))
        found = intervals.within(connection, campaign, box, asked.hole, MOST_SAMPLES)
        crs = holes.crs_of(connection, campaign.id)
    if found is None:
        raise TooLargeError(
            f"A plan shows at most {MOST_SAMPLES:,} samples. Choose a thinner range, some of "
            "the holes, or a smaller area."
        )
    found.sort(key=lambda each: (each.hole or "", each.from_m or 0))
    return Plan(floor_m, height_m, crs, found)


def plan_svg(campaign: Campaign, plan: Plan, by: str) -> str:
    """Where samples would hide each other, the one nearest to the middle elevation is drawn."""
    classes, class_of = _by_decision() if by == "decision" else _by_grade(campaign, plan.samples)
    x = _axis([each.x or 0 for each in plan.samples], "Easting (m)")
    y = _axis([each.y or 0 for each in plan.samples], "Northing (m)")
    spot_m = _SPOT_PX * max((x.high - x.low) / _FRAME_PX[0], (y.high - y.low) / _FRAME_PX[1])
    spots, middle_m = defaultdict(list), plan.floor_m + plan.height_m / 2
    for each in plan.samples:
        spots[(each.x or 0) // spot_m, (each.y or 0) // spot_m].append(each)
    hollow = {symbol: replace(symbol, hollow=True) for symbol, _ in classes}
    rings: list[Item] = []
    marks: list[Item] = []
    used: set[Class] = set()
    for own in spots.values():
        shown = min(own, key=lambda each: abs((each.z or 0) - middle_m))
        at, kind = (shown.x or 0, shown.y or 0), class_of(shown)
        if any(class_of(each) is not kind for each in own):
            rings.append(Mark(*at, symbol=_RING))
        words = described(shown) + f" (and {len(own) - 1} more here)" * (len(own) > 1)
        symbol = hollow[kind[0]] if shown.source == "model" else kind[0]
        marks.append(Mark(*at, words, link=address(shown), symbol=symbol))
        used.add(kind)
    legend: list[Key] = [each for each in classes if each in used]
    legend += [
        (Fill(INK), "Solid: by assay"),
        (Fill(None, outline=INK), "Hollow: predicted"),
    ]
    legend += [(_RING, "Other samples at this spot differ")] * bool(rings)
    simulated = campaign.simulated or any(each.simulated for each in plan.samples)
    title = f"Plan by {by}, from {plan.floor_m:g} to {plan.floor_m + plan.height_m:g} m elevation"
    below = f"{caption(campaign, simulated)} · {plan.crs or 'local grid'}, north is up"
    items = [*rings, *marks, *_labels(plan.samples)]
    return svg(Chart(title, x, y, items, _WIDTH_PX, _HEIGHT_PX, (title, below), legend, True))


def _axis(values: Sequence[float], label: str) -> Axis:
    low, high = min(values, default=0), max(values, default=0)
    margin = max(0.06 * (high - low), 5)
    return Axis(low - margin, high + margin, label)


def _labels(samples: Sequence[Interval]) -> list[Label]:
    """A label runs up and to the right, so at a hole's most northerly sample it hides no other."""
    if len({each.hole for each in samples} - {None}) > _MOST_LABELS:
        return []
    ends = {each.hole: each for each in sorted(samples, key=lambda each: each.y or 0) if each.hole}
    return [Label(each.x or 0, each.y or 0, name[:24]) for name, each in ends.items()]


def _lacking(interval: Interval) -> Class:
    if interval.source:
        return _UNDECIDED
    return _UNGRADED if interval.measurement else _UNSCANNED


def _by_decision() -> tuple[list[Class], Callable[[Interval], Class]]:
    classes = [*_BY_DECISION.values(), _UNDECIDED, _UNGRADED, _UNSCANNED]
    return classes, lambda each: _BY_DECISION[each.decision] if each.decision else _lacking(each)


def _by_grade(
    campaign: Campaign, samples: Sequence[Interval]
) -> tuple[list[Class], Callable[[Interval], Class]]:
    """Classes part at half, once and twice the cut-off or, with none, the median grade."""
    grades = sorted(each.copper_pct for each in samples if each.copper_pct) or [1]
    usual = campaign.settings.cutoff_pct or float(f"{max(grades[len(grades) // 2], 1e-4):.1g}")
    edges = [usual / 2, usual, 2 * usual]
    between = [f"{low:g} to {high:g}% Cu" for low, high in pairwise(edges)]
    words = [f"Under {edges[0]:g}% Cu", *between, f"{edges[-1]:g}% Cu or more"]
    classes = list(zip(_RISING, words, strict=True))

    def class_of(each: Interval) -> Class:
        if each.copper_pct is None:
            return _lacking(each)
        place = bisect_left if each.lab_qualifier == "<" else bisect_right
        return classes[place(edges, each.copper_pct)]

    return [*classes, _UNDECIDED, _UNGRADED, _UNSCANNED], class_of
