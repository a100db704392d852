"""Following and cancelling jobs."""

from app.change import changing
from app.domain.events import Actor
from app.domain.job import Job
from app.jobs import queue
from app.site import Site
from app.store import campaigns, jobs

JOBS_SHOWN = 20


def get(site: Site, job_id: str) -> Job:
    with site.read() as connection:
        return jobs.get(connection, job_id)


def newest(site: Site, campaign_name: str) -> list[Job]:
    with site.read() as connection:
        return jobs.newest(connection, campaigns.get(connection, campaign_name).id, JOBS_SHOWN)


def cancel(site: Site, job_id: str, actor: Actor) -> Job:
    """What the job has stored so far stays. A job that has ended is left as it is."""
    with changing(site, actor) as change:
        job = jobs.get(change.connection, job_id)
        queue.cancel(change, change.campaign(job.campaign), job)
        return change.answer(jobs.get(change.connection, job_id))
