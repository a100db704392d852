"""Creating campaigns, and changing their settings and active models."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from app.calibration import registry
from app.domain.campaign import (
    DEFAULT_CAMPAIGN,
    DEMO_CAMPAIGN,
    Campaign,
    CampaignSettings,
    NewCampaign,
)
from app.domain.events import Actor
from app.domain.stamps import new_id
from app.domain.values import checked
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns, events
from app.store.claims import serialise

DEMO_CUTOFF_PCT = 1.0


def ensure_standing(site: Site) -> None:
    if every(site):
        return
    with site.write() as connection:
        sonar = registry.keep_shipped(connection, "sonar")
        copper = registry.keep_shipped(connection, "copper")
        real, demo = CampaignSettings(), CampaignSettings(cutoff_pct=DEMO_CUTOFF_PCT)
        for campaign in (
            Campaign(new_id(), DEFAULT_CAMPAIGN, False, real, None, None, sonar),
            Campaign(new_id(), DEMO_CAMPAIGN, True, demo, copper, None, sonar),
        ):
            campaigns.add(connection, campaign)


def every(site: Site) -> list[Campaign]:
    with site.read() as connection:
        return campaigns.every(connection)


def create(site: Site, new: NewCampaign, actor: Actor) -> Campaign:
    settings = CampaignSettings(**new.model_dump(exclude={"name", "simulated"}))
    with site.write() as connection:
        sonar = registry.keep_shipped(connection, "sonar")
        campaign = Campaign(new_id(), new.name, new.simulated, settings, None, None, sonar)
        if not campaigns.add(connection, campaign):
            raise ConflictError(f"There is already a campaign named {new.name!r}.")
        events.add(connection, campaign.id, actor, "campaign_created", campaign.name)
    return campaign


def configure(site: Site, name: str, changes: dict[str, Any], actor: Actor) -> Campaign:
    """The cut-off applies to all results at once; the other settings to scans from now on."""

    def change(campaign: Campaign) -> Campaign:
        settings = checked(CampaignSettings, campaign.settings.model_dump() | changes)
        return replace(campaign, settings=settings)

    return _change(site, name, change, actor, "campaign_configured", changes)


def activate(site: Site, name: str, model_id: str, actor: Actor) -> Campaign:
    model = registry.get(site, model_id)

    def change(campaign: Campaign) -> Campaign:
        if registry.usable_as(model, campaign) == "sonar":
            return replace(campaign, sonar_model=model_id)
        if campaign.copper_model == model_id:
            return campaign
        return replace(campaign, copper_model=model_id, previous_copper_model=campaign.copper_model)

    return _change(site, name, change, actor, "model_activated", {"model": model_id})


def roll_back(site: Site, name: str, actor: Actor) -> Campaign:
    previous = site.campaign(name).previous_copper_model
    if previous is None:
        raise ConflictError(f"Campaign {name!r} has no earlier copper model to go back to.")
    return activate(site, name, previous, actor)


def _change(
    site: Site,
    name: str,
    change: Callable[[Campaign], Campaign],
    actor: Actor,
    action: str,
    detail: dict[str, Any],
) -> Campaign:
    with site.write() as connection:
        serialise(connection, f"campaign {name}")
        campaign = change(campaigns.get(connection, name))
        campaigns.save(connection, campaign)
        events.add(connection, campaign.id, actor, action, name, **detail)
    return campaign
