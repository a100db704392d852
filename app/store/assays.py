"""Laboratory results. A sample has at most one present grade for each analyte."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, and_, func, literal_column, select, update

from app.domain.assay import Assay, AssayRecord, Certificate, Unit
from app.domain.stamps import now
from app.domain.target import COPPER
from app.errors import NotFoundError
from app.store.bulk import among, insert_tuples
from app.store.tables import analytes, assays, samples

a = assays.c
IS_GRADE = and_(a.role == literal_column("'grade'"), a.ended_at.is_(None))


def grades(connection: Connection, campaign_id: str, analyte: str) -> dict[str, Assay]:
    """By sample key."""
    query = select(a.sample_key, a.value_pct, a.qualifier)
    query = query.where(a.campaign_id == campaign_id, a.analyte == analyte, IS_GRADE)
    return {key: Assay(*rest) for key, *rest in connection.execute(query)}


def any_graded(connection: Connection, sample_keys: Iterable[str], analyte: str) -> bool:
    query = select(a.id).where(among(a.sample_key, sample_keys), a.analyte == analyte, IS_GRADE)
    return connection.scalar(query.limit(1)) is not None


def analytes_of(connection: Connection, campaign_id: str) -> dict[str, int]:
    """The number of samples that have a grade, for each analyte that has any. Copper is first."""
    query = select(a.analyte, func.count()).where(a.campaign_id == campaign_id, IS_GRADE)
    counts = connection.execute(query.group_by(a.analyte)).all()
    return dict(sorted(counts, key=lambda row: (row[0] != COPPER, row[0])))


def units(connection: Connection) -> dict[str, Unit]:
    """The unit that each analyte is shown in. All are stored in percent."""
    return dict(connection.execute(select(analytes.c.symbol, analytes.c.unit)).all())


def name_analytes(connection: Connection, shown_in: Mapping[str, Unit]) -> None:
    """An analyte keeps the unit that it first came in."""
    insert_tuples(connection, analytes, sorted(shown_in.items()), or_skip=True)


def add(connection: Connection, records: Sequence[AssayRecord]) -> None:
    """Their analytes must have been named, and any grade that they replace must have ended."""
    insert_tuples(connection, assays, records)


def end(connection: Connection, ids: Iterable[str], at: str) -> None:
    connection.execute(update(assays).where(among(a.id, ids)).values(ended_at=at))


def get(connection: Connection, assay_id: str) -> AssayRecord:
    row = connection.execute(select(assays).where(a.id == assay_id)).first()
    if row is None:
        raise NotFoundError(f"There is no assay with the id {assay_id!r}.", "no_such_assay")
    return AssayRecord(*row)


def of_samples(connection: Connection, sample_keys: Iterable[str]) -> list[AssayRecord]:
    """Of every role, oldest first, with those that have ended."""
    rows = connection.execute(select(assays).where(among(a.sample_key, sample_keys)))
    return sorted(map(AssayRecord._make, rows), key=lambda each: (each.created_at, each.id))


def certificates(connection: Connection, campaign_id: str) -> list[Certificate]:
    """Newest first."""
    loaded_at, which = func.min(a.created_at), (a.certificate, a.file_id)
    query = select(*which, loaded_at, func.count(a.sample_key.distinct()), func.count())
    query = query.where(a.campaign_id == campaign_id, a.ended_at.is_(None)).group_by(*which)
    return [Certificate(*row) for row in connection.execute(query.order_by(loaded_at.desc()))]


def on_certificate(
    connection: Connection, campaign_id: str, certificate: Certificate
) -> list[AssayRecord]:
    """Those that stand."""
    query = select(assays).where(a.campaign_id == campaign_id, a.ended_at.is_(None))
    query = query.where(a.certificate == certificate.certificate, a.file_id == certificate.file_id)
    return list(map(AssayRecord._make, connection.execute(query.order_by(a.id))))


def sample_named(connection: Connection, campaign_id: str, sample_key: str) -> dict[str, str]:
    """The sample's id under its key, or nothing if the campaign has no such sample."""
    s = samples.c
    query = select(s.id, s.name).where(s.id == sample_key, s.campaign_id == campaign_id)
    return dict(connection.execute(query).all())


def hand_over(connection: Connection, from_key: str, to_key: str) -> None:
    """Give one sample's assays to another. Where both have a grade, the receiver's stands."""
    taken = connection.scalars(select(a.analyte).where(a.sample_key == to_key, IS_GRADE)).all()
    own = update(assays).where(a.sample_key == from_key)
    connection.execute(own.where(IS_GRADE, among(a.analyte, taken)).values(ended_at=now()))
    connection.execute(own.values(sample_key=to_key))
