"""Training a campaign's own copper model on its assays, as a job."""

from typing import ClassVar, Literal

import numpy as np

from app import limits
from app.calibration import registry
from app.calibration.spectra import as_matrix
from app.change import Change, changing
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.decision import ROCK_TO_SORT
from app.domain.events import Actor, CalibrationStarted, ModelTrained
from app.domain.job import Job, JobRequest
from app.domain.measurement import Measurement
from app.domain.stamps import now
from app.errors import ConflictError
from app.jobs import queue
from app.jobs.queue import Task
from app.site import Site
from app.store import jobs, search
from app.store.database import Connection
from models import modelfile

_STEPS = 100


class Calibrate(JobRequest):
    kind: ClassVar[str] = "calibrate"

    campaign: CampaignName = DEFAULT_CAMPAIGN
    method: Literal["vtelm", "vtelm-paper", "telm", "elm", "pls"] = "vtelm"


def start(site: Site, request: Calibrate, actor: Actor) -> Job:
    with changing(site, actor) as change:
        campaign = change.campaign(request.campaign)
        if not _assayed(change.connection, campaign):
            raise ConflictError(
                f"No sample in {campaign.name!r} has an assay to calibrate on. "
                "Import the laboratory's sheet first. Standards and blanks don't count, and "
                "simulated samples count only in a simulated campaign.",
                "no_assays",
            )
        job = queue.start(change, campaign, request, _STEPS)
        change.record(campaign, CalibrationStarted(job.id))
        return change.answer(job)


def run(task: Task[Calibrate]) -> None:
    """The model is stored but not activated: someone reads its validation first."""
    from models.training import train

    campaign = task.site.campaign(task.job.campaign)
    with task.site.read() as connection:
        assayed = _assayed(connection, campaign)
        used, grid, rows = as_matrix(connection, assayed)
    if not used:
        raise ConflictError(
            "No assayed sample has a good scan with wavelengths. Scan them again.", "no_assays"
        )
    model = train(
        rows,
        np.array([lab_grade(each) for each in used]),
        wavelengths_nm=grid,
        ids=[each.sample_id for each in used],
        groups=[each.qc_of or each.sample_id for each in used],
        target_name="copper",
        method=task.request.method,
        copper_unit="pct",
        simulated=campaign.simulated,
        provenance=f"Calibrated on the assays of campaign {campaign.name}",
        progress=lambda done, total: task.advance(max(_STEPS - _STEPS * done // total, 1)),
    )
    left_out = len(assayed) - len(used)
    note = f"{left_out} bad, stale or short scans were left out." if left_out else None

    def deliver(change: Change, campaign: Campaign) -> None:
        name = f"{campaign.name} {now()[:16].replace('T', ' ')}"
        kept = registry.keep(change.connection, modelfile.dump(model), name)
        jobs.deliver(change.connection, task.job.id, kept.id, note)
        change.record(campaign, ModelTrained(kept.id, kept.name, task.job.id))

    task.advance(0, deliver)


def lab_grade(measurement: Measurement) -> float | None:
    """Half the detection limit for a grade below it; None for one above the laboratory's range."""
    grade, qualifier = measurement.lab_copper_pct, measurement.lab_qualifier
    if grade is None or qualifier == ">":
        return None
    return grade / 2 if qualifier == "<" else grade


def is_for_training(campaign: Campaign, measurement: Measurement) -> bool:
    """Standards and blanks stay out, so that they remain an independent check."""
    return (
        measurement.purpose in ROCK_TO_SORT
        and measurement.simulated == campaign.simulated
        and lab_grade(measurement) is not None
    )


def _assayed(connection: Connection, campaign: Campaign) -> list[Measurement]:
    found = search.assayed(connection, campaign, limits.CALIBRATION_ROWS)
    return [each for each in found if is_for_training(campaign, each)]
