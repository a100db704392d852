"""Starting a job, and working through one of its parts."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import WORKER, JobCancelled
from app.domain.filters import Filters
from app.domain.job import Job, JobRequest, JobState
from app.domain.stamps import new_id, now
from app.runs import in_runs
from app.site import Site
from app.store import filtering, jobs
from app.store.jobs import Part

R = TypeVar("R", bound=JobRequest)

Commit = Callable[[Change, Campaign], None]
"""Stores what one step has worked out. It raises OvertakenError to have the step done again."""

_MOST_PARTS = 8
"""Each ends with a review of all the campaign's checks, so their number mustn't grow with it."""


class StoppedError(Exception):
    """The job was cancelled, the worker is stopping, or another worker has this part."""


class OvertakenError(Exception):
    """What a step read has changed since."""


def start(
    change: Change, campaign: Campaign, request: JobRequest, steps: int, model: str | None = None
) -> Job:
    """A job that one worker does whole, reporting its progress in so many steps."""
    return _add(change, campaign, request, [("", "", steps)], model)


def start_over(
    change: Change,
    campaign: Campaign,
    request: JobRequest,
    filters: Filters,
    step_size: int,
    model: str | None = None,
) -> Job:
    """A job over the matching measurements, in enough parts for several workers to share."""
    runs = filtering.ids_in_runs(change.connection, campaign, filters, step_size)
    steps = [(run[-1], len(run)) for run in runs]
    spans, after_id = [], ""
    for some in in_runs(steps, len(steps) // _MOST_PARTS + 1):
        spans.append((after_id, some[-1][0], sum(count for _, count in some)))
        after_id = some[-1][0]
    return _add(change, campaign, request, spans, model)


def under_way(change: Change, campaign: Campaign, kind: type[R]) -> list[tuple[Job, R]]:
    found = (job for job in jobs.active(change.connection, campaign.id) if job.kind == kind.kind)
    return [(job, kind.model_validate(jobs.request(change.connection, job.id))) for job in found]


def cancel(change: Change, campaign: Campaign, job: Job, why: str | None = None) -> None:
    """What the job has stored so far stays. A job that has ended is left as it is."""
    if jobs.end(change.connection, job.id, "cancelled", why):
        change.record(campaign, JobCancelled(job.id, why))


@dataclass
class Task(Generic[R]):
    """One worker's part of a job. It may run twice at once, and be stopped anywhere."""

    site: Site
    job: Job
    request: R
    part: Part
    stop: threading.Event

    def advance(self, remaining: int, commit: Commit | None = None, reached: str = "") -> None:
        """Store work and progress in one transaction, or raise StoppedError and store neither."""
        after = replace(self.part, after_id=reached, remaining=min(remaining, self.part.remaining))
        with changing(self.site, WORKER) as change:
            campaign = change.campaign(self.job.campaign, shared=True)
            if commit:
                commit(change, campaign)
                if not remaining:
                    change.review_holds(campaign)
            if self.stop.is_set() or not jobs.advance(change.connection, self.part, after):
                raise StoppedError
        self.part = after

    def work_through(
        self, filters: Filters, step_size: int, step: Callable[[Sequence[str]], Commit]
    ) -> None:
        """Call `step` with the ids of this part's measurements, a few at a time."""
        campaign = self.site.campaign(self.job.campaign)
        while (part := self.part).remaining:
            with self.site.read() as connection:
                ids = filtering.ids_between(
                    connection, campaign, filters, part.after_id, part.last_id, step_size
                )
            reached = ids[-1] if len(ids) == step_size else part.last_id
            # Rows may have joined or left the filter since they were counted.
            remaining = 0 if reached == part.last_id else max(part.remaining - len(ids), 1)
            with suppress(OvertakenError):
                self.advance(remaining, step(ids), reached)


def _add(
    change: Change,
    campaign: Campaign,
    request: JobRequest,
    spans: Sequence[tuple[str, str, int]],
    model: str | None,
) -> Job:
    total = sum(count for *_, count in spans)
    state: JobState = "queued" if total else "done"
    job = Job(new_id(), request.kind, campaign.name, state, 0, total, now(), model, None)
    parts = [Part(new_id(), job.id, *span) for span in spans]
    jobs.add(change.connection, campaign.id, job, request.model_dump(mode="json"), parts)
    return job
