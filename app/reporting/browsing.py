"""Looking at what is stored."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from pydantic import Field

from app import limits
from app.domain import telling
from app.domain.campaign import Campaign
from app.domain.events import AuditEntry
from app.domain.filters import Filters
from app.domain.measurement import Measurement, Signal
from app.domain.recipe import Recipe
from app.domain.result import Estimate, Grade, Label
from app.domain.target import MAIN_TARGET
from app.domain.values import Name, Value, checked
from app.errors import ConflictError, NotFoundError
from app.geology import minerals
from app.ingest.drift import drifts_pct
from app.site import Site
from app.store import (
    campaigns,
    events,
    filtering,
    measurements,
    references,
    results,
    scans,
    search,
    signals,
)
from app.store.results import StoredResult
from drivers.scan import Floats

_CHOICES_SHOWN = 20


class EventPaging(Value):
    before: Name | None = Field(None, description="An event's `id`, for those that are older")
    limit: int = Field(200, ge=1, le=limits.PAGE_ROWS)


@dataclass(frozen=True)
class Page:
    items: list[Measurement]
    total: int
    next: str | None
    """Pass this as `before` for the next, older page."""


@dataclass(frozen=True)
class Curve:
    wavelengths_nm: list[float] | None
    values: list[float | None]
    """Reflectance, or a sonar return's energies. `null` marks a gap."""


@dataclass(frozen=True)
class PastResult:
    revision: int
    created_at: str
    target: str
    on_show: bool
    answer: str
    """The model's own: an assay is left out of it."""
    result: Grade | Label | Estimate


@dataclass(frozen=True)
class ScanRecord:
    name: str
    file: str
    """The id under which the original bytes can be downloaded."""
    reference: str | None
    reference_taken_at: str | None
    reference_drift_pct: float | None
    """How much brighter that reference was than the one before it."""
    fields: list[tuple[str, str]]
    """An instrument file's whole header, or a table row's other columns."""


@dataclass(kw_only=True)
class Detail(Measurement):
    spectrum: Curve
    processing_notes: list[str]
    recipe: Recipe | None
    """How the scans were processed; `null` for numbers that came ready-made."""
    results: list[PastResult]
    scans: list[ScanRecord]
    events: list[AuditEntry]


def page(site: Site, filters: Filters, limit: int, before: str | None = None) -> Page:
    minerals.before_filtering(site, filters)
    with site.read() as connection:
        campaign = campaigns.get(connection, filters.campaign)
        found = search.newest(connection, campaign, filters, limit + 1, before)
        found = list(minerals.completed(connection, campaign, found))
        more = len(found) > limit
        total = filtering.count(connection, campaign, filters) if more or before else len(found)
    return Page(found[:limit], total, found[limit - 1].id if more else None)


def identify(site: Site, text: str, filters: Filters) -> str:
    """The id of the one measurement that is meant by its own id, or by its sample's."""
    with site.read() as connection:
        if measurements.campaign_names(connection, [text]):
            return text
    found = page(site, checked(Filters, vars(filters) | {"sample_id": text}), _CHOICES_SHOWN)
    exact = [each for each in found.items if each.sample_id == text] or found.items
    if not exact:
        others = vars(filters) | {"sample_id": text, "voided": not filters.voided}
        if page(site, checked(Filters, others), 1).items:
            cause = "is not voided" if filters.voided else "is voided. `unvoid` brings it back"
            raise NotFoundError(f"{text} {cause}.", "no_such_measurement")
        raise NotFoundError(
            f"There is no {'voided ' * filters.voided}measurement with the id {text!r}, nor one "
            f"of such a sample in campaign {filters.campaign!r}.",
            "no_such_measurement",
        )
    if len(exact) > 1:
        lines = (f"{e.id}  {e.taken_at or e.created_at}  {e.answer}" for e in exact)
        raise ConflictError(
            "\n".join([f"{text} has several measurements. Give the id of one:", *lines]),
            "several_measurements",
        )
    return exact[0].id


def measurement(site: Site, measurement_id: str) -> Measurement:
    with site.read() as connection:
        return search.get(connection, measurement_id)


def detail(site: Site, measurement_id: str) -> Detail:
    with site.read() as connection:
        found = search.get(connection, measurement_id)
        campaign = campaigns.get(connection, found.campaign)
        [found] = minerals.completed(connection, campaign, [found])
        signal = signals.get(connection, [found.id])[found.id]
        stored = scans.of(connection, [found.id])
        under = references.get(connection, (scan.reference_id for scan in stored))
        drifts = drifts_pct(connection, {*filter(None, under)})
        files = [] if found.source == "table" else [scan.file_id for scan in stored]
        contents = scans.contents(connection, files)
        history = results.history(connection, found.id)
        changes = events.about(connection, [found.id, found.sample_key])
    records = [
        ScanRecord(
            scan.name,
            scan.file_id,
            scan.reference_id,
            str(under[scan.reference_id].taken_at) if scan.reference_id else None,
            drifts.get(scan.reference_id or ""),
            list(scan.read(contents[scan.file_id], found.source).header)
            if contents
            else list(scan.fields.items()),
        )
        for scan in stored
    ]
    return Detail(
        **vars(found),
        spectrum=_curve(signal),
        processing_notes=list(signal.notes),
        recipe=signal.recipe,
        results=[_past(campaign, found, each) for each in history],
        scans=records,
        events=_each_move_once(changes),
    )


def original(site: Site, file_id: str, *, scans_only: bool) -> bytes:
    with site.read() as connection:
        if scans_only and not scans.is_of_a_scan(connection, file_id):
            raise NotFoundError(
                f"No scan has the file {file_id!r}. Other files are for admins.", "no_such_file"
            )
        return scans.contents(connection, [file_id])[file_id]


def tally(site: Site, campaign_name: str) -> dict[str, int]:
    with site.read() as connection:
        return by_answer(filtering.tally(connection, campaigns.get(connection, campaign_name)))


def by_answer(counts: dict[tuple[str, str], int]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for (answer, _), count in counts.items():
        totals[answer] += count
    return dict(totals)


def audit_trail(site: Site, campaign_name: str, asked: EventPaging) -> list[AuditEntry]:
    with site.read() as connection:
        campaign = campaigns.get(connection, campaign_name)
        return events.of_campaign(connection, campaign.id, asked.limit, asked.before)


def curve_of(wavelengths_nm: Floats | None, values: Floats) -> Curve:
    return Curve(
        None if wavelengths_nm is None else wavelengths_nm.tolist(),
        np.where(np.isfinite(values), values, np.array(None)).tolist(),
    )


def _each_move_once(entries: list[AuditEntry]) -> list[AuditEntry]:
    """A move between campaigns is in the audit trail of both."""
    return entries[:1] + [
        entry
        for before, entry in pairwise(entries)
        if entry.action != "measurement_moved" or entry.detail != before.detail
    ]


def _past(campaign: Campaign, found: Measurement, stored: StoredResult) -> PastResult:
    when = (stored.revision, stored.created_at, stored.target, stored.shown)
    if stored.target != MAIN_TARGET[found.kind]:
        other = telling.estimate(campaign, stored.target, stored.outcome, stored.model_name)
        return PastResult(*when, other.status, other)
    unassayed = replace(found, lab_copper_pct=None)
    told = search.with_outcome(campaign, unassayed, stored.outcome, stored.model_name)
    return PastResult(*when, told.answer, told.result)


def _curve(signal: Signal) -> Curve:
    # Through text, so that a stored 0.3 reads 0.3 and not 0.30000001192092896.
    return curve_of(signal.wavelengths_nm, signal.values.astype(str).astype(np.float64))
