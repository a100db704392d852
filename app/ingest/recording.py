"""Scoring and storing new measurements: the one path for a POST, a file, a folder and a port."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from app.calibration.scoring import score_signals
from app.domain.campaign import Campaign, CampaignSettings
from app.domain.measurement import Measurement, Signal, Source
from app.domain.result import Outcome, result_of
from app.domain.sample import SIMULATED_PREFIX, Sample
from app.domain.stamps import new_id, now
from app.domain.target import Kind
from app.site import Site
from app.store import measurements, processings, references, scans
from app.store.database import Connection
from app.store.scans import StoredScan
from drivers.reflectance.measurement import Processing, Spectrum, combine
from drivers.scan import Reference, Scan


@dataclass(frozen=True, eq=False)
class Original:
    """What a measurement was made from, to be kept unchanged."""

    name: str
    content: bytes
    file_id: str
    digest: str
    reference: Reference | None = None
    fields: dict[str, str] = field(default_factory=dict)


class Reading(NamedTuple):
    original: Original
    scan: Scan


@dataclass(frozen=True, eq=False)
class Draft:
    campaign: Campaign
    sample: Sample
    kind: Kind
    source: Source
    signal: Signal
    taken_at: str | None = None
    originals: Sequence[Original] = ()
    processed_by: CampaignSettings | None = None
    id: str = field(default_factory=new_id)


class Scored(NamedTuple):
    draft: Draft
    measurement: Measurement
    outcome: Outcome


def reading_of(name: str, content: bytes, scan: Scan) -> Reading:
    digest = scans.digest_of(content)
    return Reading(Original(name, content, digest, digest, scan.reference), scan)


def processing_of(settings: CampaignSettings) -> Processing:
    return Processing(
        settings.max_reference_age_s, settings.cuts_nm, settings.match_nm, settings.panel
    )


def signal_of(spectrum: Spectrum) -> Signal:
    with np.errstate(over="ignore"):
        values = spectrum.reflectance.astype(np.float32)
    return Signal(
        spectrum.wavelengths_nm, values, spectrum.status, spectrum.message, spectrum.notes
    )


def draft_of(
    campaign: Campaign, sample: Sample, source: Source, readings: Sequence[Reading]
) -> Draft:
    """The average of one sample's repeats."""
    first = readings[0].scan
    if sample.latitude is None and sample.longitude is None:
        sample = sample.model_copy(
            update={"latitude": first.latitude, "longitude": first.longitude}
        )
    spectrum = combine([reading.scan for reading in readings], processing_of(campaign.settings))
    taken_at = first.taken_at.isoformat(timespec="seconds") if first.taken_at else None
    originals = [reading.original for reading in readings]
    signal = signal_of(spectrum)
    return Draft(
        campaign, sample, "spectrum", source, signal, taken_at, originals, campaign.settings
    )


def score_drafts(site: Site, drafts: Sequence[Draft]) -> list[Scored]:
    outcomes = score_signals(site, [(draft.campaign, draft.kind, draft.signal) for draft in drafts])
    created_at = now()
    return [
        Scored(draft, _measurement(site, draft, outcome, created_at), outcome)
        for draft, outcome in zip(drafts, outcomes, strict=True)
    ]


def store(connection: Connection, scored: Sequence[Scored]) -> set[str]:
    """Returns the ids of the white references that the scans were taken under."""
    measurements.add(
        connection,
        [(draft.campaign.id, made, draft.signal, outcome) for draft, made, outcome in scored],
    )
    originals = [(draft, original) for draft, _, _ in scored for original in draft.originals]
    if not originals:
        return set()
    scans.add_files(connection, {original.file_id: original.content for _, original in originals})
    reference_ids = references.add(connection, [original.reference for _, original in originals])
    processing_ids = processings.add(connection, [draft.processed_by for draft, _ in originals])
    scans.add(
        connection,
        [
            StoredScan(
                draft.campaign.id, draft.id, o.name, o.digest, o.file_id, by, under, o.fields
            )
            for (draft, o), by, under in zip(originals, processing_ids, reference_ids, strict=True)
        ],
    )
    return {*filter(None, reference_ids)}


def _measurement(site: Site, draft: Draft, outcome: Outcome, created_at: str) -> Measurement:
    campaign, sample = draft.campaign, draft.sample
    simulated = campaign.simulated
    if simulated and draft.kind == "sonar":  # Nothing simulates a return, but a model may be.
        simulated = site.model(outcome.model_id).card.simulated
    return Measurement(
        id=draft.id,
        campaign=campaign.name,
        kind=draft.kind,
        result=result_of(outcome, draft.kind, campaign),
        simulated=simulated or sample.sample_id.startswith(SIMULATED_PREFIX),
        source=draft.source,
        created_at=created_at,
        taken_at=draft.taken_at,
        **vars(sample),
    )
