"""The audit trail: who changed what, and when."""

import logging

from sqlalchemy import Connection, insert, select

from app.domain.events import Actor, Event
from app.domain.stamps import new_id, now
from app.store.tables import events

log = logging.getLogger(__name__)
_NEWEST = select(*(events.c[name] for name in Event.__dataclass_fields__)).order_by(
    events.c.id.desc()
)


def add(
    connection: Connection,
    campaign_id: str | None,
    actor: Actor,
    action: str,
    subject: str,
    /,
    **detail: object,
) -> None:
    event = Event(now(), actor, action, subject, detail)
    connection.execute(insert(events), vars(event) | {"id": new_id(), "campaign_id": campaign_id})
    log.info(action, extra={"fields": {"actor": actor, "subject": subject}})


def of_campaign(connection: Connection, campaign_id: str, limit: int) -> list[Event]:
    query = _NEWEST.where(events.c.campaign_id == campaign_id).limit(limit)
    return [Event(*row) for row in connection.execute(query)]


def about(connection: Connection, subject: str) -> list[Event]:
    return [Event(*row) for row in connection.execute(_NEWEST.where(events.c.subject == subject))]
