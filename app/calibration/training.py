"""Training a campaign's own model of an analyte, or of sonar labels, as a job."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from app.calibration import registry
from app.calibration.eligible import Account, fit_to_teach
from app.calibration.gathering import TrainingTable, gather
from app.change import Change, changing
from app.domain.assay import PER_PCT, Assay
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.decision import ROCK_TO_SORT
from app.domain.events import Actor, CalibrationStarted, ModelTrained
from app.domain.job import Job, JobRequest
from app.domain.measurement import Measurement
from app.domain.spelling import fold
from app.domain.stamps import now
from app.domain.target import COPPER, SONAR
from app.domain.values import Name
from app.errors import ConflictError
from app.jobs import queue
from app.jobs.queue import Task
from app.site import Site
from app.store import assays, calibration_rows, jobs, signals
from app.store.database import Connection
from drivers.scan import Floats
from models import modelfile
from models.arrays import Mask

STEPS = 100


class Calibrate(JobRequest):
    kind: ClassVar[str] = "calibrate"

    campaign: CampaignName = DEFAULT_CAMPAIGN
    target: Name = Field(COPPER, description="An analyte's symbol, or `sonar` for the labels")
    method: Literal["vtelm", "vtelm-paper", "telm", "elm", "pls", "socpnn-g"] | None = Field(
        None, description="By default `vtelm`, and `socpnn-g` for labels"
    )
    hold_out: tuple[Name, ...] = Field(
        (), max_length=1000, description="Holes to keep out of the model, and test it on"
    )


def start(site: Site, request: Calibrate, actor: Actor) -> Job:
    with changing(site, actor) as change:
        campaign = change.campaign(request.campaign)
        target = _target(change.connection, campaign, request.target)
        request = request.model_copy(update={"target": target})
        return change.answer(start_once(change, campaign, request))


def start_once(change: Change, campaign: Campaign, request: JobRequest) -> Job:
    """A second press, here or on another tablet, gets the job that is under way."""
    for job, earlier in queue.under_way(change, campaign, type(request)):
        if vars(earlier) == vars(request):
            return job
    job = queue.start(change, campaign, request, STEPS)
    change.record(campaign, CalibrationStarted(job.id))
    return job


def assayed_analytes(site: Site, campaign: Campaign) -> dict[str, int]:
    """What can be calibrated, with the number of samples that have a grade."""
    with site.read() as connection:
        return assays.analytes_of(connection, campaign.id)


def progress_of(task: Task[Any]) -> Callable[[int, int], None]:
    return lambda done, total: task.advance(max(STEPS - STEPS * done // total, 1))


def run(task: Task[Calibrate]) -> None:
    """The model is stored but not activated: someone reads its validation first."""
    from models.training import train

    campaign, asked = task.site.campaign(task.job.campaign), task.request
    with task.site.read() as connection:
        if asked.target == SONAR:
            table, target = _of_labels(connection, campaign)
        else:
            table, target = _of_analyte(connection, campaign, asked.target)
    holes = {fold(scan.hole): scan.hole for scan in table.scans if scan.hole}
    model = train(
        table.rows,
        **target,
        **table.columns(),
        hold_out=[holes.get(fold(hole), hole) for hole in asked.hold_out],
        rescans=table.rescans,
        instruments=[scan.instrument or "" for scan in table.scans],
        recipes=[scan.recipe_id or "" for scan in table.scans],
        left_out=table.account.left_out,
        method=asked.method,
        simulated=any(scan.simulated for scan in table.scans),
        provenance=f"Calibrated in campaign {campaign.name}",
        progress=progress_of(task),
    )
    card = replace(model.card, notes=(*model.card.notes, *table.account.notes))
    content = modelfile.dump(replace(model, card=card))
    message = " ".join(each.why for each in card.left_out if each.ids) or None

    def deliver(change: Change, campaign: Campaign) -> None:
        of = [] if asked.target == COPPER else [asked.target]
        name = " ".join([campaign.name, *of, now()[:16].replace("T", " ")])
        kept = registry.keep(change.connection, content, name)
        jobs.deliver(change.connection, task.job.id, kept.id, message)
        change.record(campaign, ModelTrained(kept.id, kept.name, task.job.id))

    task.advance(0, deliver)


def grades_of(table: TrainingTable, by_sample: Mapping[str, Assay]) -> tuple[Floats, Mask]:
    """Each row's grade in percent, or NaN; and which are only lower bounds."""
    found = [by_sample.get(scan.sample_key, Assay(np.nan)) for scan in table.scans]
    return np.array([_learnt(each) for each in found]), np.array(
        [each.qualifier == ">" for each in found]
    )


