"""Training a campaign's own copper model on its assays, as a job."""

import threading
from dataclasses import replace
from typing import Literal

import numpy as np

from app import limits
from app.calibration import registry
from app.calibration.spectra import as_matrix
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.events import Actor
from app.domain.job import Job
from app.domain.measurement import Measurement
from app.domain.stamps import new_id, now
from app.domain.values import Value
from app.errors import ConflictError
from app.site import Site
from app.store import events, jobs, search
from app.store.database import Connection
from app.store.jobs import Part
from models import modelfile

_STEPS = 100


class Calibrate(Value):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    method: Literal["vtelm", "vtelm-paper", "telm", "elm", "pls"] = "vtelm"


class _StoppedError(Exception):
    pass


def start(site: Site, order: Calibrate, actor: Actor) -> Job:
    campaign = site.campaign(order.campaign)
    job = Job(new_id(), "calibrate", campaign.name, "queued", 0, _STEPS, now(), None, None)
    with site.read() as connection:
        if not _assayed(connection, campaign):
            raise ConflictError(
                f"No sample in {campaign.name!r} has an assay to calibrate on. "
                "Import the laboratory's sheet first. Standards and blanks don't count, and "
                "simulated samples count only in a simulated campaign."
            )
    with site.write() as connection:
        jobs.add(
            connection, campaign.id, job, vars(order), [Part(new_id(), job.id, "", "", _STEPS)]
        )
        events.add(connection, campaign.id, actor, "calibration_started", job.id)
    return job


def run(site: Site, part: Part, stop: threading.Event) -> None:
    """The model is stored but not activated: someone reads its validation first."""
    from models.training import train

    with site.read() as connection:
        order = Calibrate(**jobs.order(connection, part.job_id))
        campaign = site.campaign(order.campaign)
        assayed = _assayed(connection, campaign)
        used, grid, rows = as_matrix(connection, assayed)
    if not used:
        raise ConflictError("No assayed sample has a good scan with wavelengths. Scan them again.")

    def advance(connection: Connection, remaining: int) -> None:
        present = jobs.open_part(connection, part.id)
        if present is None or stop.is_set():
            raise _StoppedError
        further = replace(present, remaining=min(remaining, present.remaining))
        if not jobs.advance(connection, present, further):
            raise _StoppedError

    def progress(done: int, total: int) -> None:
        with site.write() as connection:
            advance(connection, max(_STEPS - _STEPS * done // total, 1))

    try:
        model = train(
            rows,
            np.array([lab_grade(each) for each in used]),
            wavelengths_nm=grid,
            ids=[each.sample_id for each in used],
            groups=[each.qc_of or each.sample_id for each in used],
            target_name="copper",
            method=order.method,
            copper_unit="pct",
            simulated=campaign.simulated,
            provenance=f"Calibrated on the assays of campaign {campaign.name}",
            progress=progress,
        )
        left_out = len(assayed) - len(used)
        note = f"{left_out} bad, stale or short scans were left out." if left_out else None
        with site.write() as connection:
            advance(connection, 0)
            name = f"{campaign.name} {now()[:16].replace('T', ' ')}"
            kept = registry.keep(connection, modelfile.dump(model), name)
            jobs.deliver(connection, part.job_id, kept.id, note)
    except _StoppedError:
        return


def lab_grade(measurement: Measurement) -> float | None:
    """Half the detection limit for a grade below it; None for one above the laboratory's range."""
    grade, qualifier = measurement.lab_copper_pct, measurement.lab_qualifier
    if grade is None or qualifier == ">":
        return None
    return grade / 2 if qualifier == "<" else grade


def teaches(campaign: Campaign, measurement: Measurement) -> bool:
    """Standards and blanks stay out, so that they remain an independent check."""
    return (
        measurement.purpose in ("sample", "duplicate")
        and measurement.simulated == campaign.simulated
        and lab_grade(measurement) is not None
    )


def _assayed(connection: Connection, campaign: Campaign) -> list[Measurement]:
    found = search.assayed(connection, campaign, limits.CALIBRATION_ROWS)
    return [each for each in found if teaches(campaign, each)]
