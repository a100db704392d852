"""Samples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    bindparam,
    exists,
    func,
    literal_column,
    or_,
    select,
    update,
)

from app.domain.result import SPOILT
from app.domain.sample import SampleRecord
from app.domain.spelling import fold
from app.store import assays as assay_store
from app.store.bulk import among, insert_tuples, keyed, listed
from app.store.decisions import IS_SHOWN
from app.store.tables import assays, dispatched_samples, measurements, results, samples

s = samples.c
_CHANGEABLE = tuple(name for name in s.keys() if name != "id")  # noqa: SIM118
# Spelt as in the partial indexes, which SQLite would not use for bound values.
_IS_REGISTERED: ColumnElement[Any] = literal_column("samples.registered")
_IS_SPOILT = results.c.status.in_([literal_column(f"'{status}'") for status in SPOILT])


def is_live(table: FromClause = samples) -> ColumnElement[bool]:
    """A sample whose scans were all voided or moved away was a mistake, unless it was planned or
    assayed. It is in no list, and lends its hole and depths to no later scan of its id."""
    return or_(table.c.registered, _is_scanned(table), _is_assayed(table))


def _is_scanned(table: FromClause = samples) -> ColumnElement[bool]:
    m = measurements.alias().c
    return exists().where(m.sample_key == table.c.id, m.void_reason.is_(None)).correlate(table)


def _is_assayed(table: FromClause = samples) -> ColumnElement[bool]:
    a = assays.alias().c
    return exists().where(a.sample_key == table.c.id, a.ended_at.is_(None)).correlate(table)


def is_good_scan(table: FromClause) -> ColumnElement[bool]:
    """Of a row of `measurements`: nothing about it calls for scanning again."""
    spoilt = exists().where(results.c.measurement_id == table.c.id, IS_SHOWN, _IS_SPOILT)
    return ~spoilt.correlate(table)


def _is_to_scan() -> ColumnElement[bool]:
    own = measurements.alias()
    good = exists().where(own.c.sample_key == s.id, own.c.void_reason.is_(None), is_good_scan(own))
    return ~good.correlate(samples)


_RECORDS = select(*(s[field.name] for field in fields(SampleRecord)))
_LIVE = _RECORDS.where(s.campaign_id == bindparam("campaign"), is_live())
_ALIKE = _LIVE.where(keyed(s.folded, "names"))


def get(connection: Connection, key: str) -> SampleRecord:
    return SampleRecord(*connection.execute(_RECORDS.where(s.id == key)).one())


def every(connection: Connection, campaign_id: str) -> list[SampleRecord]:
    return _sorted(connection.execute(_LIVE, {"campaign": campaign_id}))


def labels(connection: Connection, campaign_id: str) -> Sequence[tuple[str, str, str | None]]:
    """The key, name and hole of each live sample, in no order."""
    query = select(s.id, s.name, s.hole).where(s.campaign_id == campaign_id, is_live())
    return connection.execute(query).all()


def named(
    connection: Connection, campaign_id: str, names: Iterable[str]
) -> defaultdict[str, list[SampleRecord]]:
    """The live samples of these names in any letter case, oldest first, under their exact names."""
    asked = {"campaign": campaign_id, "names": listed({*map(fold, names)})}
    found = defaultdict(list)
    for sample in _sorted(connection.execute(_ALIKE, asked)):
        found[sample.name].append(sample)
    return found


def in_use(connection: Connection, keys: Iterable[str]) -> set[str]:
    """Those that are scanned or assayed."""
    query = select(s.id).where(among(s.id, keys), _is_scanned() | _is_assayed())
    return set(connection.scalars(query))


def has_register(connection: Connection, campaign_id: str) -> bool:
    query = select(s.id).where(s.campaign_id == campaign_id, _IS_REGISTERED).limit(1)
    return connection.scalar(query) is not None


def count_registered(connection: Connection, campaign_id: str) -> int:
    query = select(func.count()).where(s.campaign_id == campaign_id, _IS_REGISTERED)
    return connection.execute(query).scalar_one()


def keys_to_scan(connection: Connection, campaign_id: str) -> list[str]:
    """Of the samples in the register that have no good scan, in its order."""
    # As one text, since fetching a row for each takes longer than finding them.
    query = select(func.aggregate_strings(s.id, " "))
    keys = connection.scalar(
        query.where(s.campaign_id == campaign_id, _IS_REGISTERED, _is_to_scan())
    )
    return sorted((keys or "").split())


def by_keys(connection: Connection, keys: Sequence[str]) -> list[SampleRecord]:
    found = {row.id: row for row in connection.execute(_RECORDS.where(among(s.id, keys)))}
    return [SampleRecord(*found[key]) for key in keys]


def first_to_scan(connection: Connection, campaign_id: str, after_key: str) -> str | None:
    """Its name. The register's order is that of the keys."""
    query = select(s.name).where(s.campaign_id == campaign_id, s.id > after_key, _IS_REGISTERED)
    return connection.scalars(query.where(_is_to_scan()).order_by(s.id).limit(1)).first()


def unregister(connection: Connection, campaign_id: str) -> int:
    planned = update(samples).where(s.campaign_id == campaign_id, _IS_REGISTERED)
    return connection.execute(planned.values(registered=False)).rowcount


def put(connection: Connection, records: Iterable[SampleRecord]) -> None:
    """Add or change samples. Their holes must be on record."""
    rows = [
        (*vars(each).values(), fold(each.name), _folded_details(each) or None) for each in records
    ]
    insert_tuples(connection, samples, rows, or_update=_CHANGEABLE)


def follow_rename(connection: Connection, campaign_id: str, old: str, new: str) -> None:
    """Make the duplicates of a sample name it by its new id."""
    own = (s.campaign_id == campaign_id, s.purpose == "duplicate", s.qc_of == old)
    connection.execute(update(samples).where(*own).values(qc_of=new))


def hand_over(connection: Connection, from_key: str, to_key: str) -> None:
    """Give all that one sample has to another, which has turned out to be the same rock."""
    assay_store.hand_over(connection, from_key, to_key)
    scanned = update(measurements).where(measurements.c.sample_key == from_key)
    connection.execute(scanned.values(sample_key=to_key))
    d = dispatched_samples.c
    both = connection.scalars(select(d.dispatch_id).where(d.sample_key == to_key)).all()
    sent = update(dispatched_samples).where(d.sample_key == from_key, ~among(d.dispatch_id, both))
    connection.execute(sent.values(sample_key=to_key))
    connection.execute(update(samples).where(s.id == from_key).values(registered=False))


def _sorted(rows: Iterable[Any]) -> list[SampleRecord]:
    # Not in SQL, where Postgres would then walk the primary key until it has statistics.
    return sorted((SampleRecord(*row) for row in rows), key=lambda sample: sample.id)


def _folded_details(sample: SampleRecord) -> str:
    return fold("\n".join(filter(None, (sample.hole, sample.notes))))
