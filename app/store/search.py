"""Finding and counting measurements."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    and_,
    case,
    func,
    literal_column,
    null,
    or_,
    select,
)

from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Measurement, Source
from app.domain.result import NO_MODEL, Outcome, result_of
from app.domain.sample import Purpose
from app.errors import NotFoundError
from app.store import campaigns as campaign_store
from app.store.tables import assays, campaigns, measurements, models, results

m = measurements.c
ON_SHOW = and_(
    results.c.measurement_id == m.id,
    results.c.revision == m.revision,
    results.c.model_id == m.model_id,
)
ASSAYED = and_(assays.c.campaign_id == m.campaign_id, assays.c.sample_id == m.sample_id)

_OWN = [field.name for field in fields(Measurement) if field.name in m]
_OUTCOME = [results.c[name] for name in Outcome._fields]
_FULL = select(
    *_OUTCOME, assays.c.copper_pct, assays.c.qualifier, *(m[name] for name in _OWN)
).select_from(measurements.join(results, ON_SHOW).outerjoin(assays, ASSAYED))
# Spelt out, not bound, so that SQLite can tell that its partial index applies.
_IS_CHECK = m.purpose != literal_column("'sample'")


def matching(campaign: Campaign, filters: Filters) -> list[ColumnElement[bool]]:
    """Conditions on `measurements` alone, for any query that selects from it."""
    found = [
        m.campaign_id == campaign.id,
        m.void_reason.is_not(None) if filters.voided else m.void_reason.is_(None),
    ]
    if filters.kind:
        found.append(m.kind == filters.kind)
    if filters.purpose:
        found.append(m.purpose == filters.purpose)
        if filters.purpose != "sample":
            found.append(_IS_CHECK)
    if filters.sample_id:
        same = func.lower(m.sample_id) == func.lower(filters.sample_id)
        found.append(or_(m.sample_id == filters.sample_id, same))
    if text := filters.search:
        columns = (m.sample_id, m.hole, m.notes)
        found.append(or_(*(column.icontains(text, autoescape=True) for column in columns)))
    if filters.since:
        found.append(m.created_at >= filters.since)
    if filters.until:
        found.append(m.created_at < filters.until + "U")  # Every time of day starts with "T".
    of_result = [results.c.status == filters.status] if filters.status else []
    if filters.decision:
        of_result.append(_decision(campaign) == filters.decision)
    if of_result:
        found.append(select(1).where(ON_SHOW, *of_result).correlate(measurements).exists())
    return found


def get(connection: Connection, measurement_id: str) -> Measurement:
    name = connection.scalar(
        select(campaigns.c.name).join(measurements).where(m.id == measurement_id)
    )
    if name is None:
        raise NotFoundError(f"There is no measurement with the id {measurement_id!r}.")
    campaign = campaign_store.get(connection, name)
    return _fetch(connection, campaign, _FULL.where(m.id == measurement_id))[0]


def newest(
    connection: Connection,
    campaign: Campaign,
    filters: Filters,
    limit: int,
    before: str | None = None,
) -> list[Measurement]:
    # The ids first: until Postgres has statistics, it would join every row before sorting.
    query = select(m.id).where(*matching(campaign, filters)).order_by(m.id.desc()).limit(limit)
    ids = connection.scalars(query.where(m.id < before) if before else query).all()
    return _fetch(connection, campaign, _FULL.where(m.id.in_(ids)).order_by(m.id.desc()))


def every(connection: Connection, campaign: Campaign, filters: Filters) -> Iterator[Measurement]:
    """Oldest first."""
    query = _FULL.where(*matching(campaign, filters)).order_by(m.id)
    for rows in connection.execute(query.execution_options(yield_per=2000)).partitions():
        yield from (_measurement(row, campaign) for row in rows)


def assayed(connection: Connection, campaign: Campaign, limit: int) -> list[Measurement]:
    """The newest spectra whose samples have a laboratory result."""
    ids = select(m.id).select_from(assays.join(measurements, ASSAYED))
    ids = ids.where(assays.c.campaign_id == campaign.id, m.kind == "spectrum")
    newest_ids = sorted(connection.scalars(ids.where(m.void_reason.is_(None))))[-limit:]
    return _fetch(connection, campaign, _FULL.where(m.id.in_(newest_ids)).order_by(m.id))


def originals(
    connection: Connection, campaign: Campaign, sample_ids: Sequence[str]
) -> list[Measurement]:
    """The spectra of these samples that are no quality check, in no order."""
    conditions = matching(campaign, Filters(kind="spectrum", purpose="sample"))
    return _fetch(connection, campaign, _FULL.where(*conditions, m.sample_id.in_(sample_ids)))


def by_active_model(
    connection: Connection, campaign: Campaign, spectra: Sequence[Measurement]
) -> list[Measurement]:
    """Those that the active copper model has scored, with its result, whichever is on show."""
    kept = {}
    if others := [each.id for each in spectra if not each.by_active_model]:
        query = select(results.c.measurement_id, results.c.revision, *_OUTCOME).where(
            results.c.model_id == campaign.copper_model, results.c.measurement_id.in_(others)
        )
        kept = {(row[0], row[1]): Outcome(*row[2:]) for row in connection.execute(query)}
    found = []
    for each in spectra:
        if each.by_active_model:
            found.append(each)
        elif outcome := kept.get((each.id, each.revision)):
            result = result_of(outcome, each.kind, campaign)
            found.append(replace(each, result=result, by_active_model=True))
    return found


def count(connection: Connection, campaign: Campaign, filters: Filters) -> int:
    query = select(func.count()).select_from(measurements).where(*matching(campaign, filters))
    return connection.execute(query).scalar_one()


def tally(connection: Connection, campaign: Campaign) -> dict[str, int]:
    """Spectra by their decision or, where there is none, by their status.

    In a real campaign the simulated ones count apart, as `simulated`.
    """
    answer: ColumnElement[Any] = func.coalesce(_decision(campaign), results.c.status)
    if not campaign.simulated:
        answer = case((m.simulated, "simulated"), else_=answer)
    query = select(answer.label("answer"), func.count()).select_from(
        measurements.join(results, ON_SHOW)
    )
    query = query.where(*matching(campaign, Filters(kind="spectrum"))).group_by("answer")
    return dict(connection.execute(query).all())


def sample_ids(connection: Connection, campaign: Campaign) -> list[str]:
    query = select(m.sample_id).where(*matching(campaign, Filters(kind="spectrum"))).distinct()
    return list(connection.scalars(query))


def last_check(connection: Connection, campaign: Campaign) -> tuple[Purpose | None, int]:
    """The newest standard, blank or duplicate, and the number of samples scanned since."""
    conditions = matching(campaign, Filters(kind="spectrum"))
    query = select(m.purpose, func.max(m.id)).where(*conditions, _IS_CHECK).group_by(m.purpose)
    purpose, id_ = max(connection.execute(query), key=lambda row: row[1], default=(None, ""))
    since = select(func.count()).select_from(measurements).where(*conditions, m.id > id_)
    return purpose, connection.execute(since).scalar_one()


def last_campaign(connection: Connection, source: Source) -> str | None:
    query = select(campaigns.c.name).join(measurements).where(m.source == source)
    name: str | None = connection.scalar(query.order_by(m.id.desc()).limit(1))
    return name


def outcomes(connection: Connection, ids: Sequence[str]) -> dict[str, Outcome]:
    query = select(m.id, *_OUTCOME).select_from(measurements.join(results, ON_SHOW))
    return {row[0]: Outcome(*row[1:]) for row in connection.execute(query.where(m.id.in_(ids)))}


def history(connection: Connection, measurement_id: str) -> list[tuple[int, str, Outcome]]:
    """Every result of a measurement, oldest first, with its revision and time."""
    query = select(results.c.revision, results.c.created_at, *_OUTCOME)
    # Naming every model lets the primary key find the rows.
    by_any = results.c.model_id.in_([NO_MODEL, *connection.scalars(select(models.c.id))])
    query = query.where(by_any, results.c.measurement_id == measurement_id)
    query = query.order_by("created_at", "revision")
    return [(row[0], row[1], Outcome(*row[2:])) for row in connection.execute(query)]


def _decision(campaign: Campaign) -> ColumnElement[Any]:
    """records.decide, for the database to filter and count by."""
    cutoff = campaign.settings.cutoff_pct
    if cutoff is None:
        return null()
    return case(
        (results.c.low >= cutoff, "ore"),
        (results.c.high < cutoff, "waste"),
        (results.c.low.is_not(None), "send_to_lab"),
    )


def _fetch(connection: Connection, campaign: Campaign, query: Executable) -> list[Measurement]:
    return [_measurement(row, campaign) for row in connection.execute(query)]


def _measurement(row: Sequence[Any], campaign: Campaign) -> Measurement:
    split = len(_OUTCOME)
    own = dict(zip(_OWN, row[split + 2 :], strict=True))
    outcome = Outcome(*row[:split])
    return Measurement(
        campaign=campaign.name,
        result=result_of(outcome, own["kind"], campaign),
        by_active_model=outcome.model_id == (campaign.model_for(own["kind"]) or NO_MODEL),
        lab_copper_pct=row[split],
        lab_qualifier=row[split + 1] or None,
        **own,
    )