def lab_grade(measurement: Measurement) -> float | None:
    """The copper grade to train on; None for one above the laboratory's range."""
    grade, qualifier = measurement.lab_copper_pct, measurement.lab_qualifier
    if grade is None or qualifier == ">":
        return None
    return _learnt(Assay(grade, qualifier or ""))


def is_for_training(campaign: Campaign, measurement: Measurement) -> bool:
    """Standards and blanks stay out, so that they remain an independent check."""
    return (
        measurement.purpose in ROCK_TO_SORT
        and measurement.simulated == campaign.simulated
        and lab_grade(measurement) is not None
    )


def _learnt(assay: Assay) -> float:
    """Half the detection limit for a grade below it."""
    return assay.value_pct / 2 if assay.qualifier == "<" else assay.value_pct


def _target(connection: Connection, campaign: Campaign, asked: str) -> str:
    """As the campaign spells it. Raises if there is nothing to learn it from."""
    if fold(asked) == SONAR:
        if calibration_rows.labelled(connection, campaign.id):
            return SONAR
        raise ConflictError(
            f"No sonar return in {campaign.name!r} has a confirmed label. Enter them on the Sonar "
            "page, or import a table with a label column.",
            "no_labels",
        )
    known = assays.analytes_of(connection, campaign.id)
    target = next((each for each in known if fold(each) == fold(asked)), asked)
    keys = assays.grades(connection, campaign.id, target)
    if fit_to_teach(campaign, calibration_rows.of_samples(connection, keys, "spectrum"), Account()):
        return target
    others = ", ".join(each for each in known if each != target)
    raise ConflictError(
        f"No sample in {campaign.name!r} has both a good scan and an assay of {target} to "
        "calibrate on. Import the laboratory's sheet first. Standards and blanks don't count, and "
        "simulated samples count only in a simulated campaign."
        + f" There are assays of {others}."
        * bool(others),
        "no_assays",
    )


def _of_analyte(
    connection: Connection, campaign: Campaign, analyte: str
) -> tuple[TrainingTable, dict[str, Any]]:
    by_sample = assays.grades(connection, campaign.id, analyte)
    table = gather(connection, campaign, by_sample)
    grades_pct, at_least = grades_of(table, by_sample)
    unit = "pct" if analyte == COPPER else assays.units(connection)[analyte]
    return table, {
        "target": grades_pct * PER_PCT[unit],
        "target_name": "copper" if analyte == COPPER else analyte,
        "analyte": analyte,
        "unit": unit,
        "at_least": at_least,
        "skip_missing": True,
    }


def _of_labels(connection: Connection, campaign: Campaign) -> tuple[TrainingTable, dict[str, Any]]:
    """In the order measured, by which validation finds the runs of returns that are alike."""
    keys, account = calibration_rows.labelled(connection, campaign.id), Account()
    scans = fit_to_teach(campaign, calibration_rows.of_samples(connection, keys, "sonar"), account)
    if not scans:
        raise ConflictError("Every return that has a confirmed label is left out.", "no_labels")
    found = signals.get(connection, [scan.id for scan in scans])
    [(bands, _)] = Counter(len(found[scan.id].values) for scan in scans[::-1]).most_common(1)
    why = f"that lack the {bands} energies of the others"
    scans = account.keep(scans, lambda scan: len(found[scan.id].values) == bands, why)
    rows = np.array([found[scan.id].values for scan in scans])
    labels = [scan.confirmed_label for scan in scans]
    return TrainingTable(scans, None, rows, [], account), {"target": labels, "target_name": "label"}
