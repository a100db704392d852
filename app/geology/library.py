"""The library that minerals are named from: the shipped spectra, and the site's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.domain.measurement import Signal
from app.domain.sample import SIMULATED_PREFIX
from app.domain.values import NAME_LENGTH, Name, Value
from app.errors import InvalidError, NotFoundError
from app.site import Site
from app.store import campaigns, minerals, search, signals
from app.store.claims import serialise
from app.store.database import Connection
from app.store.scans import digest_of
from app.store.signals import SignalBlock
from drivers.formats.names import sample_name
from drivers.formats.reading import GivenScale, read_spectra
from drivers.reflectance.splice import splice
from drivers.scan import Scan
from models.minerals.library import MAX_REFERENCES, Library, Reference, ReferenceGroup, shipped

_latest: tuple[tuple[str, ...], Library] | None = None
"""Preparing a library takes 30 ms. A reference's id is a hash of it, so this can't go stale."""


class Naming(Value):
    group: ReferenceGroup = Field(description="`not_rock` suits a tray; `other` is left unnamed")
    name: Name | None = Field(None, description="The mineral's name; by default the spectrum's id")


class FromFile(Naming):
    scale: GivenScale | None = None
    sheet: Name | None = None


class FromMeasurement(Naming):
    measurement: Name = Field(description="The id of a stored measurement")


@dataclass(frozen=True)
class SiteReference:
    id: str
    name: str
    group: str


@dataclass(frozen=True)
class MineralReferenceAdded(Event):
    name: str
    group: str


@dataclass(frozen=True)
class MineralReferenceRemoved(Event):
    name: str


def present(connection: Connection) -> Library:
    global _latest
    ids = tuple(id_ for id_, *_ in minerals.reference_names(connection))
    if not ids:
        return shipped()
    latest = _latest
    if latest is None or latest[0] != ids:
        # Two sites that merge may have more between them than a library holds.
        fitting = ids[: MAX_REFERENCES - len(shipped().names)]
        _latest = latest = ids, shipped().extended(minerals.references(connection, fitting))
    return latest[1]


def every(site: Site) -> list[SiteReference]:
    with site.read() as connection:
        found = [SiteReference(*row) for row in minerals.reference_names(connection)]
    return sorted(found, key=lambda each: (each.group, each.name))


def add_file(
    site: Site, file_name: str, content: bytes, asked: FromFile, actor: Actor
) -> list[SiteReference]:
    """Each spectrum in the file becomes a reference, or none does."""
    new = list(_references_in(file_name, content, asked))
    if not new:
        raise InvalidError(f"{file_name} holds no spectra.", "not_spectra")
    with changing(site, actor) as change:
        return change.answer(_add(change, new))


def add_measurement(site: Site, asked: FromMeasurement, actor: Actor) -> list[SiteReference]:
    with changing(site, actor) as change:
        found = search.get(change.connection, asked.measurement)
        signal = signals.get(change.connection, [found.id])[found.id]
        _refuse_simulated(found.simulated)
        campaign = campaigns.get(change.connection, found.campaign)
        if why := unfit(campaign, signal):
            raise InvalidError(why, "unusable_signal")
        assert signal.wavelengths_nm is not None
        name = asked.name or found.sample_id
        new = Reference(name, asked.group, signal.wavelengths_nm, signal.values)
        return change.answer(_add(change, [new]))


def remove(site: Site, reference_id: str, actor: Actor) -> SiteReference:
    with changing(site, actor) as change:
        serialise(change.connection, "mineral references")
        for row in minerals.reference_names(change.connection):
            if (found := SiteReference(*row)).id == reference_id:
                minerals.remove_reference(change.connection, found.id)
                change.record(None, MineralReferenceRemoved(found.id, found.name))
                return change.answer(found)
    raise NotFoundError(f"There is no reference with the id {reference_id!r}.", "no_such_reference")


def unfit(campaign: Campaign, signal: Signal | SignalBlock) -> str | None:
    """Why no mineral can be read from a signal. An old white reference shifts no band."""
    if signal.wavelengths_nm is None:
        return "It has no wavelengths, so its bands can't be placed."
    if campaign.scale not in ("reflectance", None):
        return f"Minerals are named from reflectance, and this campaign holds {campaign.scale}."
    if signal.fault and signal.fault.status == "bad_scan":
        return "No mineral is named from a bad scan. Scan the sample again."
    return None


def _add(change: Change, references: Sequence[Reference]) -> list[SiteReference]:
    serialise(change.connection, "mineral references")
    given = {_id_of(each): each for each in references}
    known = {id_ for id_, *_ in minerals.reference_names(change.connection)}
    new = {id_: each for id_, each in given.items() if id_ not in known}
    present(change.connection).extended(new.values())  # Refuses what would never match.
    minerals.add_references(change.connection, new)
    for id_, each in new.items():
        change.record(None, MineralReferenceAdded(id_, each.name, each.group))
    return [SiteReference(id_, each.name, each.group) for id_, each in given.items()]


def _id_of(reference: Reference) -> str:
    numbers = reference.wavelengths_nm.tobytes() + reference.reflectance.astype("<f4").tobytes()
    return digest_of(f"{reference.name}\0{reference.group}\0".encode() + numbers)[:16]


def _references_in(file_name: str, content: bytes, asked: FromFile) -> Iterator[Reference]:
    found = read_spectra(file_name, content, scale=asked.scale, sheet=asked.sheet)
    if isinstance(found, Scan):
        _refuse_simulated(found.simulated)
        spliced, name = splice(found), asked.name or sample_name(file_name)[:NAME_LENGTH]
        yield Reference(name, asked.group, spliced.wavelengths_nm, spliced.reflectance)
        return
    for table in found:
        if table.wavelengths_nm is None or table.scale != "reflectance" or table.left_out:
            cause = "A reference must be reflectance, with its wavelengths."
            raise InvalidError(
                " ".join([f"{file_name}:", cause, *table.left_out[:3]]), "not_spectra"
            )
        for id_, values in zip(table.ids, table.values, strict=True):
            _refuse_simulated(id_.startswith(SIMULATED_PREFIX))
            name = asked.name or " ".join(id_.replace("\0", " ").split())[:NAME_LENGTH]
            yield Reference(name, asked.group, table.wavelengths_nm, values)


def _refuse_simulated(simulated: bool) -> None:
    if simulated:
        raise InvalidError(
            "This spectrum is simulated, and the library also names real rock.",
            "simulated_reference",
        )
