"""The audit trail: who changed what, where and when."""

import platform
from dataclasses import asdict, fields

from sqlalchemy import Connection, insert, or_, select, update

from app.domain.events import AuditEntry, Event
from app.domain.stamps import now
from app.store.bulk import among
from app.store.tables import events

e = events.c
_NEWEST = select(*(e[field.name] for field in fields(AuditEntry))).order_by(e.id.desc())


def put(
    connection: Connection, id_: str, campaign_id: str | None, actor: str, event: Event
) -> bool:
    """Whether it is new. Work that takes several commits puts its event with each, under one id."""
    detail = asdict(event)
    subject = detail.pop("subject")
    entry = AuditEntry(id_, now(), actor, platform.node(), event.action, subject, detail)
    if connection.execute(update(events).where(e.id == id_).values(detail=detail)).rowcount:
        return False
    connection.execute(insert(events), vars(entry) | {"campaign_id": campaign_id})
    return True


def of_campaign(
    connection: Connection, campaign_id: str, limit: int, before: str | None
) -> list[AuditEntry]:
    """With those that concern the whole site, such as a model's upload."""
    query = _NEWEST.where(or_(e.campaign_id == campaign_id, e.campaign_id.is_(None)))
    if before:
        query = query.where(e.id < before)
    return [AuditEntry(*row) for row in connection.execute(query.limit(limit))]


def of_kind(
    connection: Connection, campaign_id: str, action: str, subject: str | None = None
) -> list[AuditEntry]:
    query = _NEWEST.where(e.campaign_id == campaign_id, e.action == action)
    rows = connection.execute(query.where(e.subject == subject) if subject else query)
    return [AuditEntry(*row) for row in rows]


def about(connection: Connection, subjects: list[str]) -> list[AuditEntry]:
    return [
        AuditEntry(*row) for row in connection.execute(_NEWEST.where(among(e.subject, subjects)))
    ]
