"""Grades over even lengths or benches, weighted by the length that has a grade."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from app.domain.hole import Hole
from app.domain.interval import Interval

TOUCH_M = 1e-6
"""Depths that were feet differ by rounding. What is thinner than this is no length."""


class Piece(NamedTuple):
    from_m: float
    to_m: float
    interval: Interval


@dataclass(frozen=True)
class Composite:
    from_m: float
    to_m: float
    copper_pct: float | None
    coverage: float
    """The share of its length that has a grade. The shares below are of that part."""
    source: str | None
    """`assay`, `model` or `mixed`."""
    assay_share: float | None
    below_limit_share: float | None
    above_limit_share: float | None
    held_share: float | None
    """Predictions that are in doubt after a failed check or drift."""
    samples: int
    simulated: bool


def pieces(intervals: Sequence[Interval]) -> list[Piece]:
    """One hole's graded lengths, each counted once.

    Where intervals overlap an assay comes before a prediction, then the shorter, then the newer.
    """
    graded = sorted((each for each in intervals if each.source), key=_precedence)
    waiting = sorted(((*e.depths_m, rank) for rank, e in enumerate(graded)), reverse=True)
    open_: list[tuple[int, float]] = []
    found = []
    for top, bottom in pairwise(sorted({depth for each in graded for depth in each.depths_m})):
        while waiting and waiting[-1][0] <= top:
            _, to_m, rank = waiting.pop()
            heapq.heappush(open_, (-rank, to_m))
        while open_ and open_[0][1] <= top:
            heapq.heappop(open_)
        if open_:
            found.append(Piece(top, bottom, graded[-open_[0][0]]))
    return found


def composites(intervals: Sequence[Interval], cuts_m: Sequence[float]) -> Iterator[Composite]:
    """One between each two of the rising depths."""
    rest = pieces(intervals)[::-1]
    for top, bottom in pairwise(cuts_m):
        parts = []
        while rest and rest[-1].from_m < bottom:
            piece = rest[-1]
            if (length_m := min(piece.to_m, bottom) - max(piece.from_m, top)) > TOUCH_M:
                parts.append((length_m, piece.interval))
            if piece.to_m > bottom:
                break
            rest.pop()
        yield _composite(top, bottom, parts)


def even_cuts(top_m: float, bottom_m: float, length_m: float) -> list[float]:
    """Equal lengths from the collar that reach the bottom, and the top if that is above it."""
    first = min(math.floor((top_m + TOUCH_M) / length_m), 0)
    last = math.ceil((bottom_m - TOUCH_M) / length_m)
    return [round(count * length_m, 9) for count in range(first, last + 1)]


def bench_cuts(hole: Hole, bottom_m: float, height_m: float, floor_m: float) -> list[float]:
    """The collar, each depth at which the hole passes a bench's floor, and the bottom."""
    knots_m = hole.knots_m()
    depths_m = np.append(knots_m[knots_m < bottom_m], bottom_m)
    levels = (hole.at(depths_m)[:, 2] - floor_m) / height_m
    cuts = [0.0]
    for (top, bottom), (start, end) in zip(
        pairwise(depths_m.tolist()), pairwise(levels.tolist()), strict=True
    ):
        if abs(end - start) * height_m < TOUCH_M:
            continue
        floors = range(math.ceil(min(start, end)), math.floor(max(start, end)) + 1)
        for depth in sorted(top + (bottom - top) * (n - start) / (end - start) for n in floors):
            if cuts[-1] + TOUCH_M < depth < bottom_m - TOUCH_M:
                cuts.append(round(depth, 6))
    return [*cuts, bottom_m] if bottom_m > TOUCH_M else []


def overlapping(intervals: Sequence[Interval]) -> set[str]:
    """The keys of those that share some length with another. They are in order of their tops."""
    found: set[str] = set()
    reach_m, deepest = -math.inf, ""
    for each in intervals:
        top, bottom = each.depths_m
        if min(reach_m, bottom) - top > TOUCH_M:
            found |= {deepest, each.sample_key}
        if bottom > reach_m:
            reach_m, deepest = bottom, each.sample_key
    return found


def _precedence(interval: Interval) -> tuple[bool, float, str]:
    top, bottom = interval.depths_m
    return interval.source == "assay", round(top - bottom, 6), interval.sample_key


def _composite(top: float, bottom: float, parts: list[tuple[float, Interval]]) -> Composite:
    if not parts:
        return Composite(top, bottom, None, 0.0, None, None, None, None, None, 0, False)
    graded_m = metal = assayed_m = below_m = above_m = held_m = 0.0
    for length_m, each in parts:
        is_below = each.lab_qualifier == "<"
        graded_m += length_m
        metal += length_m * (each.copper_pct or 0) * (0.5 if is_below else 1)
        assayed_m += length_m * (each.source == "assay")
        below_m += length_m * is_below
        above_m += length_m * (each.lab_qualifier == ">")
        held_m += length_m * bool(each.hold)
    sources = {str(each.source) for _, each in parts}
    return Composite(
        from_m=top,
        to_m=bottom,
        copper_pct=float(f"{metal / graded_m:.12g}"),
        coverage=round(graded_m / (bottom - top), 9),
        source=sources.pop() if len(sources) == 1 else "mixed",
        assay_share=round(assayed_m / graded_m, 9),
        below_limit_share=round(below_m / graded_m, 9),
        above_limit_share=round(above_m / graded_m, 9),
        held_share=round(held_m / graded_m, 9),
        samples=len({each.sample_key for _, each in parts}),
        simulated=any(each.simulated for _, each in parts),
    )
