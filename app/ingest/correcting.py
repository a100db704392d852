"""Mending mistakes. Nothing is deleted, and each change is kept with its reason."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from app.calibration import grading
from app.change import Change, changing
from app.domain.campaign import Campaign, CampaignName
from app.domain.edits import changed_fields
from app.domain.events import (
    Actor,
    MeasurementCorrected,
    MeasurementMoved,
    MeasurementUnvoided,
    MeasurementVoided,
)
from app.domain.measurement import Measurement
from app.domain.sample import (
    Sample,
    SampleDetails,
    SampleRecord,
    joined,
    measured_as,
    refuse_negative_depths,
)
from app.domain.values import Name, Value, checked
from app.errors import ConflictError
from app.ingest import relabelling, scales
from app.ingest.placing import place
from app.ingest.recording import is_simulated
from app.site import Site
from app.store import measurements, results, samples, scans, search, signals


class Reasoned(Value):
    reason: Name


class SampleEdit(SampleDetails):
    sample_id: Name | None = None


class Correction(SampleEdit, Reasoned):
    """Only the fields that are sent change."""

    seen: SampleEdit | None = Field(
        None, description="The fields as you read them, so that no later change is undone"
    )


class Move(Reasoned):
    sample_id: Name | None = Field(None, description="By default the id that it has")
    campaign: CampaignName | None = Field(None, description="By default the one that it is in")


def correct(site: Site, measurement_id: str, correction: Correction, actor: Actor) -> Measurement:
    """Details belong to the sample, so they change for all its measurements.

    If a new id is another sample's, this measurement moves to that sample. Otherwise its own
    sample is renamed, with its other measurements, its assays and its duplicates. Each measurement
    gets an event of its own, which stays in its history wherever it is moved.
    """
    wanted = correction.model_dump(exclude_unset=True, exclude={"reason", "seen"})
    seen = correction.seen.model_dump(exclude_unset=True) if correction.seen else {}
    with changing(site, actor) as change:
        campaign, found = _held(change, measurement_id)
        before = _details(found)
        if changes := changed_fields(before, wanted, seen):
            checked(Sample, before | changes)
            refuse_negative_depths(changes.get("from_m"), changes.get("to_m"))
            sample = samples.get(change.connection, found.sample_key)
            name = changes.get("sample_id", "")
            if others := samples.named(change.connection, campaign.id, [name])[name]:
                sample, ids = _join(change, campaign, found, sample, others), [found.id]
            else:
                ids = [each.id for each in measurements.of_sample(change.connection, sample.id)]
            _edit(change, campaign, found.id, sample, changes)
            told = (correction.reason, {name: before[name] for name in changes}, changes)
            change.record_all(campaign, [MeasurementCorrected(id_, *told) for id_ in ids])
        return change.answer(search.get(change.connection, found.id))


def move(site: Site, measurement_id: str, asked: Move, actor: Actor) -> Measurement:
    """Give this measurement alone to another sample, which is started if there is none."""
    with changing(site, actor) as change:
        source, found = _held(change, measurement_id, asked.campaign)
        campaign = change.campaign(asked.campaign or source.name)
        before = {"sample_id": found.sample_id, "campaign": source.name}
        after = {"sample_id": asked.sample_id or found.sample_id, "campaign": campaign.name}
        if after == before:
            return change.answer(found)
        if campaign.id != source.id:
            _check_fits(change, campaign, found)
            scales.hold_stored(change, campaign, [found.id], source.scale)
        # Under the same id it is the same rock, and keeps its hole and depths.
        same = after["sample_id"] == found.sample_id
        told = checked(Sample, _details(found) if same else {"sample_id": after["sample_id"]})
        (sample,) = place(change.connection, campaign, [told])
        _attach(change, campaign, found, sample, told.repeats_itself)
        if campaign.id != source.id:
            _grade_anew(change, campaign, found)
        for each in {source.id: source, campaign.id: campaign}.values():
            change.record(each, MeasurementMoved(found.id, asked.reason, before, after))
        return change.answer(search.get(change.connection, found.id))


def void(site: Site, measurement_id: str, asked: Reasoned, actor: Actor) -> Measurement:
    with changing(site, actor) as change:
        campaign, found = _held(change, measurement_id)
        if found.void_reason:
            raise ConflictError(
                f"This measurement is already voided: {found.void_reason}", "already_voided"
            )
        measurements.change(change.connection, [found.id], void_reason=asked.reason)
        change.record(campaign, MeasurementVoided(found.id, asked.reason))
        return change.answer(search.get(change.connection, found.id))


def unvoid(site: Site, measurement_id: str, asked: Reasoned, actor: Actor) -> Measurement:
    """Re-scores pass voided measurements over, so it gets the active models' results now."""
    with changing(site, actor) as change:
        campaign, found = _held(change, measurement_id)
        if not found.void_reason:
            raise ConflictError("This measurement is not voided.", "not_voided")
        _refuse_stored_twice(change, campaign, found)
        scales.hold_stored(change, campaign, [found.id], campaign.scale)
        measurements.change(change.connection, [found.id], void_reason=None)
        relabelling.reunite(change, campaign, samples.get(change.connection, found.sample_key))
        _grade_anew(change, campaign, found)
        change.record(campaign, MeasurementUnvoided(found.id, asked.reason))
        return change.answer(search.get(change.connection, found.id))


