"""Instruments, each known by the serial number that it reports."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from app.store.bulk import insert_tuples
from app.store.tables import instruments, measurements

m = measurements.c


class InstrumentUse(NamedTuple):
    """One instrument's part in a campaign. The times are by its own clock."""

    serial: str
    name: str
    measurements: int
    first_at: str | None
    last_at: str | None


def ensure(connection: Connection, names: Mapping[str, str]) -> None:
    """`names` is by serial number."""
    insert_tuples(connection, instruments, sorted(names.items()), or_skip=True)


def uses(connection: Connection, campaign_id: str) -> list[InstrumentUse]:
    query = select(m.instrument, func.count(), func.min(m.taken_at), func.max(m.taken_at))
    query = query.where(m.campaign_id == campaign_id, m.void_reason.is_(None))
    rows = connection.execute(query.where(m.instrument.is_not(None)).group_by(m.instrument)).all()
    names = dict(connection.execute(select(instruments.c.serial, instruments.c.name)).all())
    return sorted(InstrumentUse(row[0], names[row[0]], *row[1:]) for row in rows)
