"""Imports. Each is known by its event, whose id its measurements carry."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from app.errors import NotFoundError
from app.store.bulk import among
from app.store.tables import campaigns, events, measurements, scans

e, m = events.c, measurements.c


class StoredImport(NamedTuple):
    id: str
    campaign: str
    at: str
    author: str
    detail: dict[str, Any]


# Files that a watched folder stores have the same kind of event, with the campaign as its subject.
_IMPORTS = (
    select(e.id, campaigns.c.name, e.at, e.actor, e.detail)
    .join(campaigns)
    .where(e.action == "files_imported", e.subject == e.id)
)


def find(connection: Connection, import_id: str) -> StoredImport | None:
    row = connection.execute(_IMPORTS.where(among(e.id, [import_id]))).first()
    return StoredImport(*row) if row else None


def get(connection: Connection, import_id: str) -> StoredImport:
    if stored := find(connection, import_id):
        return stored
    raise NotFoundError(f"There is no import with the id {import_id!r}.", "no_such_import")


def newest(connection: Connection, campaign_id: str, limit: int) -> list[StoredImport]:
    query = _IMPORTS.where(e.campaign_id == campaign_id).order_by(e.id.desc()).limit(limit)
    return [StoredImport(*row) for row in connection.execute(query)]


def that_stored(connection: Connection, measurement_ids: Iterable[str]) -> list[StoredImport]:
    """The imports of these measurements, newest first."""
    ids = set(connection.scalars(select(m.import_id).where(among(m.id, measurement_ids))))
    query = _IMPORTS.where(among(e.id, ids - {None})).order_by(e.id.desc())
    return [StoredImport(*row) for row in connection.execute(query)]


def undone(connection: Connection, import_ids: Iterable[str | None]) -> set[str]:
    query = select(e.subject).where(among(e.subject, import_ids), e.action == "import_undone")
    return set(connection.scalars(query))


def in_use(connection: Connection, import_ids: Iterable[str]) -> dict[str | None, int]:
    """How many measurements of each are not voided."""
    query = select(m.import_id, func.count()).where(m.import_id.is_not(None))
    query = query.where(among(m.import_id, import_ids), m.void_reason.is_(None))
    return dict(connection.execute(query.group_by(m.import_id)).all())


def void_reasons(connection: Connection, campaign_id: str, import_id: str) -> dict[str, str | None]:
    """For each measurement of an import that is still in its campaign."""
    query = select(m.id, m.void_reason, m.campaign_id).where(m.import_id == import_id)
    return {id_: why for id_, why, owner in connection.execute(query) if owner == campaign_id}


def voided_for(connection: Connection, campaign_id: str, reason: str) -> dict[str, str | None]:
    """Each with the id of its import."""
    query = select(m.id, m.import_id).where(m.campaign_id == campaign_id, m.void_reason == reason)
    return dict(connection.execute(query).all())


def holders(connection: Connection, campaign_id: str, digests: Iterable[str]) -> dict[str, str]:
    """The measurement that has each of these scans, where one that is not voided does."""
    query = select(scans.c.digest, m.id, m.campaign_id).join(measurements)
    rows = connection.execute(query.where(among(scans.c.digest, digests), m.void_reason.is_(None)))
    return {digest: id_ for digest, id_, owner in rows if owner == campaign_id}


def from_files(
    connection: Connection, sample_keys: Iterable[str], condition: str | None
) -> dict[str, list[str]]:
    """For each sample that has any, its measurements from instrument files, newest first."""
    query = select(m.id, m.sample_key, m.source, m.condition)
    query = query.where(among(m.sample_key, sample_keys), m.void_reason.is_(None))
    found: dict[str, list[str]] = {}
    for id_, key, source, own in sorted(connection.execute(query), reverse=True):
        if source in ("file", "folder") and own == condition:
            found.setdefault(key, []).append(id_)
    return found
