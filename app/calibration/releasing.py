"""Looking at a campaign's holds, and an admin's override of one."""

from dataclasses import dataclass

from pydantic import Field

from app.change import changing
from app.checks import holding
from app.checks.holding import HoldReleased
from app.domain.campaign import Campaign
from app.domain.events import Actor, AuditEntry
from app.domain.hold import Hold
from app.domain.values import Name, Value
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns, decisions
from app.store.database import Connection


class Release(Value):
    reason: Name = Field(description="Why the held grades can be believed")


@dataclass(frozen=True, kw_only=True)
class CountedHold(Hold):
    scans: int
    """The graded scans of rock that it holds and no assay has decided. Each counts once."""


@dataclass(frozen=True)
class Holds:
    holds: list[CountedHold]
    releases: list[AuditEntry]


def holds(site: Site, campaign_name: str) -> Holds:
    with site.read() as connection:
        return _holds(connection, campaigns.get(connection, campaign_name))


def release(site: Site, campaign_name: str, hold_id: str, asked: Release, actor: Actor) -> Holds:
    """It excuses the failures so far. Another failed check or drifted certificate holds again."""
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        hold = next((each for each in campaign.holds if each.id == hold_id), None)
        if hold is None:
            raise ConflictError(
                f"Campaign {campaign.name!r} has no hold {hold_id!r}. It may have been lifted.",
                "no_such_hold",
            )
        if hold.model not in (None, campaign.copper_model):
            raise ConflictError(
                "The model that drifted has been replaced. Re-score to grade these scans with "
                "the active one.",
                "rescore_needed",
            )
        change.record(campaign, HoldReleased(hold.id, asked.reason, hold.reason, hold.checks))
        return change.answer(_holds(change.connection, change.campaign(campaign_name)))


def _holds(connection: Connection, campaign: Campaign) -> Holds:
    counts = decisions.count_held(connection, campaign)
    found = [
        CountedHold(**vars(hold), scans=counts.get(hold.id, 0))
        for hold in campaign.holds
        if hold.id in counts or hold.model in (None, campaign.copper_model)
    ]
    return Holds(found, holding.releases(connection, campaign))
