"""Down-hole logs: one hole with every strip, or several side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Annotated, Self

from pydantic import Field, model_validator

from app.domain.campaign import Campaign
from app.domain.hole import DEEPEST_M, Hole
from app.domain.interval import Interval
from app.domain.values import Name, Value
from app.errors import TooLargeError
from app.geology import intervals
from app.reporting import log_strips, strips
from app.reporting.chart import Axis, Bar, round_ticks
from app.reporting.drawing import Fill
from app.reporting.interval_words import address, caption, described
from app.reporting.log_strips import SCALARS, Scalar
from app.runs import in_runs
from app.site import Site
from app.store import campaigns, holes

MOST_HOLES, MOST_SHEETS = 12, 100
HOLES_A_SHEET = 3
_WIDTH_PX, _HEIGHT_PX = 930, 1160
"""With the headings and the legend, this fills an upright A4 or Letter page."""
_CLEAR = Fill(None)

Depth = Annotated[float, Field(ge=-DEEPEST_M, le=DEEPEST_M)]


class LogRequest(Value):
    hole: list[Name] = Field(min_length=1, max_length=MOST_HOLES, description="Once for each hole")
    from_m: Depth | None = Field(None, description="By default, where the data begin")
    to_m: Depth | None = None
    top_pct: float | None = Field(None, ge=0.001, le=100, description="The end of the grade axis")
    scalar: Scalar = Field("w2200_nm", description="The one shown where there are several holes")

    @model_validator(mode="after")
    def _runs_down(self) -> Self:
        if self.from_m is not None and self.to_m is not None and self.from_m >= self.to_m:
            raise ValueError("The From depth must be less than the To depth")
        return self


@dataclass(frozen=True)
class HoleLog:
    hole: str
    collar: Hole | None
    intervals: list[Interval]


def compile_logs(site: Site, campaign_name: str, asked: LogRequest) -> list[HoleLog]:
    """In the order asked."""
    with site.database.snapshot() as connection:
        campaign = campaigns.get(connection, campaign_name)
        names = intervals.spelt(connection, campaign, asked.hole)
        found = {name: own for name, _, own in intervals.by_hole(connection, campaign, names)}
        collars = holes.collared(connection, campaign.id, names)
    top_m = -math.inf if asked.from_m is None else asked.from_m
    bottom_m = math.inf if asked.to_m is None else asked.to_m
    return [HoleLog(n, collars.get(n), _between(found.get(n, []), top_m, bottom_m)) for n in names]


def sheets(
    campaign: Campaign,
    logs: Sequence[HoleLog],
    asked: LogRequest,
    sheet_m: float | None = None,
    holes_a_sheet: int = MOST_HOLES,
) -> list[str]:
    """SVG drawings that share their scales. By default one holds every hole and depth."""
    every = [each for log in logs for each in log.intervals]
    top_m, bottom_m = _depths(every, asked)
    step_m = sheet_m or bottom_m - top_m
    if (count := math.ceil(round((bottom_m - top_m) / step_m, 6))) > MOST_SHEETS:
        raise TooLargeError(f"That is over {MOST_SHEETS} sheets. Put more metres on each.")
    cutoff_pct, is_scanned = campaign.settings.cutoff_pct, any(each.minerals for each in every)
    names = (list(SCALARS) if len(logs) == 1 else [asked.scalar]) * is_scanned
    layout = _Layout(
        campaign,
        asked.top_pct or _top_pct(every, cutoff_pct),
        {name: log_strips.scalar_axis(every, name) for name in names},
        _WIDTH_PX // min(len(logs), HOLES_A_SHEET),
    )
    return [
        layout.sheet(some, top_m + step_m * number, top_m + step_m * (number + 1))
        for some in in_runs(logs, holes_a_sheet)
        for number in range(count)
    ]


@dataclass(frozen=True)
class _Layout:
    campaign: Campaign
    top_pct: float
    scalars: dict[Scalar, Axis]
    width_px: int

    @property
    def _has_oxides(self) -> bool:
        return self.width_px > _WIDTH_PX // HOLES_A_SHEET

    def sheet(self, logs: Sequence[HoleLog], top_m: float, bottom_m: float) -> str:
        own = [_between(log.intervals, top_m, bottom_m) for log in logs]
        shown = [each for some in own for each in some]
        simulated = self.campaign.simulated or any(each.simulated for each in shown)
        headings = ["Down-hole log", caption(self.campaign, simulated)]
        if self.scalars:
            headings.append("Mineral shares are of the spectral signal. Sulphides can't be seen.")
        depth = Axis(top_m, bottom_m, "Depth (m)", round_ticks(top_m, bottom_m, 24), reversed=True)
        columns = [self._column(log, some) for log, some in zip(logs, own, strict=True)]
        legend = log_strips.legend(
            shown, self.top_pct, self.campaign.settings.cutoff_pct, self._has_oxides
        )
        return strips.svg(headings, depth, columns, _HEIGHT_PX, legend)

    def _column(self, log: HoleLog, own: Sequence[Interval]) -> strips.Column:
        beside, is_alone = [log_strips.decision(own, 38)], self.width_px == _WIDTH_PX
        if self.scalars:
            beside.append(log_strips.minerals(own, 124 if is_alone else 96))
            beside += [log_strips.iron_oxide(own, 32)] * self._has_oxides
            beside += [log_strips.scalar(own, *each, 62) for each in self.scalars.items()]
        rest_px = self.width_px - sum(each.width_px for each in beside)
        grade = log_strips.grade(own, self.top_pct, self.campaign.settings.cutoff_pct, rest_px)
        covers = [Bar((0, 1), e.depths_m, described(e), link=address(e), fill=_CLEAR) for e in own]
        heading = log.hole[:36] + (_collar_words(log.collar) if is_alone else "")
        return strips.Column(heading, [grade, *beside], covers)


def _between(own: Sequence[Interval], top_m: float, bottom_m: float) -> list[Interval]:
    return [
        e for e in own if e.depths_m[0] < bottom_m and (e.depths_m[1] > top_m or e.from_m == top_m)
    ]


def _depths(every: Sequence[Interval], asked: LogRequest) -> tuple[float, float]:
    """Long unsampled stretches at either end are left off."""
    lengths_m = [bottom - top for top, bottom in (each.depths_m for each in every)]
    long_m = 10 * median(lengths_m or [0])
    pairs = zip(every, lengths_m, strict=True)
    spans = [e.depths_m for e, m in pairs if m <= long_m or e.source or e.measurement] or [(0, 10)]
    top_m = math.floor(min(top for top, _ in spans)) if asked.from_m is None else asked.from_m
    bottom_m = max(bottom for _, bottom in spans) if asked.to_m is None else asked.to_m
    top_m = min(max(top_m, -DEEPEST_M), DEEPEST_M)
    return top_m, max(min(bottom_m, DEEPEST_M), top_m + 0.1)


def _top_pct(every: Sequence[Interval], cutoff_pct: float | None) -> float:
    """One nugget must not flatten the rest, so the richest hundredth may run off the axis."""
    grades = sorted(max(e.high_pct or 0, e.copper_pct or 0) for e in every if e.source) or [0]
    return max(1.05 * grades[-1 - len(grades) // 100], 1.25 * (cutoff_pct or 0)) or 1


def _collar_words(hole: Hole | None) -> str:
    if not hole:
        return " · no collar"
    place = f"E {hole.x:.1f}, N {hole.y:.1f}, elevation {hole.z:.1f} m"
    if not hole.surveys:
        return f" · {place} · no survey, taken as vertical"
    _, azimuth, dip = hole.surveys[0]
    way = f"{abs(dip):g}° {'down' if dip >= 0 else 'up'} towards {azimuth:03.0f}°"
    return f" · {place} · starts {'vertical' if dip == 90 else way}"
