"""The minerals of each spectrum, and the site's own reference spectra.

Minerals can always be worked out again, so a measurement keeps only its latest.
"""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, and_, delete, exists, func, select, update

from app.domain.filters import Filters
from app.domain.stamps import now
from app.store import grids
from app.store.bulk import among, insert_tuples
from app.store.tables import measurements, minerals, site_minerals
from models.minerals.identify import COLUMNS, Identification
from models.minerals.library import Reference

m, n, own = measurements.c, minerals.c, site_minerals.c

NAMED = and_(n.measurement_id == m.id, n.revision == m.revision)
FIELDS = [n[name] for name in COLUMNS]
_stored_fields = attrgetter(*(name for name in n.keys() if name in COLUMNS))  # noqa: SIM118


def of_row(fields: Sequence[Any]) -> Identification | None:
    """From `FIELDS` of an outer join."""
    return Identification(*fields) if fields[0] else None


def matching(filters: Filters) -> ColumnElement[bool]:
    """A condition on `measurements`."""
    found = exists().where(NAMED).correlate(measurements)
    if group := filters.mineral_group:
        found = found.where((n.group_1 == group) | (n.group_2 == group))
    if name := filters.mineral:
        asked = func.lower(name)
        found = found.where((func.lower(n.mineral_1) == asked) | (func.lower(n.mineral_2) == asked))
    if filters.iron_oxide:
        found = found.where(n.iron_oxide == filters.iron_oxide)
    return found


def add(
    connection: Connection, method: str, found: Mapping[tuple[str, int], Identification]
) -> None:
    rows = [(*revision, method, *_stored_fields(each)) for revision, each in found.items()]
    insert_tuples(connection, minerals, rows, or_skip=True)


def forget(connection: Connection, measurement_ids: Sequence[str]) -> None:
    connection.execute(delete(minerals).where(among(n.measurement_id, measurement_ids)))


def forget_all(connection: Connection, campaign_id: str) -> None:
    own = select(m.id).where(m.campaign_id == campaign_id)
    connection.execute(delete(minerals).where(n.measurement_id.in_(own)))


def lacking(connection: Connection, campaign_id: str, after_id: str, limit: int) -> Sequence[str]:
    """The spectra that have none stored, oldest first."""
    query = select(m.id).where(m.campaign_id == campaign_id, m.id > after_id, m.kind == "spectrum")
    return connection.scalars(query.where(~exists().where(NAMED)).order_by(m.id).limit(limit)).all()


def newest_measurement(connection: Connection) -> str | None:
    newest: str | None = connection.scalar(select(func.max(m.id)))
    return newest


def tally(connection: Connection, campaign_id: str) -> Sequence[Any]:
    """Rows of method, first group or else status, and the number of spectra."""
    answer = func.coalesce(n.group_1, n.status)
    query = select(n.method, answer, func.count()).outerjoin_from(measurements, minerals, NAMED)
    query = query.where(m.campaign_id == campaign_id, m.kind == "spectrum", m.void_reason.is_(None))
    return connection.execute(query.group_by(n.method, answer)).all()


def reference_names(connection: Connection) -> list[tuple[str, str, str]]:
    """The id, name and group of each of the site's references."""
    query = select(own.id, own.name, own.mineral_group).where(own.removed_at.is_(None))
    return sorted((id_, name, group) for id_, name, group in connection.execute(query))


def references(connection: Connection, ids: Sequence[str]) -> list[Reference]:
    query = select(site_minerals).where(among(own.id, ids)).order_by(own.id)
    rows = connection.execute(query).all()
    grid = grids.get(connection, (row.grid_id for row in rows))
    return [
        Reference(
            row.name, row.mineral_group, grid[row.grid_id], np.frombuffer(row.float32s, "<f4")
        )
        for row in rows
    ]


def add_references(connection: Connection, new: Mapping[str, Reference]) -> None:
    """`new` is by id. One that was removed comes back."""
    grid_ids = grids.add(connection, (each.wavelengths_nm.astype(float) for each in new.values()))
    rows = [
        (id_, each.name, each.group, grid_id, each.reflectance.astype("<f4").tobytes(), None)
        for (id_, each), grid_id in zip(new.items(), grid_ids, strict=True)
    ]
    insert_tuples(connection, site_minerals, rows, or_update=("removed_at",))


def remove_reference(connection: Connection, id_: str) -> None:
    connection.execute(update(site_minerals).where(own.id == id_).values(removed_at=now()))
