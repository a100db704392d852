"""One transaction: what it changes, its events, and its caller's idempotency key."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic_core import to_json

from app import progress
from app.checks import holding
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.domain.reply import Reply
from app.domain.stamps import new_id
from app.site import Site
from app.store import campaigns, events, postgres, replies
from app.store.claims import serialise
from app.store.database import Connection

log = logging.getLogger(__name__)

T = TypeVar("T")


class Change:
    def __init__(self, site: Site, connection: Connection, actor: Actor) -> None:
        self.site, self.connection, self.actor = site, connection, actor
        self.events: list[Event] = []

    def campaign(self, name: str, *, shared: bool = False) -> Campaign:
        """The campaign, which no other change can alter or add to until this one ends.

        Take several in the order of their names. Changes that are `shared` go on side by side.
        """
        serialise(self.connection, f"campaign {name}", shared=shared)
        return campaigns.get(self.connection, name)

    def record(self, campaign: Campaign | None, event: Event, id_: str | None = None) -> None:
        """Call it once the change is made: almost any may start or lift a hold."""
        campaign_id = campaign.id if campaign else None
        if events.put(self.connection, id_ or new_id(), campaign_id, self.actor.name, event):
            self.events.append(event)
            if campaign and event.action not in holding.UNRELATED_ACTIONS:
                self.review_holds(campaign)

    def record_all(self, campaign: Campaign, many: Iterable[Event]) -> None:
        """As `record` for each, with one review of the holds."""
        for event in many:
            events.put(self.connection, new_id(), campaign.id, self.actor.name, event)
            self.events.append(event)
        self.review_holds(campaign)

    def review_holds(self, campaign: Campaign) -> None:
        """For a change to checks or their results that has no event of its own."""
        postgres.plan_by_key(self.connection, False)  # It reads the whole campaign's checks.
        holding.review(self.site, self.connection, campaign.name)

    def answer(self, result: T) -> T:
        """What the caller gets, and gets again if it sends the same call under the same key."""
        if self.actor.retry:
            replies.claim(self.connection, [Reply(*self.actor.retry, to_json(result))])
        return result


@contextmanager
def changing(site: Site, actor: Actor) -> Iterator[Change]:
    with site.write() as connection:
        yield (change := Change(site, connection, actor))
        progress.committing()
    # After the commit: a console that blocks must not hold up every other writer.
    for event in change.events:
        log.info(event.action, extra={"fields": {"actor": actor.name, "subject": event.subject}})
