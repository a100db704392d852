"""Finding which of a campaign's analytes its spectra can predict, as a job."""

from dataclasses import dataclass
from typing import ClassVar

from app.calibration.gathering import gather
from app.calibration.training import grades_of, progress_of, start_once
from app.change import Change, changing
from app.domain.assay import PER_PCT, Unit
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.events import Actor, Event
from app.domain.job import Job, JobRequest
from app.errors import ConflictError
from app.jobs.queue import Task
from app.site import Site
from app.store import assays, calibration_rows, events


class Screen(JobRequest):
    kind: ClassVar[str] = "screen"

    campaign: CampaignName = DEFAULT_CAMPAIGN


@dataclass(frozen=True)
class Finding:
    analyte: str
    predictable: bool
    """Better than the mean by more than luck gives the best of so many analytes."""
    samples: int
    r2: float | None
    rmse: float | None
    unit: Unit
    problem: str | None
    """Why it could not be tried."""


@dataclass(frozen=True)
class Screening:
    at: str | None
    """None until the job has been run."""
    analytes: list[Finding]
    """The best first."""


@dataclass(frozen=True)
class AnalytesScreened(Event):
    """Its subject is the job. The findings are kept here and nowhere else."""

    analytes: list[Finding]


def start(site: Site, request: Screen, actor: Actor) -> Job:
    with changing(site, actor) as change:
        campaign = change.campaign(request.campaign)
        if not assays.analytes_of(change.connection, campaign.id):
            raise ConflictError(
                f"No sample in {campaign.name!r} has an assay. "
                "Import the laboratory's sheet first.",
                "no_assays",
            )
        return change.answer(start_once(change, campaign, request))


def run(task: Task[Screen]) -> None:
    from models.screening import screen

    campaign = task.site.campaign(task.job.campaign)
    with task.site.read() as connection:
        names, units = assays.analytes_of(connection, campaign.id), assays.units(connection)
        assayed = {name: assays.grades(connection, campaign.id, name) for name in names}
        table = gather(connection, campaign, {key for own in assayed.values() for key in own})
    grades = {name: grades_of(table, own) for name, own in assayed.items()}
    screened = screen(
        table.rows,
        {name: pct * PER_PCT[units[name]] for name, (pct, _) in grades.items()},
        at_least={name: bounds for name, (_, bounds) in grades.items()},
        progress=progress_of(task),
        **table.columns(),
    )
    found = [
        Finding(e.name, e.predictable, e.samples, e.r2, e.rmse, units[e.name], e.problem or None)
        for e in screened
    ]

    def deliver(change: Change, campaign: Campaign) -> None:
        change.record(campaign, AnalytesScreened(task.job.id, found))

    task.advance(0, deliver)


def latest(site: Site, campaign_name: str) -> Screening:
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        finished = calibration_rows.finished_jobs(connection, campaign.id, Screen.kind)
        entries = events.about(connection, finished)
    for entry in entries:
        if "analytes" in entry.detail:
            return Screening(entry.at, [Finding(**each) for each in entry.detail["analytes"]])
    return Screening(None, [])
