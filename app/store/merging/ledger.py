"""What a merge has done so far, and the notes that it leaves of its own decisions."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Table, func, select

from app.domain.conflict import ConflictKind
from app.domain.versions import BY_MERGE, Dispute, Values, Version, reconcile
from app.store.database import insert_new
from app.store.merging.rows import Key, named
from app.store.merging.rules import KEYS, RULES
from app.store.tables import edits


class Found(NamedTuple):
    kind: ConflictKind
    table: Table
    key: Key
    kept: Values
    other: Values
    mark: str
    """Tells it from the row's other conflicts, and is the same whenever a merge meets it again."""


@dataclass
class Ledger:
    added: Counter[str] = field(default_factory=Counter)
    changed: defaultdict[str, set[Key]] = field(default_factory=lambda: defaultdict(set))
    """Of the tables that people edit."""
    joined: Counter[str] = field(default_factory=Counter)
    conflicts: list[Found] = field(default_factory=list)
    new_holes: set[Key] = field(default_factory=set)
    merges: int = 0
    """Of the added events, those that only tell of an earlier merge."""

    @property
    def brought_news(self) -> bool:
        return self.added.total() > self.merges or any(self.changed.values())

    def dispute(self, table: Table, key: Key, dispute: Dispute) -> None:
        kept, other = dispute
        lasting = {name: value for name, value in other.values.items() if name not in KEYS}
        mark = digest([*other.values], other.last_edit.id if other.last_edit else lasting)
        self.conflicts.append(Found("value", table, key, kept.values, other.values, mark))


def combine(table: Table, one: Version, other: Version) -> tuple[Values, list[Dispute]]:
    """By the table's rule."""
    rule = RULES[table.name]
    origins = [{name: each.values[name] for name in rule.first} for each in (one, other)]
    first = min(origins, key=lambda origin: [*map(str, origin.values())])
    one, other = (Version(each.values | first, each.edits) for each in (one, other))
    return reconcile(one, other, rule.together, rule.quiet if rule.rows == "edited" else None)


def stamp(
    connection: Connection, table: Table, key: Key, was: Values, became: Values, after_ms: float = 0
) -> None:
    """A merge's own edit. It names no clock or computer, so either order leaves the same one."""
    row_id, row_name = named(key)
    own = (edits.c.row_id == row_id, edits.c.row_name == row_name)
    at_ms = max(connection.scalar(select(func.max(edits.c.at_ms)).where(*own)) or 0, after_ms) + 1.0
    for name, value in became.items():
        row = {"table_name": table.name, "row_id": row_id, "row_name": row_name, "field": name}
        row |= {"was": orjson.dumps(was[name]).decode(), "became": orjson.dumps(value).decode()}
        stamped = row | {"id": BY_MERGE + digest(row, at_ms), "at_ms": at_ms}
        connection.execute(insert_new(connection, edits), stamped)


def digest(*parts: Any) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()[:16]
