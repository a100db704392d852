"""Laboratory results. A sample has at most one present grade for each analyte."""

from collections.abc import Mapping

from sqlalchemy import Connection, and_, insert, literal_column, select, update

from app.domain.assay import Assay
from app.domain.stamps import new_id, now
from app.store.bulk import among, insert_tuples
from app.store.tables import analytes, assays

a = assays.c
IS_GRADE = and_(a.role == literal_column("'grade'"), a.ended_at.is_(None))


def grades(connection: Connection, campaign_id: str, analyte: str) -> dict[str, Assay]:
    """By sample key."""
    query = select(a.sample_key, a.value_pct, a.qualifier)
    query = query.where(a.campaign_id == campaign_id, a.analyte == analyte, IS_GRADE)
    return {key: Assay(*rest) for key, *rest in connection.execute(query)}


def put_grades(
    connection: Connection,
    campaign_id: str,
    analyte: str,
    new: Mapping[str, Assay],
    file_id: str,
    certificate: str,
) -> None:
    """`new` is by sample key. The grades that these replace end, and stay on record."""
    at = now()
    insert_tuples(connection, analytes, [(analyte, "pct")], or_skip=True)
    earlier = update(assays).where(among(a.sample_key, new), a.analyte == analyte, IS_GRADE)
    connection.execute(earlier.values(ended_at=at))
    common = {"campaign_id": campaign_id, "analyte": analyte, "role": "grade", "created_at": at}
    common |= {"file_id": file_id, "certificate": certificate}
    rows = [
        {"id": new_id(), "sample_key": key, **common, **own._asdict()} for key, own in new.items()
    ]
    connection.execute(insert(assays), rows)


def hand_over(connection: Connection, from_key: str, to_key: str) -> None:
    """Give one sample's assays to another. Where both have a grade, the receiver's stands."""
    taken = connection.scalars(select(a.analyte).where(a.sample_key == to_key, IS_GRADE)).all()
    own = update(assays).where(a.sample_key == from_key)
    connection.execute(own.where(IS_GRADE, among(a.analyte, taken)).values(ended_at=now()))
    connection.execute(own.values(sample_key=to_key))
