"""Reading measurements as users see them: with their sample, their results and their assay."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, case, exists, func, select

from app.domain import telling
from app.domain.assay import Assay
from app.domain.campaign import Campaign
from app.domain.decision import is_rock_to_sort
from app.domain.filters import Filters
from app.domain.hold import Moment
from app.domain.measurement import Measurement, Source
from app.domain.result import NO_MODEL, Estimate, Outcome
from app.domain.target import COPPER, MAIN_TARGET
from app.errors import NotFoundError
from app.store import campaigns as campaign_store
from app.store import filtering
from app.store import measurements as measurement_store
from app.store import minerals as mineral_store
from app.store import results as result_store
from app.store.bulk import among, keyed, listed
from app.store.decisions import ASSAYED, ON_SHOW
from app.store.filtering import matching
from app.store.samples import is_live
from app.store.tables import assays, campaigns, measurements, minerals, results, samples

m, s = measurements.c, samples.c
_other = samples.alias("namesake")
_has_own_position = m.latitude.is_not(None) | m.longitude.is_not(None)
_FIELDS = {
    **{name: m[name] for name in ("id", "sample_key", "kind", "purpose", "revision", "source")},
    **{name: m[name] for name in ("simulated", "created_at", "taken_at", "void_reason")},
    **{name: m[name] for name in ("author", "instrument", "condition")},
    **{name: s[name] for name in ("hole", "from_m", "to_m", "confirmed_label")},
    **{n: case((_has_own_position, m[n]), else_=s[n]) for n in ("latitude", "longitude")},
    "sample_id": s.name,
    "qc_of": case((m.purpose != s.purpose, s.name), else_=s.qc_of),
    "notes": func.coalesce(m.notes, s.notes),
    "lab_copper_pct": assays.c.value_pct,
    "lab_qualifier": func.nullif(assays.c.qualifier, ""),
    "shared_id": exists()
    .where(_other.c.campaign_id == s.campaign_id, _other.c.folded == s.folded)
    .where(_other.c.name == s.name, _other.c.id != s.id, is_live(_other)),
}
_RESULT_AT = len(_FIELDS) + len(mineral_store.FIELDS)
_BY_IDS = (
    select(*_FIELDS.values(), *mineral_store.FIELDS, result_store.MODEL_NAME, *result_store.OUTCOME)
    .select_from(measurements.join(samples).join(results, ON_SHOW).outerjoin(assays, ASSAYED))
    .outerjoin(minerals, mineral_store.NAMED)
    .where(keyed(m.id, "ids"))
)


def by_ids(connection: Connection, campaign: Campaign, ids: Sequence[str]) -> list[Measurement]:
    """In the order given."""
    rows = {row[0]: row for row in connection.execute(_BY_IDS, {"ids": listed(ids)}).all()}
    analytes: dict[str, dict[str, Estimate]] = {id_: {} for id_ in ids}
    if len(campaign.targets) > len(MAIN_TARGET):
        for each in result_store.on_show(connection, ids):
            if each.target not in MAIN_TARGET.values():
                found = telling.estimate(campaign, each.target, each.outcome, each.model_name)
                analytes[each.measurement_id][each.target] = found
    return [_measurement(campaign, rows[id_], analytes[id_]) for id_ in ids if id_ in rows]


def campaign_name(connection: Connection, measurement_id: str) -> str:
    names = measurement_store.campaign_names(connection, [measurement_id])
    if not names:
        raise NotFoundError(
            f"There is no measurement with the id {measurement_id!r}.", "no_such_measurement"
        )
    return names[measurement_id]


def get(connection: Connection, measurement_id: str) -> Measurement:
    campaign = campaign_store.get(connection, campaign_name(connection, measurement_id))
    return by_ids(connection, campaign, [measurement_id])[0]


def newest(
    connection: Connection,
    campaign: Campaign,
    filters: Filters,
    limit: int,
    before: str | None = None,
) -> list[Measurement]:
    query = matching(campaign, filters, m.id).order_by(m.id.desc()).limit(limit)
    ids = connection.scalars(query.where(m.id < before) if before else query).all()
    return by_ids(connection, campaign, ids)


def every(connection: Connection, campaign: Campaign, filters: Filters) -> Iterator[Measurement]:
    """Oldest first."""
    for ids in filtering.ids_in_runs(connection, campaign, filters, 2000):
        yield from by_ids(connection, campaign, ids)


def assayed(connection: Connection, campaign: Campaign, limit: int) -> list[Measurement]:
    """The newest spectra whose samples have a laboratory's copper grade, oldest first."""
    query = select(m.id).select_from(assays.join(measurements, ASSAYED))
    query = query.where(assays.c.campaign_id == campaign.id, m.void_reason.is_(None))
    return by_ids(connection, campaign, sorted(connection.scalars(query))[-limit:])


