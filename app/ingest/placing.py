"""Finding the sample that each new measurement belongs to, or starting one."""

import re
from collections.abc import Sequence

from app.domain.campaign import Campaign
from app.domain.sample import Sample, SampleRecord, joined
from app.domain.spelling import fold
from app.domain.stamps import new_id
from app.store import holes, samples
from app.store.database import Connection

_BLANK = re.compile(r"(?<![a-z])blank(?![a-z])", re.IGNORECASE)


def place(connection: Connection, campaign: Campaign, told: Sequence[Sample]) -> list[SampleRecord]:
    """Each one's sample, stored with what the telling added to it.

    Where an id is known with another hole, depth or purpose, a second sample takes the same id:
    neither is lost, and two rocks never share an assay or a composite.
    """
    known = samples.named(connection, campaign.id, (each.sample_id for each in told))
    hole_names = holes.ensure(connection, campaign.id, [each.hole for each in told if each.hole])
    placed, changed = [], {}
    for each in told:
        each = _as_its_sample(each, hole_names)
        namesakes = known[each.sample_id]
        for index, before in reversed(list(enumerate(namesakes))):
            if sample := joined(before, each):
                namesakes[index] = sample
                if sample != before:
                    changed[sample.id] = sample
                break
        else:
            sample = new_sample(campaign, each)
            namesakes.append(sample)
            changed[sample.id] = sample
        placed.append(sample)
    samples.put(connection, changed.values())
    return placed


def _as_its_sample(told: Sample, hole_names: dict[str, str]) -> Sample:
    if told.hole and told.hole != hole_names[told.hole]:
        told = told.model_copy(update={"hole": hole_names[told.hole]})
    return told.model_copy(update={"purpose": None, "qc_of": None}) if told.repeats_itself else told


def new_sample(campaign: Campaign, told: Sample) -> SampleRecord:
    """Unless the user says otherwise, an id that is a configured standard's name is that standard,
    and one with the word "blank" is a blank."""
    details = {name: value for name, value in vars(told).items() if value is not None}
    name = details.pop("sample_id")
    standard = next((n for n in campaign.settings.standards if fold(n) == fold(name)), None)
    if standard and not told.purpose:
        is_blank = "blank" in fold(standard) or not campaign.settings.standards[standard]
        details |= {"purpose": "blank" if is_blank else "standard", "qc_of": standard}
    elif not told.purpose and _BLANK.search(name):
        details["purpose"] = "blank"
    return SampleRecord(new_id(), campaign.id, name, **details)
