"""One sample's assays, and correcting or withdrawing one. Nothing is deleted."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator

from app.change import Change, changing
from app.domain.assay import PER_PCT, Assay, AssayRecord, Qualifier, Role, Unit
from app.domain.campaign import Campaign
from app.domain.events import Actor, AuditEntry, Event
from app.domain.stamps import new_id, now
from app.domain.target import COPPER
from app.domain.values import Name, Value
from app.errors import ConflictError, NotFoundError
from app.site import Site
from app.store import assays, campaigns, events, samples
from app.store.database import Connection


class Withdrawal(Value):
    reason: Name


class AssayCorrection(Withdrawal):
    value: float = Field(ge=0)
    unit: Unit
    qualifier: Qualifier = Field("", description="`<` or `>` if the value is a limit")

    @model_validator(mode="after")
    def _is_a_share_of_the_rock(self) -> Self:
        if self.value > 100 * PER_PCT[self.unit]:
            raise ValueError("A grade can't be over 100%")
        return self


@dataclass(frozen=True)
class AssayCorrected(Event):
    """Its subject is the sample's key."""

    sample_id: str
    reason: str
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class AssayWithdrawn(Event):
    """Its subject is the sample's key."""

    sample_id: str
    reason: str
    analyte: str
    was: str


@dataclass(frozen=True)
class StoredAssay:
    id: str
    sample_id: str
    sample_key: str
    analyte: str
    role: Role
    value_pct: float
    qualifier: str
    shown_in: Unit
    written: str
    """The value in that unit, for people."""
    unit: str | None
    """As the laboratory stated it."""
    method: str | None
    certificate: str | None
    created_at: str
    ended_at: str | None
    """When it was replaced, corrected or withdrawn; `null` while it stands."""


_AS_STORED = StoredAssay.__annotations__.keys() & AssayRecord._fields


@dataclass(frozen=True)
class SampleAssays:
    assays: list[StoredAssay]
    """Copper first, and each analyte's newest first."""
    changes: list[AuditEntry]


class WhichSample(Value):
    sample_id: Name | None = Field(None, description="In any letter case")
    sample_key: Name | None = Field(None, description="For one of several samples with one id")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.sample_id is None) == (self.sample_key is None):
            raise ValueError("Give either a sample id or a sample key")
        return self


def of_sample(site: Site, campaign_name: str, which: WhichSample) -> SampleAssays:
    with site.read() as connection:
        campaign = campaigns.get(connection, campaign_name)
        names = _meant(connection, campaign, which)
        if not names:
            asked = which.sample_id or which.sample_key
            raise NotFoundError(
                f"Campaign {campaign.name!r} has no sample {asked!r}.", "no_such_sample"
            )
        return _listed(connection, names)


def correct(site: Site, assay_id: str, asked: AssayCorrection, actor: Actor) -> SampleAssays:
    """The new value keeps the method and the certificate of the old."""
    new = Assay(asked.value / PER_PCT[asked.unit], asked.qualifier)
    with changing(site, actor) as change:
        campaign, old, name = _standing(change, assay_id)
        if not new.equals(old.assay):
            assays.end(change.connection, [old.id], at := now())
            assays.add(
                change.connection, [old._replace(id=new_id(), created_at=at, **new._asdict())]
            )
            before, after = ({old.analyte: each.written(asked.unit)} for each in (old.assay, new))
            change.record(
                campaign, AssayCorrected(old.sample_key, name, asked.reason, before, after)
            )
        return change.answer(_listed(change.connection, {old.sample_key: name}))


def withdraw(site: Site, assay_id: str, asked: Withdrawal, actor: Actor) -> SampleAssays:
    with changing(site, actor) as change:
        campaign, old, name = _standing(change, assay_id)
        assays.end(change.connection, [old.id], now())
        was = old.assay.written(assays.units(change.connection)[old.analyte])
        change.record(
            campaign, AssayWithdrawn(old.sample_key, name, asked.reason, old.analyte, was)
        )
        return change.answer(_listed(change.connection, {old.sample_key: name}))


def _meant(connection: Connection, campaign: Campaign, which: WhichSample) -> dict[str, str]:
    """Ids by key. An exact spelling goes before any other."""
    if which.sample_id is None:
        return assays.sample_named(connection, campaign.id, str(which.sample_key))
    named = samples.named(connection, campaign.id, [which.sample_id])
    alike = [sample for own in named.values() for sample in own]
    return {sample.id: sample.name for sample in named[which.sample_id] or alike}


def _standing(change: Change, assay_id: str) -> tuple[Campaign, AssayRecord, str]:
    """Also its sample's id."""
    owner = assays.get(change.connection, assay_id).campaign_id
    campaign = change.campaign(campaigns.name_of(change.connection, owner))
    record = assays.get(change.connection, assay_id)  # Again, now that nothing else can change it.
    if record.ended_at:
        raise ConflictError(
            "This assay has already been replaced, corrected or withdrawn. "
            "Look at the sample's assays again.",
            "changed_meanwhile",
        )
    return campaign, record, samples.get(change.connection, record.sample_key).name


def _listed(connection: Connection, names: dict[str, str]) -> SampleAssays:
    """`names` is by sample key."""
    units, records = assays.units(connection), assays.of_samples(connection, names)[::-1]
    records.sort(key=lambda each: (each.analyte != COPPER, each.analyte, each.role != "grade"))
    found = [
        StoredAssay(
            **{name: getattr(each, name) for name in _AS_STORED},
            sample_id=names[each.sample_key],
            shown_in=units[each.analyte],
            written=each.assay.written(units[each.analyte]),
        )
        for each in records
    ]
    history = events.about(connection, list(names))
    return SampleAssays(found, [each for each in history if each.action.startswith("assay_")])
