"""Scoring stored measurements again, as a job. Earlier results are kept."""

import threading
from dataclasses import replace

from pydantic import Field

from app.calibration import registry
from app.calibration.scoring import score_block
from app.domain.events import Actor
from app.domain.filters import Filters
from app.domain.job import Job
from app.domain.stamps import new_id, now
from app.domain.target import Kind
from app.domain.values import Name
from app.errors import ConflictError
from app.runs import in_runs
from app.site import Site
from app.store import events, jobs, measurements, signals
from app.store.claims import serialise
from app.store.jobs import Part

ROWS_PER_COMMIT = 1000
_MOST_COMMITS_PER_PART = 25
_PARTS_WANTED = 16


class Rescore(Filters):
    model: Name | None = Field(None, description="By default the campaign's active models")


def start(site: Site, order: Rescore, actor: Actor) -> Job:
    campaign = site.campaign(order.campaign)
    models: dict[Kind, str | None] = {k: campaign.model_for(k) for k in ("spectrum", "sonar")}
    if order.model:
        models = {registry.usable_as(registry.get(site, order.model), campaign): order.model}
    models = {kind: id_ for kind, id_ in models.items() if id_ and order.kind in (None, kind)}
    if not models:
        raise ConflictError(f"There is no model to score the {order.kind} measurements with.")
    filters = Filters(**order.model_dump(exclude={"model"}))
    if len(models) == 1:
        filters = filters.model_copy(update={"kind": next(iter(models))})
    job_id = new_id()
    with site.read() as connection:
        runs = signals.ids_in_runs(connection, campaign, filters, ROWS_PER_COMMIT)
        parts = _parts(job_id, [(run[-1], len(run)) for run in runs])
    total = sum(part.remaining for part in parts)
    shown = models.get("spectrum") or models.get("sonar")
    job = Job(
        job_id,
        "rescore",
        campaign.name,
        "queued" if total else "done",
        0,
        total,
        now(),
        shown,
        None,
    )
    with site.write() as connection:
        serialise(connection, f"jobs {campaign.id}")
        for other in jobs.active(connection, campaign.id):
            if other.kind == "rescore" and other.model != shown:
                raise ConflictError(
                    f"Job {other.id} is re-scoring this campaign with another model. "
                    "Wait for it, or cancel it."
                )
        jobs.add(connection, campaign.id, job, {"filters": vars(filters), "models": models}, parts)
        events.add(connection, campaign.id, actor, "rescore_started", job.id, model=shown)
    return job


def run(site: Site, part: Part, stop: threading.Event) -> None:
    """Safe to run twice at once, and to stop anywhere: a commit holds results and progress."""
    with site.read() as connection:
        order = jobs.order(connection, part.job_id)
    filters = Filters(**order["filters"])
    campaign = site.campaign(filters.campaign)
    while part.remaining and not stop.is_set():
        with site.read() as connection:
            blocks = signals.blocks_between(
                connection, campaign, filters, part.after_id, part.last_id, ROWS_PER_COMMIT
            )
        outcomes = [score_block(site, order["models"][block.kind], block) for block in blocks]
        used = {scores[0].model_id: site.model(scores[0].model_id) for scores in outcomes}
        count = sum(len(block.rows) for block in blocks)
        reached = max((block.revisions[-1][0] for block in blocks), default=part.last_id)
        # Rows may have joined or left the filter since they were counted.
        ended = count < ROWS_PER_COMMIT or reached == part.last_id
        after = replace(
            part, after_id=reached, remaining=0 if ended else max(part.remaining - count, 1)
        )
        with site.write() as connection:
            for block, scores in zip(blocks, outcomes, strict=True):
                measurements.add_results(connection, block.revisions, scores)
            for model_id, model in used.items():
                measurements.show_results(
                    connection,
                    campaign,
                    filters,
                    part.after_id,
                    reached,
                    model_id,
                    model.card.simulated,
                )
            if not jobs.advance(connection, part, after):
                connection.rollback()
                return
        part = after


def _parts(job_id: str, runs: list[tuple[str, int]]) -> list[Part]:
    """Enough parts for several workers to share, from each commit's last id and row count."""
    size = min(len(runs) // _PARTS_WANTED + 1, _MOST_COMMITS_PER_PART)
    parts, after_id = [], ""
    for some in in_runs(runs, size):
        parts.append(Part(new_id(), job_id, after_id, some[-1][0], sum(n for _, n in some)))
        after_id = some[-1][0]
    return parts
