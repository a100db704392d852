"""Wavelength grids, each stored once under its hash."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from sqlalchemy import Connection, select

from app.store.bulk import among, insert_tuples
from app.store.tables import grids
from drivers.scan import Floats


def add(connection: Connection, each: Iterable[Floats | None]) -> list[str | None]:
    packed = [None if grid is None else grid.astype("<f8", copy=False).tobytes() for grid in each]
    rows = [(_hash(grid), grid) for grid in sorted({*filter(None, packed)})]
    insert_tuples(connection, grids, rows, or_skip=True)
    return [None if grid is None else _hash(grid) for grid in packed]


def get(connection: Connection, ids: Iterable[str | None]) -> dict[str | None, Floats]:
    rows = connection.execute(select(grids).where(among(grids.c.id, {*ids})))
    return {row.id: np.frombuffer(row.wavelengths_nm, "<f8") for row in rows}


@lru_cache(maxsize=32)
def _hash(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:16]
