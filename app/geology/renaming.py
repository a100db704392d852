"""Working stored spectra through again, after the library or the method has changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from app.change import changing
from app.domain.campaign import DEFAULT_CAMPAIGN, CampaignName
from app.domain.events import Actor, Event
from app.domain.filters import Filters
from app.domain.job import Job, JobRequest
from app.domain.values import Value
from app.geology import library, minerals
from app.jobs import queue
from app.jobs.queue import Commit, Task
from app.site import Site
from app.store import campaigns
from app.store import minerals as mineral_store
from models.minerals.identify import version

_SPECTRA = Filters(kind="spectrum")


class Rename(Value):
    campaign: CampaignName = DEFAULT_CAMPAIGN


class MineralsJob(JobRequest):
    kind: ClassVar[str] = "minerals"


@dataclass(frozen=True)
class MineralNamingStarted(Event):
    pass


@dataclass(frozen=True)
class Overview:
    method: str
    """Changes with the method and with the library."""
    answers: dict[str, int]
    """Spectra by their first group or, where none is named, their status."""
    outdated: int
    """Spectra that were named by another method or library."""
    waiting: int
    """Spectra that have yet to be counted."""


def overview(site: Site, campaign_name: str) -> Overview:
    with site.read() as connection:
        rows = mineral_store.tally(connection, campaigns.get(connection, campaign_name).id)
        present = version(library.present(connection))
    answers: Counter[str] = Counter()
    for _, answer, count in rows:
        answers[answer or ""] += count
    outdated = sum(count for method, _, count in rows if method not in (present, None))
    waiting = answers.pop("", 0)
    return Overview(present, dict(answers.most_common()), outdated, waiting)


def start(site: Site, asked: Rename, actor: Actor) -> Job:
    with changing(site, actor) as change:
        campaign = change.campaign(asked.campaign)
        for job, _ in queue.under_way(change, campaign, MineralsJob):
            queue.cancel(change, campaign, job, "A newer naming has taken its place.")
        job = queue.start_over(change, campaign, MineralsJob(), _SPECTRA, minerals.ROWS_PER_STEP)
        change.record(campaign, MineralNamingStarted(job.id))
        return change.answer(job)


def run(task: Task[MineralsJob]) -> None:
    def step(ids: Sequence[str]) -> Commit:
        with task.site.read() as connection:
            campaign = campaigns.get(connection, task.job.campaign)
            method, found = minerals.work_out(connection, campaign, ids)
        return lambda change, _: minerals.put(change.connection, method, found)

    task.work_through(_SPECTRA, minerals.ROWS_PER_STEP, step)
