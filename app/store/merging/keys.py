"""Giving one key to rows that are the same thing. The smallest stays, and the rest are aliases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Table, delete, select, update

from app.domain.versions import Version, had_seen
from app.runs import in_runs
from app.store.bulk import among
from app.store.copying import load
from app.store.merging import rows
from app.store.merging.ledger import Ledger, combine
from app.store.merging.rows import Key, Row
from app.store.merging.rules import RULES
from app.store.tables import (
    aliases,
    conflicts,
    edits,
    events,
    measurements,
    metadata,
    samples,
    scans,
)

_WITHOUT_FOREIGN_KEY = (edits.c.row_id, conflicts.c.row_id, events.c.subject)


def known(connection: Connection, table: Table) -> dict[str, str]:
    query = select(aliases.c.id, aliases.c.became).where(aliases.c.table_name == table.name)
    return dict(connection.execute(query).all())


def join(
    connection: Connection,
    table: Table,
    pairs: Iterable[tuple[str, str]],
    ledger: Ledger,
    other_side: Connection | None = None,
) -> None:
    """Record that each pair is one thing, and bring this database's rows under its key.

    A value that the `other_side` has already replaced raises no conflict.
    """
    before = known(connection, table)
    became = _smallest([*before.items(), *pairs])
    news = sorted(id_ for id_, new in became.items() if before.get(id_) != new)
    present: dict[str, str] = {}
    for some in in_runs(news, 5000):
        connection.execute(delete(aliases).where(among(aliases.c.id, some)))
        load(connection, aliases, [[(id_, table.name, became[id_]) for id_ in some]])
        found = connection.scalars(select(table.c.id).where(among(table.c.id, some)))
        present |= {id_: became[id_] for id_ in found}
    ledger.added[aliases.name] += len(news)
    if not present:
        return
    if table is measurements:  # The one whose key stays has the same scans.
        connection.execute(delete(scans).where(scans.c.measurement_id.in_(select(aliases.c.id))))
    doubled = _fold(connection, table.c.id, present, ledger, other_side)
    for column in _references(table):
        if column.primary_key:
            _fold(connection, column, doubled, ledger, None)
    for column in (table.c.id, *_references(table), *_WITHOUT_FOREIGN_KEY):
        new = select(aliases.c.became).where(aliases.c.id == column).scalar_subquery()
        old = select(aliases.c.id).where(aliases.c.table_name == table.name)
        connection.execute(update(column.table).where(column.in_(old)).values({column: new}))


def _smallest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each key, the smallest that any chain of pairs leads to, unless that is itself."""
    smaller: dict[str, str] = {}

    def end(id_: str) -> str:
        while id_ in smaller:
            id_ = smaller[id_]
        return id_

    for pair in pairs:
        low, high = sorted(map(end, pair))
        if low != high:
            smaller[high] = low
    return {id_: end(id_) for id_ in smaller}


@cache
def _references(table: Table) -> list[Column[Any]]:
    every = (column for each in metadata.sorted_tables for column in each.c)
    found = [column for column in every if column.references(table.c.id)]
    if table is measurements:
        found.append(samples.c.chosen_measurement)
    return found


def _fold(
    connection: Connection,
    column: Column[Any],
    became: Mapping[str, str],
    ledger: Ledger,
    other_side: Connection | None,
) -> dict[str, str]:
    """Make one row of those that would get the same key, and return that part of `became`."""
    table, place = column.table, list(column.table.primary_key).index(column)
    olds, doubled = defaultdict(list), dict[str, str]()
    for old, new in became.items():
        olds[new].append(old)
    for some in in_runs(sorted(olds), 2000):
        ids = [*some, *(old for new in some for old in olds[new])]
        alike: dict[Key, dict[Key, Row]] = defaultdict(dict)
        for key, row in sorted(rows.read(connection, table, among(column, ids)).items()):
            alike[*key[:place], became.get(key[place], key[place]), *key[place + 1 :]][key] = row
        groups = [group for group in alike.values() if len(group) > 1]
        found = rows.versions(connection, table, {k: r for g in groups for k, r in g.items()})
        changes, gone = {}, []
        for first, *rest in groups:
            whole = found[first]
            for key in rest:
                values, disputes = combine(table, whole, found[key])
                whole = Version(values, [*whole.edits, *found[key].edits])
                for dispute in disputes:
                    joint = (became.get(first[0], first[0]), *first[1:])
                    there = other_side and rows.version(other_side, table, joint)
                    if not (there and had_seen(there.part(dispute.other.values), dispute.other)):
                        ledger.dispute(table, first, dispute)
            changes[first] = (found[first].values, whole.values)
            gone += rest
        doubled |= {
            key[place]: became[key[place]] for key in (*changes, *gone) if key[place] in became
        }
        rows.remove(connection, table, gone)
        rows.write(connection, table, changes)
        if RULES[table.name].rows == "edited":
            ledger.changed[table.name] |= {k for k, (old, new) in changes.items() if old != new}
    return doubled
