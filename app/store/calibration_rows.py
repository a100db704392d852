"""What calibration needs to know of measurements, without their numbers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, func, select

from app.domain.sample import Purpose
from app.domain.target import Kind
from app.store.assays import IS_GRADE
from app.store.bulk import among
from app.store.tables import assays, jobs, measurements, models, results, samples, signals

m, s, r, a = measurements.c, samples.c, results.c, assays.c
_KEPT = m.void_reason.is_(None)


class Measured(NamedTuple):
    id: str
    sample_key: str
    sample_id: str
    purpose: Purpose
    """The sample's."""
    qc_of: str | None
    hole: str | None
    confirmed_label: str | None
    simulated: bool
    created_at: str
    instrument: str | None
    condition: str | None
    recipe_id: str | None
    fault: str | None
    """The status of a bad or stale scan."""


_MEASURED = select(
    *(m.id, m.sample_key, s.name, s.purpose, s.qc_of, s.hole, s.confirmed_label, m.simulated),
    *(m.created_at, m.instrument, m.condition, signals.c.recipe_id, signals.c.status),
).select_from(
    measurements.join(samples).join(
        signals, and_(signals.c.measurement_id == m.id, signals.c.revision == m.revision)
    )
)


def of_samples(connection: Connection, keys: Iterable[str], kind: Kind) -> list[Measured]:
    """Those that are not voided, oldest first."""
    query = _MEASURED.where(among(m.sample_key, keys), m.kind == kind, _KEPT)
    return sorted(map(Measured._make, connection.execute(query)))


def refusals(connection: Connection, ids: Sequence[str], reasons: Iterable[str]) -> dict[str, str]:
    """The first of these reasons that any model gave for each measurement's present signal."""
    # Naming every model lets the primary key find the rows.
    query = select(r.measurement_id, r.reason).join(measurements).where(r.revision == m.revision)
    query = query.where(among(r.model_id, connection.scalars(select(models.c.id)).all()))
    query = query.where(among(r.measurement_id, ids), among(r.reason, reasons))
    return dict(connection.execute(query.order_by(r.created_at.desc())).all())


def scanned_again(connection: Connection, campaign_id: str, limit: int) -> list[str]:
    """The keys of the samples that were last given a further spectrum."""
    query = select(m.sample_key).where(m.campaign_id == campaign_id, m.kind == "spectrum", _KEPT)
    query = query.group_by(m.sample_key).having(func.count() > 1)
    return list(connection.scalars(query.order_by(func.max(m.id).desc()).limit(limit)))


def labelled(connection: Connection, campaign_id: str) -> list[str]:
    query = select(s.id).where(s.campaign_id == campaign_id, s.confirmed_label.is_not(None))
    return list(connection.scalars(query))


def with_returns(connection: Connection, keys: Iterable[str]) -> set[str]:
    query = select(m.sample_key).where(among(m.sample_key, keys), m.kind == "sonar", _KEPT)
    return set(connection.scalars(query))


def first_assayed(connection: Connection, campaign_id: str, limit: int) -> set[str]:
    """The keys of the oldest samples that have a grade of any analyte."""
    query = select(a.sample_key).where(a.campaign_id == campaign_id, IS_GRADE).distinct()
    return set(connection.scalars(query.order_by(a.sample_key).limit(limit)))


def finished_jobs(connection: Connection, campaign_id: str, kind: str) -> list[str]:
    own = (jobs.c.campaign_id == campaign_id, jobs.c.kind == kind, jobs.c.state == "done")
    return list(connection.scalars(select(jobs.c.id).where(*own)))