def originals(
    connection: Connection, campaign: Campaign, sample_keys: Sequence[str]
) -> list[Measurement]:
    """The spectra of these samples that are no quality check, oldest first."""
    query = select(m.id).where(among(m.sample_key, sample_keys), m.void_reason.is_(None))
    query = query.where(m.kind == "spectrum", m.purpose == "sample")
    return by_ids(connection, campaign, sorted(connection.scalars(query)))


def by_active_model(
    connection: Connection, campaign: Campaign, spectra: Sequence[Measurement]
) -> list[Measurement]:
    """Those that the active copper model has scored, with its result, whichever is on show."""
    others = [each.id for each in spectra if not each.by_active_model]
    stored = result_store.by_models(connection, [campaign.model_of(COPPER) or NO_MODEL], others)
    kept = {(each.measurement_id, each.revision): each for each in stored}
    found = []
    for each in spectra:
        if each.by_active_model:
            found.append(each)
        elif own := kept.get((each.id, each.revision)):
            found.append(with_outcome(campaign, each, own.outcome, own.model_name))
    return found


def with_outcome(
    campaign: Campaign, measurement: Measurement, outcome: Outcome, model_name: str | None
) -> Measurement:
    """The measurement as it would be with another result on show."""
    return replace(measurement, **_told(campaign, vars(measurement), outcome, model_name))


def last_campaign(connection: Connection, source: Source) -> str | None:
    query = select(campaigns.c.name).join(measurements).where(m.source == source)
    name: str | None = connection.scalar(query.order_by(m.id.desc()).limit(1))
    return name


def _measurement(
    campaign: Campaign, row: Sequence[Any], analytes: dict[str, Estimate]
) -> Measurement:
    own = dict(zip(_FIELDS, row, strict=False))
    own["minerals"] = mineral_store.of_row(row[len(_FIELDS) : _RESULT_AT])
    model_name, *outcome = row[_RESULT_AT:]
    own |= _told(campaign, own, Outcome(*outcome), model_name)
    return Measurement(campaign=campaign.name, analytes=analytes, **own)


def _told(
    campaign: Campaign, own: dict[str, Any], outcome: Outcome, model_name: str | None
) -> dict[str, Any]:
    """The fields of a measurement that follow from its result."""
    kind, purpose, void_reason = own["kind"], own["purpose"], own["void_reason"]
    lab_pct = own["lab_copper_pct"]
    result = telling.main_result(
        campaign,
        kind,
        outcome,
        model_name,
        to_sort=is_rock_to_sort(purpose, void_reason),
        assay=None if lab_pct is None else Assay(lab_pct, own["lab_qualifier"] or ""),
        scan=Moment(own["id"], own["taken_at"], own["instrument"]),
    )
    return {
        "result": result,
        "answer": telling.answer_of(result, purpose, void_reason),
        "by_active_model": result.model == campaign.model_of(MAIN_TARGET[kind]),
    }
