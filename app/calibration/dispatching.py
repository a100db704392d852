"""Keeping a list that goes to the laboratory, and following it until its assays arrive."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from app import limits
from app.calibration.assay_matching import SampleIndex, why_several
from app.change import changing
from app.domain.campaign import Campaign
from app.domain.dispatch import Bag, Dispatch, Pick, Why
from app.domain.events import Actor, Event
from app.domain.sample import SampleRecord
from app.domain.spelling import fold
from app.domain.stamps import new_id, now
from app.domain.values import Name, Value
from app.errors import ConflictError, NotFoundError
from app.site import Site
from app.store import campaigns, dispatches, samples
from app.store.database import Connection


class Packed(Value):
    """An entry of a lab list as it came, or just the id of a sample to add."""

    sample_id: Name
    sample_key: Name | None = None
    measurement: Name | None = Field(None, description="Not used")
    why: Why = "by_hand"


class NewDispatch(Value):
    name: Name | None = Field(None, description="By default the day, with a number")
    samples: list[Packed] = Field(
        min_length=1, max_length=limits.DISPATCH_SAMPLES + limits.LAB_SAMPLES
    )


@dataclass(frozen=True)
class PackingList(Dispatch):
    bags: list[Bag]


@dataclass(frozen=True)
class DispatchSent(Event):
    name: str
    samples: int


@dataclass(frozen=True)
class DispatchCancelled(Event):
    name: str
    unanswered: int


def every(site: Site, campaign_name: str) -> list[Dispatch]:
    with site.read() as connection:
        return dispatches.every(connection, campaigns.get(connection, campaign_name).id)


def get(site: Site, campaign_name: str, id_or_name: str) -> PackingList:
    with site.read() as connection:
        return _get(connection, campaigns.get(connection, campaign_name), id_or_name)


def send(site: Site, campaign_name: str, asked: NewDispatch, actor: Actor) -> PackingList:
    """Its samples are on no later list while their assays are awaited."""
    with changing(site, actor) as change:
        campaign, connection = change.campaign(campaign_name), change.connection
        campaign.require_open()
        bags: dict[str, Why] = {}
        away = dispatches.awaited(connection, campaign.id)
        for packed, sample in zip(asked.samples, _found(connection, campaign, asked), strict=True):
            if sample.id in away:
                raise ConflictError(
                    f"Sample {sample.name!r} has already been sent, in dispatch "
                    f"{away[sample.id]!r}. Choose the samples again, or cancel that dispatch.",
                    "already_sent",
                )
            bags.setdefault(sample.id, packed.why)
        id_, name = new_id(), _free_name(dispatches.every(connection, campaign.id), asked.name)
        dispatches.add(connection, campaign.id, id_, name, actor.name, bags)
        change.record(campaign, DispatchSent(id_, name, len(bags)))
        return change.answer(_get(connection, campaign, id_))


def cancel(site: Site, campaign_name: str, id_or_name: str, actor: Actor) -> PackingList:
    """Stop waiting. The list is kept, and the samples with no assay can be chosen again."""
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        found = _get(change.connection, campaign, id_or_name)
        if found.state != "waiting":
            raise ConflictError(f"Dispatch {found.name!r} is already {found.state}.", "not_waiting")
        dispatches.cancel(change.connection, found.id)
        unanswered = found.samples - found.assayed
        change.record(campaign, DispatchCancelled(found.id, found.name, unanswered))
        return change.answer(_get(change.connection, campaign, found.id))


def list_rows(picks: Sequence[Pick], campaign: Campaign) -> list[tuple[object, ...]]:
    """A lab list as a table, headings first."""
    simulated = str(campaign.simulated).lower()
    return [("sample_id", "why", "simulated"), *((p.sample_id, p.why, simulated) for p in picks)]


def packing_rows(found: PackingList, campaign: Campaign) -> list[tuple[object, ...]]:
    more: list[tuple[object, ...]] = [("hole", "from_m", "to_m", "assayed")]
    more += [(b.hole, b.from_m, b.to_m, str(b.assayed).lower()) for b in found.bags]
    return [row + rest for row, rest in zip(list_rows(found.bags, campaign), more, strict=True)]


def _get(connection: Connection, campaign: Campaign, id_or_name: str) -> PackingList:
    for each in dispatches.every(connection, campaign.id):
        if fold(id_or_name) in (each.id, fold(each.name)):
            return PackingList(**vars(each), bags=dispatches.bags(connection, each.id))
    raise NotFoundError(
        f"Campaign {campaign.name!r} has no dispatch {id_or_name!r}.", "no_such_dispatch"
    )


def _found(connection: Connection, campaign: Campaign, asked: NewDispatch) -> list[SampleRecord]:
    named = samples.named(connection, campaign.id, (each.sample_id for each in asked.samples))
    index, found = SampleIndex([sample for own in named.values() for sample in own]), []
    for packed in asked.samples:
        meant = [s for s in index.named(packed.sample_id) if packed.sample_key in (None, s.id)]
        if not meant:
            raise NotFoundError(
                f"Campaign {campaign.name!r} has no sample {packed.sample_id!r}.", "no_such_sample"
            )
        if len(meant) > 1:
            raise ConflictError(f"{packed.sample_id!r}: {why_several(meant)}", "shared_id")
        found.append(meant[0])
    return found


def _free_name(earlier: list[Dispatch], wanted: str | None) -> str:
    taken = {fold(each.name) for each in earlier}
    if wanted is None:
        names = (f"{now()[:10]}-{number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name not in taken)
    if fold(wanted) in taken:
        raise ConflictError(f"There is already a dispatch named {wanted!r}.", "name_taken")
    return wanted
