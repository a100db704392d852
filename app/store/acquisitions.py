"""What each station was asked for, and the files that it was not. A restart forgets neither."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from app.store.bulk import among
from app.store.tables import acquisitions, campaigns

UNASKED = "unasked"
"""The state of a file that came while no sample was waiting. Its id is its measurement's."""
_KEPT = 20
a = acquisitions.c


class AcquisitionRow(NamedTuple):
    id: str
    campaign_id: str
    station: str
    author: str
    state: str
    message: str | None
    request: dict[str, Any]


def put(connection: Connection, row: AcquisitionRow) -> None:
    """Only a station's newest presses are kept: each that mattered has become a measurement."""
    if connection.execute(update(acquisitions).where(a.id == row.id), row._asdict()).rowcount:
        return
    add(connection, [row])
    own = select(a.id).where(a.station == row.station, a.state != UNASKED)
    remove(connection, sorted(connection.scalars(own))[:-_KEPT])


def add(connection: Connection, rows: Iterable[AcquisitionRow]) -> None:
    if values := [row._asdict() for row in rows]:
        connection.execute(insert(acquisitions), values)


def remove(connection: Connection, ids: Iterable[str]) -> None:
    connection.execute(delete(acquisitions).where(among(a.id, ids)))


def presses(connection: Connection, station: str) -> list[tuple[AcquisitionRow, str]]:
    """Oldest first, each with its campaign's name."""
    query = select(acquisitions, campaigns.c.name).join(campaigns).order_by(a.id)
    rows = connection.execute(query.where(a.station == station, a.state != UNASKED))
    return [(AcquisitionRow(*row), name) for *row, name in rows]


def last_press(connection: Connection, campaign_id: str) -> AcquisitionRow | None:
    query = select(acquisitions).where(a.campaign_id == campaign_id, a.state != UNASKED)
    row = connection.execute(query.order_by(a.id.desc()).limit(1)).first()
    return AcquisitionRow(*row) if row else None


def unasked(connection: Connection, station: str) -> list[AcquisitionRow]:
    query = select(acquisitions).where(a.station == station, a.state == UNASKED).order_by(a.id)
    return [AcquisitionRow(*row) for row in connection.execute(query)]
