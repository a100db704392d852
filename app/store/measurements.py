"""Writing measurements. app/store/search.py reads them as users see them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from app.domain.measurement import Source
from app.domain.sample import Purpose, SampleRecord, measured_as
from app.domain.target import Kind
from app.store.bulk import among, insert_tuples
from app.store.results import Revision
from app.store.tables import campaigns, measurements

m = measurements.c


class MeasurementRow(NamedTuple):
    """In the table's own order."""

    id: str
    campaign_id: str
    sample_key: str
    kind: Kind
    purpose: Purpose
    revision: int
    void_reason: str | None
    simulated: bool
    source: Source
    created_at: str
    taken_at: str | None
    author: str | None
    instrument: str | None
    condition: str | None
    import_id: str | None
    max_reference_age_s: float | None
    latitude: float | None
    longitude: float | None
    notes: str | None
    folded_notes: str | None


def add(connection: Connection, rows: Sequence[MeasurementRow]) -> None:
    insert_tuples(connection, measurements, rows)


def get(connection: Connection, ids: Iterable[str]) -> dict[str, MeasurementRow]:
    rows = connection.execute(select(measurements).where(among(m.id, ids)))
    return {row.id: MeasurementRow(*row) for row in rows}


def of_sample(connection: Connection, sample_key: str) -> list[MeasurementRow]:
    rows = connection.execute(select(measurements).where(m.sample_key == sample_key))
    return sorted(MeasurementRow(*row) for row in rows)


def campaign_names(connection: Connection, ids: Iterable[str]) -> dict[str, str]:
    query = select(m.id, campaigns.c.name).join(campaigns).where(among(m.id, ids))
    return dict(connection.execute(query).all())


def present(connection: Connection, campaign_id: str, ids: Iterable[str]) -> set[Revision]:
    """The present revisions of those that are in the campaign."""
    rows = connection.execute(select(m.id, m.revision, m.campaign_id).where(among(m.id, ids)))
    return {(id_, revision) for id_, revision, owner in rows if owner == campaign_id}


def change(connection: Connection, ids: Iterable[str], **fields: Any) -> None:
    connection.execute(update(measurements).where(among(m.id, ids)).values(fields))


def set_revisions(connection: Connection, revisions: Sequence[Revision]) -> None:
    statement = update(measurements).where(m.id == bindparam("own"))
    connection.execute(statement, [{"own": id_, "revision": number} for id_, number in revisions])


def follow_purpose(connection: Connection, before: SampleRecord, after: SampleRecord) -> None:
    """Give a sample's measurements its new purpose."""
    for row in of_sample(connection, after.id):
        purpose = measured_as(after, row.purpose == "duplicate" != before.purpose)
        if purpose != row.purpose:
            change(connection, [row.id], purpose=purpose)


def mark_simulated(connection: Connection, ids: Iterable[str]) -> None:
    unmarked = update(measurements).where(among(m.id, ids), ~m.simulated)
    connection.execute(unmarked.values(simulated=True))
