"""Choosing the model that a campaign's new measurements get their results from."""

from pydantic import Field

from app.calibration import registry, rescoring
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, ModelActivated, ModelRolledBack
from app.domain.filters import Filters
from app.domain.spelling import fold
from app.domain.target import COPPER, Target
from app.domain.values import Name, Value
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns, models


class _Switch(Value):
    rescore: bool = Field(False, description="Also start a job that re-scores what is stored")


class Activation(_Switch):
    model: Name


class Rollback(_Switch):
    target: Name = COPPER
    model: Name | None = Field(None, description="The model to reject; by default the active one")


def activate(site: Site, name: str, asked: Activation, actor: Actor) -> Campaign:
    with changing(site, actor) as change:
        campaign = change.campaign(name)
        target = registry.target_in(campaign, models.get(change.connection, asked.model))
        if (replaced := campaign.model_of(target)) != asked.model:
            campaigns.set_target(
                change.connection, campaign.id, Target(target, asked.model, replaced)
            )
            change.record(campaign, ModelActivated(name, target, asked.model, replaced))
        return _after_switch(change, campaign, target, asked.model, asked.rescore)


def roll_back(site: Site, name: str, asked: Rollback, actor: Actor) -> Campaign:
    """One step, and only once: a retry or a second press can't bring the rejected model back."""
    with changing(site, actor) as change:
        campaign = change.campaign(name)
        alike = (own for own in campaign.targets.values() if fold(own.name) == fold(asked.target))
        target = next(alike, Target(asked.target))
        if asked.model not in (None, target.model):
            raise ConflictError(
                f"Model {asked.model} is no longer the active one, so nothing was rolled back.",
                "changed_meanwhile",
            )
        if (earlier := target.previous_model) is None:
            raise ConflictError(
                f"Campaign {name!r} has no earlier {target.name} model to go back to, or has "
                "already gone back to it. Any stored model can be activated by its id.",
                "nothing_to_roll_back",
            )
        campaigns.set_target(change.connection, campaign.id, Target(target.name, earlier))
        change.record(campaign, ModelRolledBack(name, target.name, earlier, target.model))
        return _after_switch(change, campaign, target.name, earlier, asked.rescore)


def _after_switch(
    change: Change, campaign: Campaign, target: str, model_id: str, rescore: bool
) -> Campaign:
    rescoring.stop_other_models(change, campaign, target, model_id)
    if rescore:
        rescoring.begin(change, campaign, {target: model_id}, Filters(campaign=campaign.name))
    return change.answer(campaigns.get(change.connection, campaign.name))
