"""Choosing the model that a campaign's new measurements get their results from."""

from dataclasses import dataclass

from pydantic import Field

from app.calibration import registry, rescoring
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event, ModelActivated, ModelRolledBack
from app.domain.filters import Filters
from app.domain.spelling import fold
from app.domain.target import COPPER, MAIN_TARGET, Target
from app.domain.values import Name, Value
from app.errors import ConflictError, NotFoundError
from app.site import Site
from app.store import campaigns, models, results


class _Switch(Value):
    rescore: bool = Field(False, description="Also start a job that re-scores what is stored")


class Activation(_Switch):
    model: Name


class Rollback(_Switch):
    target: Name = COPPER
    model: Name | None = Field(None, description="The model to reject; by default the active one")


@dataclass(frozen=True)
class ModelDeactivated(Event):
    target: str
    model: str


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
        target = _target(campaign, asked.target) or Target(asked.target)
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


def deactivate(site: Site, name: str, analyte: str, actor: Actor) -> Campaign:
    """Its results go off show but are kept, and a rollback brings its model back."""
    with changing(site, actor) as change:
        campaign = change.campaign(name)
        if (target := _target(campaign, analyte)) is None:
            raise NotFoundError(f"Campaign {name!r} has no model of {analyte!r}.", "no_such_target")
        if target.name in MAIN_TARGET.values():
            raise ConflictError(
                f"Every campaign predicts {target.name}. Roll back, or activate another model.",
                "main_target",
            )
        if target.model:
            stopped = Target(target.name, None, target.model)
            campaigns.set_target(change.connection, campaign.id, stopped)
            results.hide_target(change.connection, campaign.id, target.name)
            rescoring.stop_other_models(change, campaign, target.name, None)
            change.record(campaign, ModelDeactivated(name, target.name, target.model))
        return change.answer(campaigns.get(change.connection, campaign.name))


def _target(campaign: Campaign, name: str) -> Target | None:
    return next((own for own in campaign.targets.values() if fold(own.name) == fold(name)), None)


def _after_switch(
    change: Change, campaign: Campaign, target: str, model_id: str, rescore: bool
) -> Campaign:
    rescoring.stop_other_models(change, campaign, target, model_id)
    if rescore:
        rescoring.begin(change, campaign, {target: model_id}, Filters(campaign=campaign.name))
    return change.answer(campaigns.get(change.connection, campaign.name))
