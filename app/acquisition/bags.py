"""From an id to everything about its bag. Details always hang on the id, never on the screen."""

import re
from dataclasses import dataclass
from typing import Any

from app.acquisition import series
from app.acquisition.series import Position
from app.acquisition.state import ScanRequest
from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.domain.sample import Sample, SampleDetails, SampleRecord, joined
from app.domain.spelling import fold
from app.domain.values import checked
from app.errors import ConflictError, InvalidError
from app.ingest.placing import new_sample
from app.store import samples, scanned
from app.store.database import Connection

Fields = dict[str, Any]
_DEEPEST_M = 15_000
_PLACE = ("hole", "from_m", "to_m")
_NEAR_STEPS = 10
_BLK = re.compile(r"(?<![a-z])blk(?![a-z])", re.IGNORECASE)
"""It may also mean a block, so it means a blank only here, where the technician sees that."""


@dataclass(frozen=True)
class Bag:
    sample: Sample
    registered: bool = False
    scans: int = 0
    follows: str | None = None
    """The bag from which its depths follow on."""
    question: str | None = None
    """Why it is scanned only once somebody confirms it."""


def to_scan(connection: Connection, campaign: Campaign, request: ScanRequest) -> Sample:
    if request.offered:
        offer = series.next_id(connection, campaign, series.position(connection, campaign))
        if offer != request.sample_id:
            raise ConflictError(
                "The id on offer has changed meanwhile. Read the id from the bag.", "offer_changed"
            )
    bag = identify(connection, campaign, request)
    if bag.question and not request.confirmed:
        raise ConflictError(bag.question, "check_the_bag")
    return bag.sample


def identify(connection: Connection, campaign: Campaign, request: ScanRequest) -> Bag:
    told, name = request.sample, request.sample_id
    if request.guided and not all(0 <= (m or 0) <= _DEEPEST_M for m in (told.from_m, told.to_m)):
        raise InvalidError(f"A depth must lie between 0 and {_DEEPEST_M:,} m.", "unlikely_depth")
    named = samples.named(connection, campaign.id, [name])
    alike = named[name] or [each for own in named.values() for each in own]
    if request.guided:
        told = _without_anothers_place(campaign, told, alike)
    if known := [each for each in alike if request.guided or each.registered]:
        return _known(connection, told, known)
    has_register = samples.has_register(connection, campaign.id)
    bag = _new(connection, campaign, told, has_register) if request.guided else Bag(told)
    if has_register and not alike and new_sample(campaign, bag.sample).purpose == "sample":
        return Bag(bag.sample, question=f"{name} is not in the register.")
    return bag


def _without_anothers_place(campaign: Campaign, told: Sample, alike: list[SampleRecord]) -> Sample:
    """A hole or depth on the screen is the next bag's, so a quality check never takes it.

    The name of a standard or a blank says what it is, whatever was chosen.
    """
    fields = told.model_dump(exclude_unset=True)
    by_name = new_sample(campaign, Sample(sample_id=told.sample_id))
    if by_name.qc_of:
        fields |= {"sample_id": by_name.qc_of, "purpose": by_name.purpose, "qc_of": by_name.qc_of}
    elif not (told.purpose or alike) and (by_name.purpose == "blank" or _BLK.search(by_name.name)):
        fields["purpose"] = "blank"
    if (fields.get("purpose") or (alike[-1].purpose if alike else "sample")) != "sample":
        fields = {name: value for name, value in fields.items() if name not in _PLACE}
    return Sample(**fields)


