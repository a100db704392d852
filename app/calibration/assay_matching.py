"""Finding the sample that a line of a laboratory's sheet is about."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from app.domain.sample import SampleRecord
from app.domain.spelling import fold
from app.store import samples as sample_store
from app.store.database import Connection
from drivers.formats.assays.results import AssayedSample

DEPTH_SLACK_M = 0.006
"""Depths that were in feet are often rounded to the centimetre."""


def _plain(sample_id: str) -> str:
    return "".join(fold(sample_id).split())


def _without_zeros(sample_id: str) -> str:
    """Only an id of digits alone, which a spreadsheet turns into a number. A-01 is not A-1."""
    plain = _plain(sample_id)
    return (plain.lstrip("0") or "0") if plain.isdecimal() else plain


_SPELLINGS: tuple[Callable[[str], str], ...] = (str.strip, _plain, _without_zeros)


class SampleIndex:
    def __init__(self, samples: Sequence[SampleRecord]) -> None:
        self._by_spelling: list[dict[str, list[SampleRecord]]] = [
            defaultdict(list) for _ in _SPELLINGS
        ]
        for spell, index in zip(_SPELLINGS, self._by_spelling, strict=True):
            for sample in samples:
                index[spell(sample.name)].append(sample)
        self._by_hole: dict[str, list[SampleRecord]] = defaultdict(list)
        for sample in sorted(samples, key=_top):
            if sample.hole and sample.from_m is not None and sample.to_m is not None:
                self._by_hole[_plain(sample.hole)].append(sample)

    def named(self, lab_id: str) -> list[SampleRecord]:
        """By the closest spelling that finds any."""
        pairs = zip(_SPELLINGS, self._by_spelling, strict=True)
        return next(filter(None, (index.get(spell(lab_id)) for spell, index in pairs)), [])

    def meant_by(self, line: AssayedSample) -> list[SampleRecord]:
        """By its id, among whose samples the hole and depths may choose; or else by those."""
        if line.lab_id is None:
            there = self._at(line)
            # A field duplicate shares its original's depths.
            return [sample for sample in there if sample.purpose == "sample"] or there
        found = self.named(line.lab_id)
        if len(found) > 1:
            return [sample for sample in self._at(line) if sample in found] or found
        return found

    def _at(self, line: AssayedSample) -> list[SampleRecord]:
        if line.hole is None or line.from_m is None or line.to_m is None:
            return []
        down = self._by_hole.get(_plain(line.hole), [])
        first = bisect_left(down, line.from_m - DEPTH_SLACK_M, key=_top)
        near = down[first : bisect_right(down, line.from_m + DEPTH_SLACK_M, key=_top)]
        return [each for each in near if abs((each.to_m or 0) - line.to_m) <= DEPTH_SLACK_M]


def knows_id(connection: Connection, campaign_id: str) -> Callable[[str], bool]:
    """Tells whether an id finds any sample, in any spelling."""
    known = {_without_zeros(name) for _, name, _ in sample_store.labels(connection, campaign_id)}
    return lambda lab_id: _without_zeros(lab_id) in known


def index_for(
    connection: Connection, campaign_id: str, lines: Sequence[AssayedSample]
) -> SampleIndex:
    """Of those samples alone that the lines could mean, which in a large campaign are few."""
    ids = {_without_zeros(line.lab_id) for line in lines if line.lab_id is not None}
    holes = {_plain(line.hole) for line in lines if line.lab_id is None and line.hole}
    keys = [
        key
        for key, name, hole in sample_store.labels(connection, campaign_id)
        if _without_zeros(name) in ids or (holes and hole and _plain(hole) in holes)
    ]
    return SampleIndex(sample_store.by_keys(connection, sorted(keys)))


def label_of(line: AssayedSample) -> str:
    """What the sheet calls it."""
    if line.lab_id is not None:
        return line.lab_id
    depths = ("?" if depth is None else f"{depth:g}" for depth in (line.from_m, line.to_m))
    return f"{line.hole or '?'} {'-'.join(depths)} m"


def why_none(line: AssayedSample) -> str:
    if line.lab_id is None:
        return "No sample has this hole and these depths."
    return "No scanned or registered sample has this id."


def why_several(found: Sequence[SampleRecord]) -> str:
    if len(names := sorted({sample.name for sample in found})) == 1:
        return "Samples with different holes, depths or purposes share this id. Correct one."
    return f"It could be {' or '.join(names[:5])}."


def _top(sample: SampleRecord) -> float:
    return sample.from_m or 0
