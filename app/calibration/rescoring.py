"""Scoring stored measurements again, as a job. Earlier results are kept."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from app.calibration import registry
from app.calibration.grading import grade_blocks
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, RescoreStarted
from app.domain.filters import Filters
from app.domain.job import Job, JobRequest
from app.domain.target import COPPER, kind_of
from app.domain.values import Name
from app.errors import ConflictError
from app.jobs import queue
from app.jobs.queue import Commit, Task
from app.site import Site
from app.store import measurements, models, postgres, results, signals

ROWS_PER_STEP = 1000


class Rescore(Filters):
    model: Name | None = Field(None, description="By default the campaign's active models")


class RescoreJob(JobRequest):
    kind: ClassVar[str] = "rescore"

    filters: Filters
    models: dict[str, str]
    """By target."""


def start(site: Site, asked: Rescore, actor: Actor) -> Job:
    with changing(site, actor) as change:
        campaign = change.campaign(asked.campaign)
        chosen = {name: own.model for name, own in campaign.targets.items() if own.model}
        if asked.model:
            stored = models.get(change.connection, asked.model)
            chosen = {registry.target_in(campaign, stored): stored.id}
        chosen = {name: id_ for name, id_ in chosen.items() if asked.kind in (None, kind_of(name))}
        if not chosen:
            raise ConflictError(
                f"There is no model to score the {asked.kind} measurements with.", "no_model"
            )
        filters = Filters(**asked.model_dump(exclude={"model"}))
        return change.answer(begin(change, campaign, chosen, filters))


def begin(change: Change, campaign: Campaign, chosen: dict[str, str], filters: Filters) -> Job:
    """It takes the place of any re-score of the same targets that is under way."""
    for job, request in queue.under_way(change, campaign, RescoreJob):
        if request.models.keys() & chosen.keys():
            queue.cancel(change, campaign, job, "A newer re-score has taken its place.")
    if len(kinds := {*map(kind_of, chosen)}) == 1:
        filters = filters.model_copy(update={"kind": kinds.pop()})
    named = chosen.get(COPPER) or next(iter(chosen.values()))
    request = RescoreJob(filters=filters, models=chosen)
    job = queue.start_over(change, campaign, request, filters, ROWS_PER_STEP, named)
    change.record(campaign, RescoreStarted(job.id, named))
    return job


def stop_other_models(change: Change, campaign: Campaign, target: str, active: str | None) -> None:
    """So that a model which has just been replaced puts no more of its results on show."""
    for job, request in queue.under_way(change, campaign, RescoreJob):
        if request.models.get(target, active) != active:
            queue.cancel(change, campaign, job, "Its model is no longer the active one.")


def run(task: Task[RescoreJob]) -> None:
    site, chosen = task.site, task.request.models

    def step(ids: Sequence[str]) -> Commit:
        with site.read() as connection:
            blocks = signals.blocks(connection, ids)
        graded = dict(grade_blocks(site, chosen, blocks))

        def commit(change: Change, campaign: Campaign) -> None:
            postgres.plan_by_key(change.connection)
            # One that was revised or moved meanwhile already has the active model's result.
            present = measurements.present(change.connection, campaign.id, ids)
            for target, found in graded.items():
                if found := [each for each in found if each[0] in present]:
                    own_ids = [id_ for (id_, _), _ in found]
                    results.hide(change.connection, own_ids, target)
                    results.show(change.connection, target, found)
                    if site.model(chosen[target]).card.simulated:
                        measurements.mark_simulated(change.connection, own_ids)

        return commit

    task.work_through(task.request.filters, ROWS_PER_STEP, step)
