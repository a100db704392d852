"""What sonar returns turned out to be. Confirmed labels are to sonar what assays are to rock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from app import limits
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.domain.sample import SampleRecord
from app.domain.spelling import fold
from app.domain.target import METAL, ROCK
from app.domain.values import Name, Value
from app.errors import ConflictError, NotFoundError
from app.site import Site
from app.store import calibration_rows, samples
from models.model import METAL_NAMES, ROCK_NAMES, are_rock_and_metal


class Confirmation(Value):
    labels: dict[Name, Name | None] = Field(
        min_length=1,
        max_length=limits.CALIBRATION_ROWS,
        description="By sample id, in any letter case; null takes a label back",
    )


@dataclass(frozen=True)
class LabelsConfirmed(Event):
    before: dict[str, str | None]
    after: dict[str, str | None]


def called(labels: tuple[str, ...]) -> tuple[str, ...]:
    """A model's labels as the service gives them: R and M, say, are `rock` and `metal`."""
    return (ROCK, METAL) if are_rock_and_metal(labels) else labels


def of_model(site: Site, campaign: Campaign) -> tuple[str, ...]:
    return called(site.model(str(campaign.sonar_model)).card.labels)


def spelt(label: str, known: tuple[str, ...]) -> str:
    """As the model spells it, so that `M`, `Mine` and `metal` don't become three labels."""
    names = {fold(each): each for each in known}
    for name, others in ((ROCK, ROCK_NAMES), (METAL, METAL_NAMES)):
        # 0 and 1 may as well be two of a campaign's own numbered labels.
        if name in known:
            names = dict.fromkeys(filter(str.isalpha, others), name) | names
    return names.get(fold(label), label)


def confirm(site: Site, name: str, asked: Confirmation, actor: Actor) -> dict[str, str | None]:
    """All or none. Returns the labels as they are stored, by sample id."""
    with changing(site, actor) as change:
        campaign = change.campaign(name)
        named = samples.named(change.connection, campaign.id, asked.labels)
        keys = [each.id for own in named.values() for each in own]
        measured = calibration_rows.with_returns(change.connection, keys)
        alike: dict[str, list[SampleRecord]] = {}
        for each in (each for own in named.values() for each in own if each.id in measured):
            alike.setdefault(fold(each.name), []).append(each)
        labels = {_only(id_, alike.get(fold(id_), [])): new for id_, new in asked.labels.items()}
        return change.answer(_put(change, campaign, labels))


def put_told(
    change: Change, campaign: Campaign, placed: Sequence[SampleRecord], told: Sequence[str | None]
) -> None:
    """Store the labels that came with new returns. Each list has one entry a return."""
    if any(told):
        latest = {sample.id: sample for sample in placed}
        pairs = zip(placed, told, strict=True)
        _put(change, campaign, {latest[sample.id]: label for sample, label in pairs if label})


def _put(
    change: Change, campaign: Campaign, labels: Mapping[SampleRecord, str | None]
) -> dict[str, str | None]:
    known = of_model(change.site, campaign)
    after = {sample: label and spelt(label, known) for sample, label in labels.items()}
    if new := {each: label for each, label in after.items() if label != each.confirmed_label}:
        samples.put(change.connection, [replace(s, confirmed_label=new[s]) for s in new])
        before = {each.name: each.confirmed_label for each in new}
        subject = next(iter(new)).id if len(new) == 1 else campaign.name
        change.record(campaign, LabelsConfirmed(subject, before, {s.name: new[s] for s in new}))
    return {sample.name: label for sample, label in after.items()}


def _only(sample_id: str, found: list[SampleRecord]) -> SampleRecord:
    found = [each for each in found if each.name == sample_id] or found
    if not found:
        raise NotFoundError(
            f"No sonar return has the sample id {sample_id!r}, so no label was stored.",
            "no_such_sample",
        )
    if len(found) > 1:
        raise ConflictError(
            f"{len(found)} samples have the id {sample_id!r}, so no label was stored. "
            "Correct their ids first.",
            "shared_id",
        )
    return found[0]
