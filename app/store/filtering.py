"""Which measurements a set of filters means, and counting them."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    case,
    exists,
    func,
    literal_column,
    or_,
    select,
)

from app import progress
from app.domain import days
from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.spelling import fold
from app.store import decisions, minerals
from app.store.decisions import GRADED, ON_SHOW
from app.store.tables import holes, measurements, results, samples

m, s = measurements.c, samples.c

# Spelt out, not bound, so that SQLite can tell that its partial index applies.
IS_CHECK = m.purpose != literal_column("'sample'")


def matching(campaign: Campaign, filters: Filters, *columns: Any) -> Select[Any]:
    """These columns, of the measurements that the filters mean."""
    query = select(*columns).where(*_conditions(campaign, filters))
    if not filters.decision:
        return query.select_from(measurements)
    return query.select_from(GRADED).where(decisions.decision(campaign) == filters.decision)


def _conditions(campaign: Campaign, filters: Filters) -> list[ColumnElement[bool]]:
    def of_samples(condition: ColumnElement[bool]) -> ColumnElement[bool]:
        keys = select(s.id).where(s.campaign_id == campaign.id, condition).correlate(None)
        return m.sample_key.in_(keys)

    found = [
        m.campaign_id == campaign.id,
        m.void_reason.is_not(None) if filters.voided else m.void_reason.is_(None),
    ]
    if filters.kind:
        found.append(m.kind == filters.kind)
    if filters.purpose:
        found.append(m.purpose == filters.purpose)
        if filters.purpose != "sample":
            found.append(IS_CHECK)
    if filters.sample_id:
        found.append(of_samples(s.folded == fold(filters.sample_id)))
    if filters.hole:
        names = select(holes.c.name).where(holes.c.campaign_id == campaign.id)
        found.append(of_samples(s.hole.in_(names.where(holes.c.folded == fold(filters.hole)))))
    if filters.search:
        in_name, in_details, in_notes = (
            column.contains(fold(filters.search), autoescape=True)
            for column in (s.folded, s.folded_details, m.folded_notes)
        )
        found.append(or_(of_samples(in_name | in_details), in_notes))
    if filters.since:
        found.append(m.created_at >= filters.since)
    if filters.until:
        found.append(m.created_at < filters.until + "U")  # Every time of day starts with "T".
    if filters.by_minerals:
        found.append(minerals.matching(filters))
    if filters.import_id:
        found.append(m.import_id == filters.import_id)
    # An instrument's clock shows local time. What has none counts as scanned when it was stored.
    if day := filters.scanned_since:
        stored = m.created_at >= days.start_in_utc(day, filters.time_zone)
        found.append(func.coalesce(func.substr(m.taken_at, 1, 10) >= day, stored))
    if day := filters.scanned_until:
        stored = m.created_at < days.start_in_utc(day, filters.time_zone, days_on=1)
        found.append(func.coalesce(func.substr(m.taken_at, 1, 10) <= day, stored))
    if filters.status:
        shown = exists().where(ON_SHOW, results.c.status == filters.status)
        found.append(shown.correlate(measurements))
    return found


def count(connection: Connection, campaign: Campaign, filters: Filters) -> int:
    query = matching(campaign, filters, func.count())
    return int(connection.execute(query).scalar_one())


def tally(connection: Connection, campaign: Campaign) -> dict[tuple[str, str], int]:
    """Spectra by their answer, and by the model whose result is on show.

    In a real campaign the simulated ones count apart, as `simulated`.
    """
    answer: ColumnElement[Any] = decisions.answer(campaign)
    if not campaign.simulated:
        answer = case((m.simulated, "simulated"), else_=answer)
    query = select(answer.label("answer"), results.c.model_id)
    query = query.select_from(GRADED).where(*_conditions(campaign, Filters(kind="spectrum")))
    # An offset keeps it a subquery, so that SQLite sorts the answers and not all that they need.
    each = query.offset(0 if connection.dialect.name == "sqlite" else None).subquery()
    rows = connection.execute(select(each, func.count()).group_by(*each.c))
    return {(answer, model_id): number for answer, model_id, number in rows}


def ids_in_runs(
    connection: Connection, campaign: Campaign, filters: Filters, size: int
) -> Iterator[Sequence[str]]:
    query = matching(campaign, filters, m.id).order_by(m.id)
    total = count(connection, campaign, filters) if progress.current() else 0
    runs = connection.scalars(query.execution_options(yield_per=size)).partitions()
    for number, ids in enumerate(runs):
        progress.tell("Reading measurements", number * size, total)
        yield ids


def ids_between(
    connection: Connection,
    campaign: Campaign,
    filters: Filters,
    after_id: str,
    last_id: str,
    limit: int,
) -> Sequence[str]:
    query = matching(campaign, filters, m.id).where(m.id > after_id, m.id <= last_id)
    return connection.scalars(query.order_by(m.id).limit(limit)).all()
