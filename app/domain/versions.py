"""Making one row of two versions of it. Which version is named first makes no difference."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any, NamedTuple

from app.domain.spelling import fold

Values = dict[str, Any]
BY_MERGE = "merge-"
"""Begins the id of an edit that a merge made, and no person."""


class Edit(NamedTuple):
    """One changed value. It sorts after all that its database knew of when it was made."""

    at_ms: float
    id: str
    field: str
    was: Any
    became: Any


@dataclass(frozen=True)
class Version:
    values: Values
    edits: Sequence[Edit] = ()

    @property
    def last_edit(self) -> Edit | None:
        return max(self.edits, key=lambda edit: edit[:2], default=None)

    def part(self, fields: Collection[str]) -> "Version":
        edits = [edit for edit in self.edits if edit.field in fields]
        return Version({name: self.values.get(name) for name in fields}, edits)


class Dispute(NamedTuple):
    """Values that differ, of which the one that stands was chosen without sight of the other."""

    kept: Version
    other: Version


def reconcile(
    one: Version, other: Version, together: Iterable[Sequence[str]], quiet: Collection[str] | None
) -> tuple[Values, list[Dispute]]:
    """For each field the later change stands; failing any, a value before a blank.

    Fields that are `together` come from one side. Those that are `quiet` raise no dispute, and
    nor does any if that is None.
    """
    values, disputes = other.values | one.values, []
    group_of = {name: tuple(group) for group in together for name in group}
    differing = [name for name in values if one.values.get(name) != other.values.get(name)]
    for group in sorted({group_of.get(name, (name,)) for name in differing}):
        loser, winner = sorted((one.part(group), other.part(group)), key=_standing)
        values |= winner.values
        loud = [name for name in group if name in differing and name not in (quiet or ())]
        if quiet is not None and loud and not had_seen(winner, loser, loud):
            disputes.append(Dispute(winner, loser))
    return values, disputes


def _standing(version: Version) -> tuple[Any, ...]:
    last, values = version.last_edit, list(version.values.values())
    return last[:2] if last else (), sum(each is not None for each in values), _order(values)


def _order(value: Any) -> tuple[Any, ...]:
    """Makes any two values comparable, with a blank first."""
    if isinstance(value, Mapping):
        return 4, [(name, _order(each)) for name, each in value.items()]
    if isinstance(value, list):
        return 3, [*map(_order, value)]
    return (0,) if value is None else (2 if isinstance(value, str) else 1, value)


def had_seen(winner: Version, loser: Version, fields: Iterable[str] = ()) -> bool:
    """Whether the winner knew the loser's values, of these fields or of all."""
    if last := loser.last_edit:
        if last.id in {edit.id for edit in winner.edits}:
            return True
        if not last.id.startswith(BY_MERGE):  # Both may have made the very same change.
            shared = {edit.id for edit in loser.edits}
            return any(edit[2:] == last[2:] for edit in winner.edits if edit.id not in shared)
    return all(
        loser.values[name] in (None, winner.values[name])
        or any(e.field == name and _same(e.was, loser.values[name]) for e in winner.edits)
        for name in fields or loser.values
    )


def _same(stamped: Any, value: Any) -> bool:
    if isinstance(stamped, int | float) and isinstance(value, float):
        return isclose(stamped, value, rel_tol=1e-14)  # SQLite stamps 15 digits.
    if isinstance(stamped, str) and isinstance(value, str):
        return fold(stamped) == fold(value)  # A merge may have respelt a hole since.
    return bool(stamped == value)
