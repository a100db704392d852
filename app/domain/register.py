"""What a list of samples says, and what is wrong with it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from app.domain.sample import SampleRecord
from app.domain.spelling import fold

FindingKind = Literal[
    "unreadable", "negative_depth", "repeated_id", "conflict", "gap", "overlap", "check"
]
_TOUCHING_M = 0.005


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    line: int
    sample_id: str | None
    message: str
    left_out: bool
    """Whether the row was not used."""


@dataclass(frozen=True)
class SampleChange:
    """Of a sample that has been scanned. None in `before` is a blank that is filled in."""

    sample_id: str
    before: dict[str, Any]
    after: dict[str, Any]


def interval_name(hole: str, from_m: float, to_m: float) -> str:
    return f"{hole}_{from_m:.10g}-{to_m:.10g}"


def gaps_and_overlaps(
    samples: Iterable[SampleRecord], listed: Container[str]
) -> Iterator[tuple[Literal["gap", "overlap"], SampleRecord, str]]:
    """Each with the sample beside it whose key is `listed`. Quality checks fill no interval."""
    holes = defaultdict(list)
    for each in samples:
        if each.purpose == "sample" and each.hole and None not in (each.from_m, each.to_m):
            holes[fold(each.hole)].append((each.from_m or 0.0, each.to_m or 0.0, each.id, each))
    for intervals in holes.values():
        (_, reached_m, _, above), *deeper = sorted(intervals)
        for from_m, to_m, _, below in deeper:
            own = below if below.id in listed else above
            if own.id in listed and abs(from_m - reached_m) > _TOUCHING_M:
                both = f"{above.name} and {below.name}"
                if from_m > reached_m:
                    span = f"{reached_m:.10g} to {from_m:.10g} m"
                    yield "gap", own, f"{own.hole} has no sample from {span}, between {both}."
                else:
                    span = f"{from_m:.10g} to {min(to_m, reached_m):.10g} m"
                    yield "overlap", own, f"{both} both cover {span} of {own.hole}."
            if to_m >= reached_m:
                reached_m, above = to_m, below
