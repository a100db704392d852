"""From one sample's raw scans to its signal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.domain.campaign import Campaign
from app.domain.measurement import ScanFault, Signal, Source
from app.domain.recipe import Recipe
from app.domain.sample import Sample
from app.ingest.recording import NewMeasurement, Original
from app.store.references import reference_id
from app.store.scans import digest_of
from drivers.reflectance.measurement import Processing, Spectrum, combine
from drivers.scan import Reference, Scan

Following = Mapping[str, Reference]
"""By a white reference's id, the later one that shows how the light drifted after it."""


class RawScan(NamedTuple):
    """One reading, and the bytes that it was read from."""

    original: Original
    scan: Scan


def raw_scan(name: str, content: bytes, scan: Scan) -> RawScan:
    digest = digest_of(content)
    return RawScan(Original(name, content, digest, digest, scan.reference), scan)


def reference_ids(raw: Iterable[RawScan]) -> set[str]:
    return {*filter(None, (reference_id(each.scan.reference) for each in raw))}


def processing_of(recipe: Recipe, max_reference_age_s: float, source: Source) -> Processing:
    asked_for = source in ("folder", "serial")
    return Processing(max_reference_age_s, recipe.cuts_nm, recipe.match_nm, recipe.panel, asked_for)


def average(
    scans: Sequence[Scan],
    recipe: Recipe,
    max_reference_age_s: float,
    next_references: Sequence[Reference | None] = (),
    source: Source = "file",
) -> Signal:
    """Corrected for drift by the reference after each scan, where that leaves a good signal."""
    processing = processing_of(recipe, max_reference_age_s, source)
    if any(next_references):
        corrected = combine(scans, processing, next_references)
        if corrected.drift_corrected and corrected.status is None:
            return _signal(corrected, scans, recipe, next_references)
    return _signal(combine(scans, processing), scans, recipe, [None] * len(scans))


def measurement_of(
    campaign: Campaign,
    sample: Sample,
    source: Source,
    repeats: Sequence[RawScan],
    following: Following | None = None,
) -> NewMeasurement:
    scans = [each.scan for each in repeats]
    later = [(following or {}).get(reference_id(scan.reference) or "") for scan in scans]
    first, settings = scans[0], campaign.settings
    if sample.latitude is None and sample.longitude is None:
        sample = sample.model_copy(
            update={"latitude": first.latitude, "longitude": first.longitude}
        )
    return NewMeasurement(
        sample,
        "spectrum",
        source,
        average(scans, settings.recipe, settings.max_reference_age_s, later, source),
        taken_at=first.taken_at.isoformat(timespec="seconds") if first.taken_at else None,
        originals=[
            replace(each.original, next_reference_id=reference_id(after))
            for each, after in zip(repeats, later, strict=True)
        ],
        instrument_name=first.instrument,
        max_reference_age_s=settings.max_reference_age_s,
    )


def _signal(
    spectrum: Spectrum, scans: Sequence[Scan], recipe: Recipe, after: Sequence[Reference | None]
) -> Signal:
    with np.errstate(over="ignore"):
        values = spectrum.reflectance.astype(np.float32)
        repeats = spectrum.repeats.astype(np.float32)
    status = spectrum.status
    before = [scan.reference for scan in scans]
    return Signal(
        spectrum.wavelengths_nm,
        values,
        ScanFault(status, spectrum.reason or status, spectrum.message) if status else None,
        spectrum.notes,
        scans[0].serial or None,
        recipe,
        tuple(zip(map(reference_id, before), map(reference_id, after), strict=True)),
        repeats if len(repeats) > 1 else None,
    )
