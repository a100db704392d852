"""White references. They belong to an instrument, not to a campaign."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from app.store import grids
from app.store.bulk import among
from app.store.database import insert_new
from app.store.tables import white_references
from drivers.scan import Reference

r = white_references.c


@lru_cache(64)
def reference_id(reference: Reference | None) -> str | None:
    """None for a reference with no time, which can't be placed among the others."""
    if reference is None or reference.taken_at is None:
        return None
    label = f"{reference.instrument} {reference.taken_at.isoformat()}".encode()
    return hashlib.sha256(label + reference.signal.astype("<f4").tobytes()).hexdigest()[:32]


def add(connection: Connection, new: Sequence[Reference | None]) -> list[str | None]:
    ids = [reference_id(reference) for reference in new]
    dated = {id_: each for id_, each in zip(ids, new, strict=True) if id_ and each}
    grid_ids = grids.add(connection, (reference.wavelengths_nm for reference in dated.values()))
    rows = [
        {
            "id": id_,
            "instrument": reference.instrument,
            "optic": reference.optic,
            "grid_id": grid_id,
            "taken_at": str(reference.taken_at),
            "float32s": reference.signal.astype("<f4").tobytes(),
        }
        for (id_, reference), grid_id in zip(dated.items(), grid_ids, strict=True)
    ]
    if rows:
        connection.execute(insert_new(connection, white_references), rows)
    return ids


def get(connection: Connection, ids: Iterable[str | None]) -> dict[str | None, Reference]:
    rows = connection.execute(select(white_references).where(among(r.id, {*ids}))).all()
    grid = grids.get(connection, (row.grid_id for row in rows))
    return {
        row.id: Reference(
            row.instrument,
            grid[row.grid_id],
            np.frombuffer(row.float32s, "<f4").astype(np.float64),
            datetime.fromisoformat(row.taken_at),
            row.optic,
        )
        for row in rows
    }


def neighbours(connection: Connection, ids: Sequence[str]) -> set[tuple[str, str]]:
    """The consecutive (earlier, later) pairs in which these references take part."""
    other = white_references.alias().c

    def nearest(side: ColumnElement[bool], order: ColumnElement[str]) -> ColumnElement[str]:
        query = select(other.id).where(other.instrument == r.instrument, other.grid_id == r.grid_id)
        return query.where(side).order_by(order, other.id).limit(1).scalar_subquery()

    before = nearest(other.taken_at < r.taken_at, other.taken_at.desc())
    after = nearest(other.taken_at > r.taken_at, other.taken_at.asc())
    rows = connection.execute(select(before, r.id, after).where(among(r.id, ids)))
    return {pair for row in rows for pair in (row[:2], row[1:]) if all(pair)}
