"""The sample register: the bags that a site plans to scan."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from app import progress
from app.change import changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.domain.register import Finding, SampleChange, gaps_and_overlaps
from app.domain.sample import SampleRecord
from app.domain.spelling import fold
from app.domain.values import Name
from app.ingest import detailing
from app.ingest.detailing import Plan
from app.ingest.import_options import DetailColumns
from app.site import Site
from app.store import samples
from app.store.database import Connection
from drivers.formats.holes.listing import Listing
from drivers.formats.holes.register import RegisterRow, read_register

_FIRST_ROWS = 10


class RegisterOptions(DetailColumns):
    feet: bool = Field(False, description="Lengths whose heading states no unit are in feet")
    dry_run: bool = Field(False, description="Report, and store nothing")
    sheet: Name | None = None
    id_column: Name | None = None


@dataclass(frozen=True)
class RegisterReport:
    stored: bool
    added: int
    changed: int
    unchanged: int
    left_out: int
    holes: int
    purposes: dict[str, int]
    first: list[SampleRecord]
    """The first few samples, as they were understood."""
    scanned_changes: list[SampleChange]
    findings: list[Finding]
    passed_over: tuple[str, ...]
    """The columns that were not used."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Register:
    registered: int
    left: int
    """Those that have no good scan."""
    upcoming: list[SampleRecord]
    """The next few of those."""


@dataclass(frozen=True)
class RegisterLoaded(Event):
    added: int
    changed: int


@dataclass(frozen=True)
class RegisterCleared(Event):
    samples: int


def load(
    site: Site,
    campaign_name: str,
    file_name: str,
    data: bytes,
    options: RegisterOptions,
    actor: Actor,
) -> RegisterReport:
    """A blank cell takes nothing away, and a sample that the file doesn't name stays."""
    given = options.model_dump(exclude={"dry_run"}, exclude_none=True)
    progress.tell("Reading the sheet")
    listing = read_register(file_name, data, **given)
    if options.dry_run:
        campaign = site.campaign(campaign_name)
        with site.read() as connection:
            return _planned(connection, campaign, listing, stored=False)[1]
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        campaign.require_open()
        plan, report = _planned(change.connection, campaign, listing, stored=True)
        progress.tell("Storing")
        detailing.apply(change, campaign, plan, f"The register {file_name}")
        if plan.added or plan.changed:
            change.record(campaign, RegisterLoaded(file_name, report.added, report.changed))
        return change.answer(report)


def standing(connection: Connection, campaign: Campaign, after_key: str) -> Register:
    """What is left to scan: first the bags after this one, and then any that were skipped."""
    left = samples.keys_to_scan(connection, campaign.id)
    here = bisect_right(left, after_key)
    upcoming = samples.by_keys(connection, (left[here:] + left[:here])[:_FIRST_ROWS])
    return Register(samples.count_registered(connection, campaign.id), len(left), upcoming)


def clear(site: Site, campaign_name: str, actor: Actor) -> dict[str, int]:
    """Empty the register. Samples that are scanned or assayed stay, with their details."""
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        if count := samples.unregister(change.connection, campaign.id):
            change.record(campaign, RegisterCleared(campaign.name, count))
        return change.answer({"samples": count})


def _planned(
    connection: Connection, campaign: Campaign, listing: Listing[RegisterRow], *, stored: bool
) -> tuple[Plan, RegisterReport]:
    campaign.require_open()
    plan = detailing.plan(connection, campaign, listing.rows, as_register=True)
    whole = {each.id: each for each in samples.every(connection, campaign.id)}
    whole |= {each.id: each for each in (*plan.added, *(after for _, after in plan.changed))}
    listed = [whole[key] for key in plan.lines]
    findings = [
        *(Finding("unreadable", line, None, cause, True) for line, cause in listing.problems),
        *plan.findings,
        *(
            Finding(kind, plan.lines[sample.id], sample.name, message, False)
            for kind, sample, message in gaps_and_overlaps(whole.values(), plan.lines)
        ),
        *(
            Finding("gap", plan.lines[each.id], each.name, "It has only one of its depths.", False)
            for each in listed
            if (each.from_m is None) != (each.to_m is None)
        ),
        *(
            Finding("check", plan.lines[sample.id], sample.name, message, False)
            for sample, message in _checks_without_a_match(campaign, listed, list(whole.values()))
        ),
    ]
    return plan, RegisterReport(
        stored,
        len(plan.added),
        len(plan.changed),
        len(listed) - len(plan.added) - len(plan.changed),
        sum(each.left_out for each in findings),
        len({fold(each.hole) for each in listed if each.hole}),
        dict(Counter(each.purpose for each in listed)),
        listed[:_FIRST_ROWS],
        list(plan.scanned_changes.values()),
        sorted(findings, key=lambda each: each.line),
        listing.passed_over,
        listing.notes,
    )


def _checks_without_a_match(
    campaign: Campaign, listed: list[SampleRecord], whole: list[SampleRecord]
) -> Iterator[tuple[SampleRecord, str]]:
    names = {each.name for each in whole}
    standards = {*map(fold, campaign.settings.standards)}
    for each in listed:
        if each.purpose == "duplicate" and each.qc_of not in names:
            yield each, "This duplicate names no known original, so it checks nothing."
        elif each.purpose == "standard" and fold(each.qc_of or each.name) not in standards:
            yield each, f"Settings has no grade for the standard {each.qc_of or each.name}."
