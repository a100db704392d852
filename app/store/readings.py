"""What one model read for the scans that test it: checks, duplicates and assayed samples."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, exists, literal_column, select

from app.domain.assay import Assay, AssayRecord
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.hold import Moment
from app.domain.result import Status
from app.domain.sample import Purpose
from app.store.assays import IS_GRADE
from app.store.bulk import among
from app.store.decisions import GRADE_ON_SHOW
from app.store.filtering import IS_CHECK
from app.store.tables import assays, dispatched_samples, measurements, results, samples

m, s, r, a, d = measurements.c, samples.c, results.c, assays.c, dispatched_samples.c


class Reading(NamedTuple):
    id: str
    taken_at: str | None
    instrument: str | None
    created_at: str
    sample_key: str
    purpose: Purpose
    sample_id: str
    qc_of: str | None
    model_id: str
    status: Status
    reason: str | None
    value: float | None
    low: float | None
    high: float | None
    condition: str | None = None

    @property
    def moment(self) -> Moment:
        return Moment(self.id, self.taken_at, self.instrument)


class Assayed(NamedTuple):
    reading: Reading
    assay: Assay
    certificate: str | None
    file_id: str | None
    assayed_at: str
    at_random: bool
    """It went to the laboratory in a dispatch's random share."""


_READING = (
    *m["id", "taken_at", "instrument", "created_at", "sample_key", "purpose"],
    *s["name", "qc_of"],
    *r["model_id", "status", "reason", "value", "low", "high"],
    m.condition,
)


def checks(connection: Connection, campaign: Campaign, model_id: str | None) -> list[Reading]:
    """Standards and blanks, as that model read them or, with None, as they are on show."""
    query = _readings(campaign, _by(model_id) if model_id else GRADE_ON_SHOW)
    query = query.where(m.campaign_id == campaign.id, IS_CHECK, m.purpose.not_in(ROCK_TO_SORT))
    return list(map(Reading._make, connection.execute(query).all()))


def duplicates(
    connection: Connection, campaign: Campaign, model_id: str, limit: int
) -> list[Reading]:
    """The newest that were graded, oldest first."""
    query = _readings(campaign, _by(model_id)).where(r.status == "ok")
    query = query.where(m.campaign_id == campaign.id, IS_CHECK, m.purpose == "duplicate")
    rows = connection.execute(query.order_by(m.id.desc()).limit(limit))
    return list(map(Reading._make, rows))[::-1]


def of_samples(
    connection: Connection, campaign: Campaign, model_id: str, sample_keys: Iterable[str]
) -> list[Reading]:
    """Their graded scans, but for standards and blanks. Oldest first."""
    # Given ids, the database looks each result up. Otherwise it reads all of the model's.
    ids = connection.scalars(select(m.id).where(among(m.sample_key, sample_keys))).all()
    query = _readings(campaign, _by(model_id)).where(among(r.measurement_id, ids))
    rows = connection.execute(query.where(r.status == "ok", m.purpose.in_(ROCK_TO_SORT))).all()
    return sorted(map(Reading._make, rows), key=lambda each: each.id)


def assayed(
    connection: Connection,
    campaign: Campaign,
    analyte: str,
    model_id: str,
    limit: int,
    coming: Sequence[AssayRecord] = (),
) -> list[Assayed]:
    """The graded scans, oldest first, of the scanned samples whose assays came last.

    Those that are `coming`, in a preview, are the very last, and not known to be drawn at random.
    """
    own = a["sample_key", "value_pct", "qualifier", "certificate", "file_id", "created_at"]
    query = select(*own, exists().where(d.sample_key == a.sample_key, d.why == "random"))
    query = query.where(a.campaign_id == campaign.id, a.analyte == analyte, IS_GRADE)
    query = query.where(exists().where(m.sample_key == a.sample_key))
    rows = connection.execute(query.order_by(a.created_at.desc(), a.sample_key.desc()).limit(limit))
    found: dict[str, Any] = {row[0]: (Assay(*row[1:3]), *row[3:]) for row in rows}
    if new := {e.sample_key: e for e in coming if (e.analyte, e.role) == (analyte, "grade")}:
        scanned = connection.scalars(select(m.sample_key).where(among(m.sample_key, new)))
        newest = (new[key] for key in sorted(set(scanned), reverse=True))
        added = {
            e.sample_key: (e.assay, e.certificate, e.file_id, e.created_at, False) for e in newest
        }
        found = dict(islice((added | found | added).items(), limit))
    scans = of_samples(connection, campaign, model_id, found) if found else []
    return [Assayed(each, *found[each.sample_key]) for each in scans]


def laboratory_repeats(
    connection: Connection, campaign_id: str, analyte: str, limit: int
) -> list[tuple[str, str, float, float]]:
    """The sample's id, the time, the grade and its repeat on the same sheet. The newest pairs in
    which neither is a limit, oldest first."""
    again = assays.alias("again").c
    query = select(s.name, again.created_at, a.value_pct, again.value_pct).where(
        again.campaign_id == campaign_id,
        again.analyte == analyte,
        again.role == literal_column("'repeat'"),
        again.ended_at.is_(None),
        again.qualifier == "",
        *(a[name] == again[name] for name in ("campaign_id", "analyte", "sample_key", "file_id")),
        IS_GRADE,
        a.qualifier == "",
        s.id == again.sample_key,
    )
    rows = connection.execute(query.order_by(again.id.desc()).limit(limit))
    return [tuple(row) for row in rows][::-1]


def _by(model_id: str) -> ColumnElement[bool]:
    return and_(r.model_id == model_id, r.measurement_id == m.id, r.revision == m.revision)


def _readings(campaign: Campaign, result: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    query = select(*_READING).select_from(measurements.join(samples).join(results, result))
    return query.where(
        m.kind == "spectrum",
        m.void_reason.is_(None),
        m.simulated == campaign.simulated,
    )