def _held(
    change: Change, measurement_id: str, also: str | None = None
) -> tuple[Campaign, Measurement]:
    name = search.campaign_name(change.connection, measurement_id)
    held = {each: change.campaign(each) for each in sorted({name, also or name})}
    found = search.get(change.connection, measurement_id)
    if found.campaign != name:
        raise ConflictError("It has just been moved to another campaign.", "changed_meanwhile")
    return held[name], found


def _details(found: Measurement) -> dict[str, Any]:
    return {name: getattr(found, name) for name in Sample.model_fields}


def _join(
    change: Change,
    campaign: Campaign,
    found: Measurement,
    own: SampleRecord,
    others: list[SampleRecord],
) -> SampleRecord:
    """Move a measurement to the sample whose id it should have had."""
    sample = next((each for each in others if joined(each, own)), others[-1])
    _attach(change, campaign, found, sample, found.purpose != own.purpose)
    if samples.named(change.connection, campaign.id, [own.name])[own.name]:
        return sample
    # The wrong id stood for nothing else, so what was said under it was said of this rock.
    samples.follow_rename(change.connection, campaign.id, own.name, sample.name)
    filled = joined(sample, replace(own, purpose=sample.purpose)) or sample
    samples.put(change.connection, [filled])
    return filled


def _attach(
    change: Change, campaign: Campaign, found: Measurement, sample: SampleRecord, as_duplicate: bool
) -> None:
    measurements.change(
        change.connection,
        [found.id],
        campaign_id=campaign.id,
        sample_key=sample.id,
        purpose=measured_as(sample, as_duplicate),
        simulated=is_simulated(change.site, campaign, found.kind, sample.name),
    )


def _edit(
    change: Change,
    campaign: Campaign,
    measurement_id: str,
    sample: SampleRecord,
    changes: dict[str, Any],
) -> None:
    """Change the sample, and drop what this measurement said otherwise of the same fields."""
    shown = _details(search.get(change.connection, measurement_id))
    told = checked(Sample, shown | changes)
    fields = {"name" if name == "sample_id" else name: value for name, value in changes.items()}
    own: dict[str, Any] = {"notes": None, "folded_notes": None} if "notes" in changes else {}
    if changes.keys() & {"latitude", "longitude"}:
        fields |= {"latitude": told.latitude, "longitude": told.longitude}
        own |= {"latitude": None, "longitude": None}
    if changes.keys() & {"purpose", "qc_of"}:
        # A qc_of that only repeated the sample's own id says nothing once the purpose changes.
        if told.qc_of == shown["sample_id"] != sample.qc_of:
            told = told.model_copy(update={"qc_of": None})
        purpose, qc_of = (None, None) if told.repeats_itself else (told.purpose, told.qc_of)
        fields |= {"purpose": purpose or "sample", "qc_of": qc_of}
    sample = relabelling.save(change, campaign, sample, replace(sample, **fields))
    if "purpose" in fields:
        own["purpose"] = measured_as(sample, told.repeats_itself)
    if own:
        measurements.change(change.connection, [measurement_id], **own)


def _check_fits(change: Change, campaign: Campaign, found: Measurement) -> None:
    campaign.require_open()
    if found.simulated != campaign.simulated and (found.simulated or found.kind == "spectrum"):
        own, other = ("simulated", "real") if found.simulated else ("real", "simulated")
        raise ConflictError(
            f"This measurement is {own}, and campaign {campaign.name!r} is {other}. "
            "Void it, and scan or import it there.",
            "simulated_campaign",
        )
    _refuse_stored_twice(change, campaign, found)


def _refuse_stored_twice(change: Change, campaign: Campaign, found: Measurement) -> None:
    digests = [scan.digest for scan in scans.of(change.connection, [found.id])]
    if scans.known(change.connection, campaign.id, digests):
        raise ConflictError(
            f"Another measurement in {campaign.name!r} has the same scans. Void that one first.",
            "already_stored",
        )


def _grade_anew(change: Change, campaign: Campaign, found: Measurement) -> None:
    signal = signals.get(change.connection, [found.id])[found.id]
    graded = grading.grade(change.site, campaign, [(found.kind, signal)])
    results.hide(change.connection, [found.id])
    grading.show(change.connection, [(found.id, found.revision)], graded)
