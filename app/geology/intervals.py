"""The samples down each hole, placed; and which scan stands for a sample."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from pydantic import Field

from app import limits
from app.change import changing
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.events import Actor, Event
from app.domain.hole import Hole
from app.domain.interval import Interval
from app.domain.measurement import Measurement
from app.domain.sample import Purpose
from app.domain.values import Name, Value
from app.errors import ConflictError, NotFoundError
from app.geology import minerals
from app.runs import in_runs
from app.site import Site
from app.store import campaigns, holes, intervals, measurements, samples, search
from app.store.database import Connection


class HolePaging(Value):
    search: Name | None = Field(None, description="Part of a hole's name")
    after: Name | None = Field(None, description="The `next` of the page before")
    limit: int = Field(100, ge=1, le=limits.PAGE_ROWS)


@dataclass(frozen=True)
class HoleSummary:
    name: str
    samples: int
    sampled_to_m: float | None
    collar: Hole | None


@dataclass(frozen=True)
class HolePage:
    items: list[HoleSummary]
    total: int
    without_collar: int
    crs: str | None
    next: str | None


class Choice(Value):
    measurement: Name | None = Field(description="One of its scans, or `null` for the usual rule")


@dataclass(frozen=True)
class ScanChosen(Event):
    measurement: str | None


@dataclass(frozen=True)
class SampleView:
    campaign: str
    purpose: Purpose
    notes: str | None
    interval: Interval
    measurements: list[Measurement]
    """Its spectra that are not voided, newest first."""


def hole_page(site: Site, campaign_name: str, asked: HolePaging) -> HolePage:
    with site.read() as connection:
        id_ = campaigns.get(connection, campaign_name).id
        rows, total, placed = holes.listing(
            connection, id_, asked.search, asked.after, asked.limit + 1
        )
        collars = holes.collared(connection, id_, (row[0] for row in rows))
        crs = holes.crs_of(connection, id_)
    items = [HoleSummary(name, count, to_m, collars.get(name)) for name, count, to_m in rows]
    last = items[asked.limit - 1].name if len(items) > asked.limit else None
    return HolePage(items[: asked.limit], total, total - placed, crs, last)


def spelt(connection: Connection, campaign: Campaign, names: Collection[str]) -> list[str]:
    """As on record, once each. Refuses a hole that the campaign doesn't have."""
    found = holes.spelt(connection, campaign.id, names)
    for name in names:
        if name not in found:
            cause = f"Campaign {campaign.name!r} has no hole named {name!r}."
            raise NotFoundError(cause, "no_such_hole")
    return list(dict.fromkeys(found.values()))


def by_hole(
    connection: Connection,
    campaign: Campaign,
    names: Collection[str] | None = None,
    *,
    with_minerals: bool = True,
) -> Iterator[tuple[str, Hole | None, list[Interval]]]:
    """Each hole that has intervals: its name, its collar, and its intervals from the top down."""
    collars = holes.collared(connection, campaign.id, names)
    found = intervals.in_holes(connection, campaign, names)
    if with_minerals:
        found = _with_minerals(connection, campaign, found)
    for name, own in groupby(found, lambda each: str(each.hole)):
        yield name, collars.get(name), _placed(collars.get(name), list(own))


def sample(site: Site, key: str) -> SampleView:
    with site.database.snapshot() as connection:
        return _view(connection, _campaign_of(connection, key), key)


def choose(site: Site, key: str, choice: Choice, actor: Actor) -> SampleView:
    """Say which scan stands for a sample in logs, plans and tables. An assay still comes first."""
    with changing(site, actor) as change:
        connection = change.connection
        campaign = change.campaign(_campaign_of(connection, key).name)
        own = [each.id for each in _view(connection, campaign, key).measurements]
        if choice.measurement not in (None, *own):
            raise ConflictError(
                "That is not a scan of this sample, or it has been voided or moved.", "not_its_scan"
            )
        if (record := samples.get(connection, key)).chosen_measurement != choice.measurement:
            samples.put(connection, [replace(record, chosen_measurement=choice.measurement)])
            change.record(campaign, ScanChosen(key, choice.measurement))
        return change.answer(_view(connection, campaign, key))


def _campaign_of(connection: Connection, key: str) -> Campaign:
    if (id_ := intervals.campaign_id(connection, key)) is None:
        raise NotFoundError(f"There is no sample with the key {key!r}.", "no_such_sample")
    return campaigns.get(connection, campaigns.name_of(connection, id_))


def _view(connection: Connection, campaign: Campaign, key: str) -> SampleView:
    record, interval = samples.get(connection, key), intervals.of_sample(connection, campaign, key)
    [interval] = _with_minerals(connection, campaign, [interval])
    if None not in (interval.from_m, interval.to_m):
        for hole in holes.collared(connection, campaign.id, [interval.hole]).values():
            _placed(hole, [interval])
    if record.purpose not in ROCK_TO_SORT:
        interval.decision = None
    rows = measurements.of_sample(connection, key)
    ids = [row.id for row in reversed(rows) if row.kind == "spectrum" and not row.void_reason]
    scans = minerals.completed(connection, campaign, search.by_ids(connection, campaign, ids))
    return SampleView(campaign.name, record.purpose, record.notes, interval, list(scans))


def _with_minerals(
    connection: Connection, campaign: Campaign, found: Iterable[Interval]
) -> Iterator[Interval]:
    for run in in_runs(found, minerals.ROWS_PER_STEP):
        lacking = {each.measurement: each for each in run if each.measurement and not each.minerals}
        for id_, named in minerals.by_id(connection, campaign, list(lacking)).items():
            lacking[id_].minerals = named
        yield from run


def _placed(hole: Hole | None, own: list[Interval]) -> list[Interval]:
    if hole:
        points = hole.at([sum(each.depths_m) / 2 for each in own]).round(4).tolist()
        for each, point in zip(own, points, strict=True):
            each.x, each.y, each.z = point
    return own
