"""Numbering a measurement's revisions alike on both sides, where each has made its own."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import orjson
from sqlalchemy import Connection, bindparam, select, update

from app.runs import in_runs
from app.store.bulk import among
from app.store.merging.matching import Sides, stream
from app.store.tables import measurements, metadata, signals

s = signals.c
Making = tuple[str, str, str, int]
"""A revision's fault, recipe and white references, and how many before it had the same."""

_NUMBERED = [t for t in metadata.sorted_tables if {"measurement_id", "revision"} <= {*t.c.keys()}]


def align(sides: Sides) -> None:
    """No revision is dropped. The last, which is in force, comes from the side that has more."""
    rebuildable = select(s.measurement_id).where(s.recipe_id.is_not(None)).distinct()
    ours, theirs = (set(side.scalars(rebuildable)) for side in sides)
    moves: tuple[list[tuple[str, int, int]], ...] = ([], [])
    for some in in_runs(sorted(ours & theirs), 2000):
        for (id_, one), (_, other) in zip(*(list(_makings(c, some)) for c in sides), strict=True):
            shorter, longer = sorted((one, other), key=lambda own: (_steps(own), own))
            whole = [each for each in shorter if each not in longer] + longer
            for own, moved in zip((one, other), moves, strict=True):
                numbers = enumerate((whole.index(each) + 1 for each in own), 1)
                moved += [(id_, old, new) for old, new in numbers if old != new]
    for side, moved in zip(sides, moves, strict=True):
        if moved:
            _renumber(side, moved)


def _steps(made: list[Making]) -> int:
    """A scan that was corrected for drift as it was stored took two steps in its first revision."""
    return len(made) + any(after for _, after in orjson.loads(made[0][2] or "[]"))


def _makings(connection: Connection, ids: list[str]) -> Iterator[tuple[str, list[Making]]]:
    query = select(s.measurement_id, s.status, s.recipe_id, s.reference_ids)
    query = query.where(among(s.measurement_id, ids)).order_by(s.measurement_id, s.revision)
    for id_, own in groupby(stream(connection, query), itemgetter(0)):
        made = [(a or "", b or "", (c or "").replace(" ", "")) for _, a, b, c in own]
        yield id_, [(*each, made[:n].count(each)) for n, each in enumerate(made)]


def _renumber(connection: Connection, moved: list[tuple[str, int, int]]) -> None:
    """By way of negative numbers, so that no two rows ever have one key."""
    for table in _NUMBERED:
        # Not every such table has an index that begins with the measurement.
        ids, wanted = {id_ for id_, _, _ in moved}, {(id_, old): new for id_, old, new in moved}
        names = [column.name for column in table.primary_key]
        query = select(*table.primary_key).where(among(table.c.measurement_id, ids))
        found = [
            {f"own_{name}": row[name] for name in names} | {"revision": -new}
            for row in connection.execute(query).mappings()
            if (new := wanted.get((row["measurement_id"], row["revision"])))
        ]
        if found:
            own = (table.c[name] == bindparam(f"own_{name}") for name in names)
            connection.execute(update(table).where(*own), found)
            turned = update(table).where(table.c.revision < 0)
            connection.execute(turned.values(revision=-table.c.revision))


def put_last_in_force(connection: Connection) -> None:
    m = measurements.c
    later = select(s.revision).where(s.measurement_id == m.id, s.revision > m.revision)
    last = later.order_by(s.revision.desc()).limit(1).scalar_subquery()
    connection.execute(update(measurements).where(later.exists()).values(revision=last))
