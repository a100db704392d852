"""Creating campaigns, and changing their settings."""

from dataclasses import dataclass
from typing import Any

from app.calibration import registry
from app.change import Change, changing
from app.domain.campaign import (
    DEFAULT_CAMPAIGN,
    DEMO_CAMPAIGN,
    STANDING_IDS,
    Campaign,
    CampaignName,
    CampaignSettings,
    NewCampaign,
    SettingsEdit,
)
from app.domain.edits import changed_fields
from app.domain.events import Actor, CampaignConfigured, CampaignCreated, Event
from app.domain.spelling import fold
from app.domain.stamps import new_id
from app.domain.target import COPPER, SONAR, Target
from app.domain.values import Value, checked
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns
from app.store.claims import serialise
from app.store.database import Connection

DEMO_CUTOFF_PCT = 1.0


class NewName(Value):
    name: CampaignName


@dataclass(frozen=True)
class CampaignRenamed(Event):
    was: str


@dataclass(frozen=True)
class CampaignArchived(Event):
    pass


@dataclass(frozen=True)
class CampaignReopened(Event):
    pass


def ensure_standing(site: Site) -> None:
    if every(site):
        return
    with site.write() as connection:
        serialise(connection, "campaigns")
        if not campaigns.every(connection):
            demo = NewCampaign(name=DEMO_CAMPAIGN, simulated=True, cutoff_pct=DEMO_CUTOFF_PCT)
            _add(connection, STANDING_IDS[DEFAULT_CAMPAIGN], NewCampaign(name=DEFAULT_CAMPAIGN))
            copper_model = registry.keep_shipped(connection, "copper")
            _add(connection, STANDING_IDS[DEMO_CAMPAIGN], demo, copper_model)


def every(site: Site) -> list[Campaign]:
    with site.read() as connection:
        return campaigns.every(connection)


def create(site: Site, new: NewCampaign, actor: Actor) -> Campaign:
    with changing(site, actor) as change:
        claim_name(change.connection, new.name)
        _add(change.connection, new_id(), new)
        campaign = change.campaign(new.name)
        change.record(campaign, CampaignCreated(campaign.name))
        return change.answer(campaign)


def rename(site: Site, name: str, asked: NewName, actor: Actor) -> Campaign:
    with changing(site, actor) as change:
        claim_name(change.connection, asked.name, but=name)
        campaign = _not_standing(change.campaign(name), "renamed")
        if asked.name != name:
            campaigns.change(change.connection, campaign.id, name=asked.name)
            campaign = campaigns.get(change.connection, asked.name)
            change.record(campaign, CampaignRenamed(asked.name, name))
        return change.answer(campaign)


def archive(site: Site, name: str, archived: bool, actor: Actor) -> Campaign:
    """An archived campaign leaves the menu and takes no new data. All that it has stays."""
    with changing(site, actor) as change:
        campaign = change.campaign(name)
        if archived != campaign.archived:
            _not_standing(campaign, "archived")
            campaigns.change(change.connection, campaign.id, archived=archived)
            change.record(campaign, (CampaignArchived if archived else CampaignReopened)(name))
        return change.answer(campaigns.get(change.connection, name))


def configure(site: Site, name: str, edit: SettingsEdit, actor: Actor) -> Campaign:
    """The cut-off applies to all results at once; the other settings to scans from now on."""
    wanted = edit.model_dump(exclude_unset=True, exclude={"seen"})
    seen = edit.seen.model_dump(exclude_unset=True) if edit.seen else {}
    with changing(site, actor) as change:
        return change.answer(apply_settings(change, change.campaign(name), wanted, seen))


def apply_settings(
    change: Change, campaign: Campaign, wanted: dict[str, Any], seen: dict[str, Any]
) -> Campaign:
    present = campaign.settings.model_dump()
    if changes := changed_fields(present, wanted, seen):
        settings = checked(CampaignSettings, present | changes)
        campaigns.set_settings(change.connection, campaign.id, settings)
        before = {name: present[name] for name in changes}
        change.record(campaign, CampaignConfigured(campaign.name, before, changes))
    return campaigns.get(change.connection, campaign.name)


def claim_name(connection: Connection, name: str, but: str | None = None) -> None:
    serialise(connection, "campaigns")
    for other in campaigns.every(connection):
        if fold(other.name) == fold(name) and other.name != but:
            which = "an archived campaign" if other.archived else "a campaign"
            raise ConflictError(f"There is already {which} named {other.name!r}.", "name_taken")


def _not_standing(campaign: Campaign, done: str) -> Campaign:
    if campaign.name in STANDING_IDS:
        raise ConflictError(
            f"Every Orelight has a campaign {campaign.name!r}, so it can't be {done}.",
            "standing_campaign",
        )
    return campaign


def _add(
    connection: Connection, id_: str, new: NewCampaign, copper_model: str | None = None
) -> None:
    settings = CampaignSettings(**new.model_dump(exclude={"name", "simulated"}))
    campaigns.add(connection, id_, new.name, new.simulated, settings)
    sonar_model = registry.keep_shipped(connection, "sonar")
    for target in (Target(COPPER, copper_model), Target(SONAR, sonar_model)):
        campaigns.set_target(connection, id_, target)
