"""Lists of samples that were sent to the laboratory."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, case, exists, func, insert, select, update

from app.domain.dispatch import Bag, Dispatch, Why
from app.domain.stamps import now
from app.domain.target import COPPER
from app.store.assays import IS_GRADE
from app.store.bulk import insert_tuples
from app.store.tables import assays, dispatched_samples, dispatches, measurements, samples

p, d, a, s, m = dispatches.c, dispatched_samples.c, assays.c, samples.c, measurements.c

# A limit that was there before the bag left is what it was sent to settle.
_ANSWERED = exists().where(
    a.sample_key == d.sample_key,
    IS_GRADE,
    (a.created_at >= p.created_at) | ((a.analyte == COPPER) & (a.qualifier == "")),
)
_SENT = dispatches.join(dispatched_samples)


def add(
    connection: Connection,
    campaign_id: str,
    id_: str,
    name: str,
    author: str,
    bags: Mapping[str, Why],
) -> None:
    """`bags` is by sample key."""
    row = {"id": id_, "campaign_id": campaign_id, "name": name, "author": author}
    connection.execute(insert(dispatches), row | {"created_at": now()})
    insert_tuples(connection, dispatched_samples, [(id_, *each) for each in bags.items()])


def cancel(connection: Connection, dispatch_id: str) -> None:
    connection.execute(update(dispatches).where(p.id == dispatch_id).values(cancelled_at=now()))


def every(connection: Connection, campaign_id: str) -> list[Dispatch]:
    """Newest first."""
    own = p["id", "name", "author", "created_at", "cancelled_at"]
    query = select(*own, func.count(), func.sum(case((_ANSWERED, 1), else_=0))).select_from(_SENT)
    query = query.where(p.campaign_id == campaign_id).group_by(*own).order_by(p.id.desc())
    return [_dispatch(*row) for row in connection.execute(query)]


def bags(connection: Connection, dispatch_id: str) -> list[Bag]:
    """In the order scanned or registered."""
    scans = select(func.max(m.id)).where(m.sample_key == s.id, m.void_reason.is_(None))
    query = select(
        s.name, s.id, scans.scalar_subquery(), d.why, s.hole, s.from_m, s.to_m, _ANSWERED
    )
    query = query.select_from(_SENT.join(samples)).where(p.id == dispatch_id)
    return [Bag(*row) for row in connection.execute(query.order_by(s.id))]


def awaited(connection: Connection, campaign_id: str) -> dict[str, str]:
    """The samples that are at the laboratory, by key, with the names of their dispatches."""
    query = select(d.sample_key, p.name).select_from(_SENT)
    query = query.where(p.campaign_id == campaign_id, p.cancelled_at.is_(None), ~_ANSWERED)
    return dict(connection.execute(query).all())


def _dispatch(*row: Any) -> Dispatch:
    id_, name, author, created_at, cancelled_at, count, assayed = row
    own = (id_, name, author, created_at, cancelled_at, count, int(assayed))
    return Dispatch(
        *own, "complete" if assayed == count else "cancelled" if cancelled_at else "waiting"
    )
