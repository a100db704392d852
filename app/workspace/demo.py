"""Filling the demo campaign with simulated drill holes, quality checks and assays."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from app.calibration import assays
from app.csv_text import csv_line
from app.domain.campaign import DEMO_CAMPAIGN
from app.domain.events import Actor
from app.domain.filters import Filters
from app.domain.measurement import Signal
from app.domain.sample import Sample
from app.errors import ConflictError
from app.ingest.recording import Draft, score_drafts, signal_of, store
from app.site import Site
from app.store import search
from app.store.claims import serialise
from app.workspace import campaigns
from drivers.clock import ManualClock
from drivers.reflectance.measurement import Processing, combine
from drivers.simulator.bench import open_simulator
from drivers.simulator.ore import simulate
from drivers.simulator.scene import grade_of

SAMPLES = 240
_PER_HOLE = 40
_STANDARD, _BLANK = "SIM-STD-A", "SIM-BLANK"
_NOTE = "Simulated ore"


def fill(site: Site, actor: Actor) -> int:
    """Returns the number of measurements made. Every second sample gets a simulated assay."""
    campaign = site.campaign(DEMO_CAMPAIGN)
    grid, rows, grades = simulate(SAMPLES, seed=7)
    rng = np.random.default_rng(7)
    clock = ManualClock()
    instrument = open_simulator(clock, scan_time_s=0, seed=7)

    def draft(sample: Sample, rock: int | str) -> Draft:
        if isinstance(rock, int):
            signal = Signal(grid, rows[rock].astype(np.float32))
        else:
            instrument.take_reference()
            clock.advance(rng.uniform(0, 300))
            scans = [instrument.take_scan(rock, 600) for _ in range(10)]
            signal = signal_of(combine(scans, Processing()))
        return Draft(campaign, sample, "spectrum", "api", signal)

    with closing(instrument):
        scored = score_drafts(site, [draft(*each) for each in _plan()])
    with site.write() as connection:
        serialise(connection, "demo")
        if search.count(connection, campaign, Filters(sample_id=_sample_id(SAMPLES - 1))):
            raise ConflictError("The demo campaign is already filled.")
        store(connection, scored)
    for row in filter(_is_duplicated, range(SAMPLES)):
        grades[row] = grade_of(_sample_id(row))
    assayed = grades * rng.normal(1, 0.02, SAMPLES)
    lines = [("sample", "Cu (%)")] + [
        (_sample_id(row), f"{assayed[row]:.3f}") for row in range(0, SAMPLES, 2)
    ]
    sheet, options = b"".join(map(csv_line, lines)), assays.AssayOptions()
    assays.import_assays(site, campaign.name, "simulated-assays.csv", sheet, options, actor)
    certified = {name: round(grade_of(rock), 2) for name, rock in _materials().items()}
    standards = campaign.settings.standards | certified
    campaigns.configure(site, campaign.name, {"standards": standards}, actor)
    return len(scored)


def _sample_id(row: int) -> str:
    return f"SIM-DH-{row + 1:04}"


def _is_duplicated(row: int) -> bool:
    return row % 20 == 14


def _materials() -> dict[str, str]:
    """The simulator's rock for each check. The blank is the most barren of a few."""
    rocks = (f"{_BLANK}-{n}" for n in range(SAMPLES))
    return {_STANDARD: _STANDARD, _BLANK: min(rocks, key=grade_of)}


def _plan() -> Iterator[tuple[Sample, int | str]]:
    """Each measurement's details, and its row of ore or the name of a rock to scan.

    A rock that is measured more than once is scanned, so that each time has its own noise.
    """
    materials = _materials()
    for row in range(SAMPLES):
        hole, metre = divmod(row, _PER_HOLE)
        if metre % 20 == 10:
            yield Sample(sample_id=_STANDARD, purpose="standard", notes=_NOTE), materials[_STANDARD]
        if metre == 20:
            yield (
                Sample(sample_id=_BLANK, purpose="blank", qc_of=_BLANK, notes=_NOTE),
                materials[_BLANK],
            )
        if _is_duplicated(row - 1):
            again = _sample_id(row - 1)
            yield (
                Sample(sample_id=f"{again}D", purpose="duplicate", qc_of=again, notes=_NOTE),
                again,
            )
        sample = Sample(
            sample_id=_sample_id(row),
            hole=f"SIM-{hole + 1}",
            from_m=2 * metre,
            to_m=2 * metre + 2,
            latitude=round(hole // 3 * 0.0005, 4),
            longitude=round(hole % 3 * 0.0005, 4),
            notes=_NOTE,
        )
        yield sample, sample.sample_id if _is_duplicated(row) else row