def _known(connection: Connection, told: Sample, known: list[SampleRecord]) -> Bag:
    for each in reversed(known):
        same_hole = told.hole and each.hole and fold(told.hole) == fold(each.hole)
        spelt = {"sample_id": each.name} | ({"hole": each.hole} if same_hole else {})
        said = told.model_copy(update=spelt)
        # A bag that is itself a duplicate keeps its original.
        is_repeat = said.repeats_itself and each.purpose != "duplicate"
        again = {"purpose": "duplicate", "qc_of": None} if is_repeat else {}
        if both := joined(each, said.model_copy(update=dict.fromkeys(again))):
            details = {name: getattr(both, name) for name in SampleDetails.model_fields}
            sample = Sample(**details | said.model_dump(exclude_none=True) | again)
            scans = scanned.count_asked_for(connection, each.id)
            doubt = f"{each.name} is {_in_words(each)}, and has no scan yet to duplicate."
            return Bag(
                sample, each.registered, scans, question=doubt if is_repeat and not scans else None
            )
    last = known[-1]
    where = "in the register" if last.registered else "stored"
    return Bag(
        told,
        question=f"{last.name} is {where} as {_in_words(last)}. Scanning it with these details "
        "makes a second sample of the same id.",
    )


def _in_words(sample: SampleRecord) -> str:
    depths = (f"{m:g}" for m in (sample.from_m, sample.to_m) if m is not None)
    span = "–".join(depths)
    return ", ".join(filter(None, (f"a {sample.purpose}", sample.hole, span and f"{span} m")))


def _new(connection: Connection, campaign: Campaign, told: Sample, has_register: bool) -> Bag:
    at = series.position(connection, campaign)
    fields = told.model_dump(exclude_unset=True)
    if at.interrupted and fold(at.interrupted.sample_id) == fold(told.sample_id):
        fields = at.interrupted.model_dump(exclude_unset=True) | fields
    fields |= _as_a_check(campaign, fields, at)
    if fields["purpose"] == "standard" and not fields["qc_of"] and _standards(campaign):
        return Bag(checked(Sample, fields), question="It is not said which standard this is.")
    last = at.interrupted if at.interrupted and at.interrupted.purpose == "sample" else at.furthest
    if fields["purpose"] != "sample" or has_register or last is None:
        return Bag(checked(Sample, fields))
    expected = series.free_id_after(connection, campaign, last.sample_id)
    steps = series.steps_between(expected or "", told.sample_id)
    # An interrupted scan may have had a wrong id, so only the very next id is the bag below it.
    adjoins = "from_m" not in fields and (steps == 0 or last is not at.interrupted)
    sample = checked(Sample, _followed_on(last, fields, adjoins))
    if not adjoins or sample.from_m is None:
        return Bag(sample)
    doubt = f"{expected} was expected, so the depths of {told.sample_id} may be wrong."
    near_miss = steps and abs(steps) <= _NEAR_STEPS
    return Bag(sample, follows=last.sample_id, question=doubt if near_miss else None)


def _followed_on(last: Sample | Measurement, fields: Fields, adjoins: bool) -> Fields:
    """The same hole and the same length. A field that was sent, even as null, stands."""
    fields = {"hole": last.hole} | fields
    if adjoins and fold(fields["hole"] or "") == fold(last.hole or ""):
        fields["from_m"] = last.to_m
    if fields.get("from_m") is None or last.from_m is None or last.to_m is None:
        return fields
    return {"to_m": round(fields["from_m"] + last.to_m - last.from_m, 6)} | fields


def _as_a_check(campaign: Campaign, fields: Fields, at: Position) -> Fields:
    """The purpose, and what it checks where that goes without saying."""
    purpose, qc_of = fields.get("purpose") or "sample", fields.get("qc_of")
    if purpose == "standard" and len(standards := _standards(campaign)) == 1:
        qc_of = qc_of or standards[0]
    if purpose == "duplicate" and at.last_rock:
        qc_of = qc_of or at.last_rock.sample_id
    return {"purpose": purpose, "qc_of": qc_of}


def _standards(campaign: Campaign) -> list[str]:
    return names_of_checks(campaign)["standard"]


def names_of_checks(campaign: Campaign) -> dict[str, list[str]]:
    """The campaign's standards and its blanks, which share one list in the settings."""
    own = [new_sample(campaign, Sample(sample_id=name)) for name in campaign.settings.standards]
    return {
        purpose: [each.name for each in own if each.purpose == purpose]
        for purpose in ("standard", "blank")
    }
