"""What people have lately scanned in a campaign."""

from sqlalchemy import Connection, func, select

from app.domain.sample import Purpose
from app.store.filtering import IS_CHECK
from app.store.samples import is_good_scan
from app.store.tables import measurements

FOLDER = "folder"
"""The author of a file that nobody asked for."""
m = measurements.c
_IS_LIVE_SPECTRUM = (m.kind == "spectrum") & m.void_reason.is_(None)
_IS_ASKED_FOR = m.source.not_in(("file", "table")) & m.author.is_distinct_from(FOLDER)


def newest_ids(connection: Connection, campaign_id: str, limit: int) -> list[str]:
    """Without imports and unasked files, whose ids are file names and no series of bags."""
    query = select(m.id).where(m.campaign_id == campaign_id, _IS_LIVE_SPECTRUM, _IS_ASKED_FOR)
    return list(connection.scalars(query.order_by(m.id.desc()).limit(limit)))


def count_asked_for(connection: Connection, sample_key: str) -> int:
    query = select(func.count()).where(m.sample_key == sample_key, _IS_LIVE_SPECTRUM)
    unasked = m.author.is_distinct_from(FOLDER)
    return connection.execute(query.where(unasked)).scalar_one()


def last_check(connection: Connection, campaign_id: str, most: int) -> tuple[Purpose | None, int]:
    """The newest standard, blank or duplicate that was a good scan, and how many samples have
    been scanned since, up to `most`."""
    own = (m.campaign_id == campaign_id, _IS_LIVE_SPECTRUM)
    checks = select(m.purpose, func.max(m.id)).where(*own, IS_CHECK, is_good_scan(measurements))
    found = connection.execute(checks.group_by(m.purpose))
    purpose, id_ = max(found, key=lambda row: row[1], default=(None, ""))
    since = select(m.id).where(*own, m.id > id_, m.purpose == "sample").limit(most).subquery()
    return purpose, connection.execute(select(func.count()).select_from(since)).scalar_one()
