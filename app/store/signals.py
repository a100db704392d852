"""Reading the stored numbers back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, and_, func, select

from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Float32s, Signal
from app.domain.result import Status
from app.domain.target import Kind
from app.store import grids
from app.store.measurements import Revision
from app.store.search import matching
from app.store.tables import measurements, signals
from drivers.scan import Floats

m, s = measurements.c, signals.c
_CURRENT = measurements.join(signals, and_(s.measurement_id == m.id, s.revision == m.revision))


@dataclass(frozen=True, eq=False)
class Block:
    """Signals that share a kind, a grid and a verdict, as one array."""

    kind: Kind
    wavelengths_nm: Floats | None
    status: Status | None
    message: str | None
    revisions: Sequence[Revision]
    rows: Float32s


def get(connection: Connection, ids: Sequence[str]) -> dict[str, Signal]:
    rows = connection.execute(select(signals).select_from(_CURRENT).where(m.id.in_(ids))).all()
    grid = grids.get(connection, (row.grid_id for row in rows))
    return {
        row.measurement_id: Signal(
            grid.get(row.grid_id),
            np.frombuffer(row.float32s, "<f4"),
            row.status,
            row.message,
            tuple(row.notes.split("\n")) if row.notes else (),
        )
        for row in rows
    }


def ids_in_runs(
    connection: Connection, campaign: Campaign, filters: Filters, size: int
) -> Iterator[Sequence[str]]:
    query = select(m.id).where(*matching(campaign, filters)).order_by(m.id)
    return connection.scalars(query.execution_options(yield_per=size)).partitions()


def grids_of(connection: Connection, campaign: Campaign, filters: Filters) -> list[Floats]:
    """The grids in use, the most frequent first."""
    query = select(s.grid_id).select_from(_CURRENT).where(*matching(campaign, filters))
    ids = connection.scalars(query.group_by(s.grid_id).order_by(func.count().desc())).all()
    found = grids.get(connection, ids)
    return [found[id_] for id_ in ids if id_]


def blocks_between(
    connection: Connection,
    campaign: Campaign,
    filters: Filters,
    after_id: str,
    last_id: str,
    limit: int,
) -> list[Block]:
    """The first `limit` signals of a range of ids."""
    conditions: list[ColumnElement[bool]] = matching(campaign, filters)
    query = select(m.id, m.revision, s.float32s, m.kind, s.grid_id, s.status, s.message)
    query = query.select_from(_CURRENT).where(*conditions, m.id > after_id, m.id <= last_id)
    if connection.dialect.name == "postgresql":  # It doesn't carry a range across a join.
        query = query.where(s.measurement_id > after_id, s.measurement_id <= last_id)
    rows = connection.execute(query.order_by(m.id).limit(limit)).all()
    alike = defaultdict(list)
    for id_, revision, packed, kind, grid_id, status, message in rows:
        alike[kind, grid_id, status, message, len(packed)].append(((id_, revision), packed))
    grid = grids.get(connection, (grid_id for _, grid_id, *_ in alike))
    blocks = []
    for (kind, grid_id, status, message, _), found in alike.items():
        revisions, packed = zip(*found, strict=True)
        values = np.frombuffer(b"".join(packed), "<f4").reshape(len(found), -1)
        blocks.append(Block(kind, grid.get(grid_id), status, message, revisions, values))
    return blocks
