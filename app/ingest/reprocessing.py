"""Making stored scans into reflectance again: under another recipe, or corrected for drift."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from app.calibration import grading
from app.change import Change, changing
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.events import Actor, ReprocessingStarted
from app.domain.filters import Filters
from app.domain.job import Job, JobRequest
from app.domain.measurement import PUT_ASIDE, Signal
from app.domain.recipe import Recipe, recipe_id
from app.domain.values import Value
from app.geology import minerals
from app.ingest.averaging import average
from app.jobs import queue
from app.jobs.queue import Commit, OvertakenError, Task
from app.site import Site
from app.store import measurements, recipes, references, results, scans, signals
from app.store.database import Connection
from app.store.results import Revision
from app.store.scans import StoredScan
from drivers.scan import Scan

MEASUREMENTS_PER_STEP = 50
_SPECTRA = Filters(kind="spectrum")


class Reprocess(Value):
    campaign: CampaignName = DEFAULT_CAMPAIGN


class ReprocessJob(JobRequest):
    kind: ClassVar[str] = "reprocess"

    recipe: Recipe


@dataclass(frozen=True)
class RecipeUse:
    id: str
    recipe: Recipe
    measurements: int
    present: bool
    """Whether it is the one that the campaign's settings now give."""


def recipes_in_use(connection: Connection, campaign: Campaign) -> list[RecipeUse]:
    """Spectra from tables and posts came ready-made, and have none."""
    return [
        RecipeUse(recipe_id(recipe), recipe, count, recipe == campaign.settings.recipe)
        for recipe, count in recipes.counts(connection, campaign.id).items()
    ]


def start(site: Site, asked: Reprocess, actor: Actor) -> Job:
    """Bring every stored scan to the campaign's present recipe."""
    with changing(site, actor) as change:
        campaign = change.campaign(asked.campaign)
        for job, _ in queue.under_way(change, campaign, ReprocessJob):
            queue.cancel(change, campaign, job, "A newer reprocessing has taken its place.")
        request = ReprocessJob(recipe=campaign.settings.recipe)
        job = queue.start_over(change, campaign, request, _SPECTRA, MEASUREMENTS_PER_STEP)
        change.record(campaign, ReprocessingStarted(job.id, recipe_id(request.recipe)))
        return change.answer(job)


def run(task: Task[ReprocessJob]) -> None:
    def step(ids: Sequence[str]) -> Commit:
        return reprocess(task.site, ids, recipe=task.request.recipe)

    task.work_through(_SPECTRA, MEASUREMENTS_PER_STEP, step)


def reprocess(
    site: Site,
    ids: Sequence[str],
    *,
    recipe: Recipe | None = None,
    next_ids: Mapping[str, str] | None = None,
    at_hand: Mapping[str, Scan] | None = None,
) -> Commit:
    """Rebuild one campaign's measurements from their scans. What comes out otherwise is revised.

    Without a `recipe` each keeps its own. `next_ids` gives white references the ones that have
    been found to follow them. Scans `at_hand`, by their file's id, need not be read again.
    """
    next_ids, at_hand = next_ids or {}, at_hand or {}
    with site.database.snapshot() as connection:
        rows, present = measurements.get(connection, ids), signals.get(connection, ids)
        due = [id_ for id_, own in present.items() if own.recipe]
        linked = [
            replace(s, next_reference_id=next_ids.get(s.reference_id or "", s.next_reference_id))
            for s in scans.of(connection, due)
        ]
        contents = scans.contents(connection, {s.file_id for s in linked} - at_hand.keys())
        later = references.get(connection, (stored.next_reference_id for stored in linked))
    repeats: dict[str, list[StoredScan]] = defaultdict(list)
    for stored in linked:
        repeats[stored.measurement_id].append(stored)
    rebuilt: dict[Revision, Signal] = {}
    for id_, own in repeats.items():
        row, old = rows[id_], present[id_]
        assert old.recipe and row.max_reference_age_s
        new = average(
            [at_hand.get(s.file_id) or s.read(contents[s.file_id], row.source) for s in own],
            recipe or old.recipe,
            row.max_reference_age_s,
            [later.get(stored.next_reference_id) for stored in own],
            row.source,
        )
        newly_unfit = new.fault and not old.fault  # An earlier release judged scans less well.
        if newly_unfit or (new.recipe, new.reference_ids) != (old.recipe, old.reference_ids):
            fault = old.fault if old.fault and old.fault.reason == PUT_ASIDE else new.fault
            rebuilt[id_, row.revision] = replace(new, instrument=old.instrument, fault=fault)

    def commit(change: Change, campaign: Campaign) -> None:
        read = {(id_, rows[id_].revision) for id_ in due}
        if measurements.present(change.connection, campaign.id, due) != read:
            raise OvertakenError
        scans.link(change.connection, linked)
        _revise(change, campaign, rebuilt)

    return commit


def _revise(change: Change, campaign: Campaign, rebuilt: dict[Revision, Signal]) -> None:
    if not rebuilt:
        return
    connection, new = change.connection, list(rebuilt.values())
    revisions = [(id_, number + 1) for id_, number in rebuilt]
    graded = grading.grade(change.site, campaign, [("spectrum", signal) for signal in new])
    signals.add(connection, revisions, new)
    measurements.set_revisions(connection, revisions)
    results.hide(connection, (id_ for id_, _ in revisions))
    grading.show(connection, revisions, graded)
    minerals.keep(connection, campaign, dict(zip(revisions, new, strict=True)))
