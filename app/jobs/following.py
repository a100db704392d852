"""Following and cancelling jobs."""

from app.domain.events import Actor
from app.domain.job import Job
from app.site import Site
from app.store import campaigns, events, jobs

JOBS_SHOWN = 20


def get(site: Site, job_id: str) -> Job:
    with site.read() as connection:
        return jobs.get(connection, job_id)


def newest(site: Site, campaign_name: str) -> list[Job]:
    with site.read() as connection:
        return jobs.newest(connection, campaigns.get(connection, campaign_name).id, JOBS_SHOWN)


def cancel(site: Site, job_id: str, actor: Actor) -> Job:
    """What the job has stored so far stays. A job that has ended is left as it is."""
    with site.write() as connection:
        campaign = campaigns.get(connection, jobs.get(connection, job_id).campaign)
        if jobs.end(connection, job_id, "cancelled"):
            events.add(connection, campaign.id, actor, "job_cancelled", job_id)
        return jobs.get(connection, job_id)
