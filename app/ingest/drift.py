"""Correcting scans for the light's drift, once the white reference after them exists."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from app.calibration.scoring import score_signals
from app.domain.campaign import Campaign
from app.domain.measurement import Signal
from app.domain.target import Kind
from app.ingest.recording import processing_of, signal_of
from app.runs import in_runs
from app.site import Site
from app.store import campaigns, measurements, processings, references, scans
from app.store.claims import serialise
from app.store.database import Connection
from drivers.reflectance.measurement import combine
from drivers.reflectance.references import can_interpolate, drift_pct
from drivers.scan import Scan


def correct_around(
    site: Site, reference_ids: Collection[str], at_hand: Mapping[str, Scan] | None = None
) -> None:
    """Revise what was scanned between these references and their neighbours in time.

    Scans `at_hand`, by their file's id, need not be read again.
    """
    for some in in_runs(sorted(reference_ids), 200):
        with site.read() as connection:
            pairs = references.neighbours(connection, some)
            found = references.get(connection, (id_ for pair in pairs for id_ in pair))
            next_ids = {a: b for a, b in sorted(pairs) if can_interpolate(found[a], found[b])}
            waiting = scans.awaiting(connection, next_ids)
        for measurement_ids in in_runs(waiting, 50):
            _revise(site, measurement_ids, next_ids, at_hand or {})


def drifts_pct(connection: Connection, reference_ids: Collection[str]) -> dict[str, float | None]:
    """How much brighter each of these references was than its instrument's one before."""
    pairs = references.neighbours(connection, list(reference_ids))
    found = references.get(connection, (id_ for pair in pairs for id_ in pair))
    wanted = sorted((str(found[b].taken_at), a, b) for a, b in pairs if b in reference_ids)
    return {b: drift_pct(found[a], found[b]) for _, a, b in wanted}


def newest_pct(site: Site, reference_ids: Collection[str]) -> float | None:
    with site.read() as connection:
        return next(reversed(drifts_pct(connection, reference_ids).values()), None)


def _revise(
    site: Site,
    measurement_ids: Sequence[str],
    next_ids: dict[str, str],
    at_hand: Mapping[str, Scan],
) -> None:
    with site.read() as connection:
        owners = scans.owners(connection, measurement_ids)
        linked = [
            replace(s, next_reference_id=next_ids.get(s.reference_id or "", s.next_reference_id))
            for s in scans.of(connection, measurement_ids)
        ]
        contents = scans.contents(connection, {s.file_id for s in linked} - at_hand.keys())
        later = references.get(connection, (stored.next_reference_id for stored in linked))
        settings = processings.get(connection, (stored.processing_id for stored in linked))
    repeats = defaultdict(list)
    for stored in linked:
        repeats[stored.measurement_id].append(stored)
    signals = {}
    for id_, group in repeats.items():
        _, source, _ = owners[id_]
        spectrum = combine(
            [at_hand.get(s.file_id) or s.read(contents[s.file_id], source) for s in group],
            processing_of(settings[group[0].processing_id]),
            [later.get(stored.next_reference_id) for stored in group],
        )
        if spectrum.drift_corrected and spectrum.status is None:
            signals[id_] = signal_of(spectrum)
    names = {id_: owners[id_][0] for id_ in signals}

    while True:
        active = {name: site.campaign(name) for name in set(names.values())}
        each: list[tuple[Campaign, Kind, Signal]] = [
            (active[names[id_]], "spectrum", signal) for id_, signal in signals.items()
        ]
        outcomes = dict(zip(signals, score_signals(site, each), strict=True))
        with site.write() as connection:
            serialise(connection, "revising")
            # A model that was replaced meanwhile must not cover what a re-score has put on show.
            if any(campaigns.get(connection, name) != then for name, then in active.items()):
                continue
            present = scans.owners(connection, measurement_ids)
            scans.link(connection, linked)
            if ids := [id_ for id_ in signals if present[id_] == owners[id_]]:
                measurements.revise(
                    connection,
                    [(id_, owners[id_][2] + 1) for id_ in ids],
                    [signals[id_] for id_ in ids],
                    [outcomes[id_] for id_ in ids],
                )
            return
