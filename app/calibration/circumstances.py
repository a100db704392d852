"""Which of a sample's scans is its original, and which are rescans under other circumstances."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.domain.spelling import fold
from app.store.calibration_rows import Measured
from models.conditions.gauges import REASONS
from models.conditions.rescans import MIN_RESCANS
from models.leaving_out import MIN_SAMPLES_OF_A_SOURCE

CHANGES = frozenset({"wet", *REASONS.values()})
"""The reasons for a refusal that show a changed condition, though nobody marked the scan."""
_TELLING_SHARE = 0.3


class Circumstance(NamedTuple):
    instrument: str | None
    recipe_id: str | None
    condition: str | None

    def words(self, usual: "Circumstance") -> str:
        """How it differs from the usual one."""
        parts = [self.condition]
        if self.instrument != usual.instrument:
            parts.append(f"on {self.instrument or 'an unnamed instrument'}")
        elif self.recipe_id != usual.recipe_id:
            parts.append("under other processing settings")
        return " ".join(filter(None, parts)) or "as usual"

    def contradicts(self, usual: "Circumstance") -> bool:
        """Naming no instrument or recipe contradicts none."""
        pairs = zip(self[:2], usual[:2], strict=True)
        return self.condition != usual.condition or any(a and b and a != b for a, b in pairs)


@dataclass(frozen=True)
class SortedScans:
    usual: Circumstance
    of: dict[str, Circumstance]
    """By measurement id."""
    originals: list[Measured]
    """One a sample."""
    later: list[Measured]
    """Scanned again, with nothing on record to tell them from their originals."""
    rescans: dict[Circumstance, list[Measured]]
    strays: list[Measured]
    """Of samples that were scanned only under a circumstance too rare to learn."""


def circumstance(scan: Measured, seen: str | None = None) -> Circumstance:
    """A user's mark counts before the condition that a model has seen."""
    condition = fold(scan.condition) if scan.condition else seen
    return Circumstance(scan.instrument, scan.recipe_id, condition)


def conditions_seen(scans: Sequence[Measured], reasons: Mapping[str, str]) -> dict[str, str]:
    """The conditions of unmarked scans, as their refusals show them, by measurement id.

    One change gets several reasons from sample to sample, and none in some. So the scans of one
    instrument's day are given one condition, and where it shows in a good share of those that were
    made again, the rest of those are taken to have it too.
    """
    firsts = {group[0].id for group in _by_sample(scans)}
    days = defaultdict(list)
    for scan in scans:
        if not scan.condition:
            days[scan.instrument, scan.created_at[:10]].append(scan.id)
    seen: dict[str, str] = {}
    for ids in days.values():
        changed = {id_ for id_ in ids if reasons.get(id_) in CHANGES}
        is_wet = sum(reasons[id_] == "wet" for id_ in changed) >= _TELLING_SHARE * len(changed)
        again = set(ids) - firsts
        if len(changed & again) >= max(MIN_RESCANS, _TELLING_SHARE * len(again)):
            changed |= again
        seen |= dict.fromkeys(changed, "wet" if is_wet else "after an instrument change")
    return seen


def sort_scans(scans: Sequence[Measured], reasons: Mapping[str, str]) -> SortedScans:
    """`scans` are oldest first, and `reasons` are why models refused some, by measurement id.

    A sample's original is its first scan under the commonest circumstance that it has, so a bag
    that was scanned wet and then dried has the dry scan as its original.
    """
    seen = conditions_seen(scans, reasons)
    own = {scan.id: circumstance(scan, seen.get(scan.id)) for scan in scans}
    counts = Counter(each for each, _ in dict.fromkeys((own[s.id], s.sample_key) for s in scans))
    ranked = sorted(counts, key=lambda each: (each.condition is not None, -counts[each]))
    rank = {each: number for number, each in enumerate(ranked)}
    by_sample = _by_sample(scans)
    firsts = [min(group, key=lambda scan: rank[own[scan.id]]) for group in by_sample]
    # A refusal of a sample's only scan may come from its rock, so only what is on record counts.
    told = Counter(map(circumstance, firsts))
    usual = max(told, key=told.__getitem__, default=Circumstance(None, None, None))
    found = SortedScans(usual, own, [], [], defaultdict(list), [])
    for first, group in zip(firsts, by_sample, strict=True):
        its = circumstance(first)
        if told[its] < MIN_SAMPLES_OF_A_SOURCE and its.contradicts(usual):
            found.strays.extend(group)
            continue
        found.originals.append(first)
        for scan in group:
            if own[scan.id] != own[first.id]:
                found.rescans[own[scan.id]].append(scan)
            elif scan is not first:
                found.later.append(scan)
    return found


def sample_ids(scans: Iterable[Measured]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(scan.sample_id for scan in scans))


def _by_sample(scans: Iterable[Measured]) -> list[list[Measured]]:
    groups = defaultdict(list)
    for scan in scans:
        groups[scan.sample_key].append(scan)
    return list(groups.values())
