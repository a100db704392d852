"""Filling the demo campaign with simulated drill holes, quality checks and assays."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from app.calibration import assays
from app.change import changing
from app.csv_text import csv_line
from app.domain.campaign import DEMO_CAMPAIGN
from app.domain.events import Actor
from app.domain.measurement import Signal
from app.domain.recipe import Recipe
from app.domain.sample import Sample
from app.errors import ConflictError
from app.geology import minerals
from app.ingest.averaging import average
from app.ingest.recording import NewMeasurement, record
from app.site import Site
from app.store import holes, samples
from app.workspace import campaigns
from app.workspace import demo_deposit as deposit
from drivers.clock import ManualClock
from drivers.formats.assays.sheet import read_assay_sheet
from drivers.scan import Floats
from drivers.simulator.bench import open_simulator
from drivers.simulator.ore import simulate
from drivers.simulator.scene import grade_of

SAMPLES = deposit.ORE_HOLES * deposit.PER_HOLE
_ROCKS_TO_SCAN = 60
_STANDARD, _BLANK = "SIM-STD-A", "SIM-BLANK"
_NOTE = "Simulated ore"


def fill(site: Site, actor: Actor) -> dict[str, int]:
    """Every second sample gets a simulated assay."""
    grid, rows, grades = simulate(SAMPLES, seed=7)
    rng = np.random.default_rng(7)
    order = deposit.zoned_order(grades, np.random.default_rng(8))
    rows, grades = rows[order], grades[order]
    rocks = {name: grade_of(name) for name in (f"SIM-ROCK-{n}" for n in range(_ROCKS_TO_SCAN))}
    duplicated = {}
    for row in filter(_is_duplicated, range(SAMPLES)):
        duplicated[row] = rock = min((abs(pct - grades[row]), n) for n, pct in rocks.items())[1]
        grades[row] = rocks.pop(rock)
    clock = ManualClock()
    instrument = open_simulator(clock, scan_time_s=0, seed=7)

    def measure(sample: Sample, rock: int | str) -> NewMeasurement:
        if isinstance(rock, int):
            values = rows[rock].astype(np.float32)
            return NewMeasurement(sample, "spectrum", "api", Signal(grid, values))
        instrument.take_reference()
        clock.advance(rng.uniform(0, 300))
        scanned = average([instrument.take_scan(rock, 600) for _ in range(10)], Recipe(), 600)
        # Its scans are not kept, so it is stored as if it had come ready-made.
        return NewMeasurement(
            sample, "spectrum", "api", Signal(scanned.wavelengths_nm, scanned.values)
        )

    with closing(instrument):
        new = [*_altered(grid), *(measure(*each) for each in _plan(duplicated))]
    assayed = grades * rng.normal(1, 0.02, SAMPLES)
    lines = [("sample", "Cu (%)")] + [
        (_sample_id(row), f"{assayed[row]:.3f}") for row in range(0, SAMPLES, 2)
    ]
    name, content = "simulated-assays.csv", b"".join(map(csv_line, lines))
    certified = {name: round(grade_of(rock), 2) for name, rock in _materials().items()}
    with changing(site, actor) as change:
        campaign = change.campaign(DEMO_CAMPAIGN)
        if samples.named(change.connection, campaign.id, [_sample_id(SAMPLES - 1)]):
            raise ConflictError("The demo campaign is already filled.", "already_filled")
        record(change, campaign, new)
        minerals.keep(change.connection, campaign, {(each.id, 1): each.signal for each in new})
        spelt = holes.ensure(change.connection, campaign.id, [e.name for e in deposit.holes()])
        if not holes.collared(change.connection, campaign.id):  # A user's may be in another grid.
            drilled = [replace(each, name=spelt[each.name]) for each in deposit.holes()]
            holes.put(change.connection, campaign.id, drilled)
        sheet = read_assay_sheet(name, content)
        assays.store(change, campaign, name, content, sheet, assays.AssayOptions())
        standards = campaign.settings.standards | certified
        campaigns.apply_settings(change, campaign, {"standards": standards}, {})
        return change.answer({"measurements": len(new)})


def _sample_id(row: int) -> str:
    return f"SIM-DH-{row + 1:04}"


def _is_duplicated(row: int) -> bool:
    return row % 20 == 14


def _materials() -> dict[str, str]:
    """The simulator's rock for each check. The blank is the most barren of a few."""
    rocks = (f"{_BLANK}-{n}" for n in range(SAMPLES))
    return {_STANDARD: _STANDARD, _BLANK: min(rocks, key=grade_of)}


def _altered(grid: Floats) -> Iterator[NewMeasurement]:
    """The copper model has seen no such rock, so these show minerals and no grade."""
    for row, values in enumerate(deposit.altered_rock(grid, np.random.default_rng(9))):
        sample = Sample(
            sample_id=f"SIM-ALT-{row + 1:02}",
            hole=deposit.ALTERED_HOLE,
            from_m=deposit.INTERVAL_M * row,
            to_m=deposit.INTERVAL_M * (row + 1),
            latitude=0.001,
            longitude=0,
            notes="Simulated altered rock, mixed from library spectra",
        )
        yield NewMeasurement(sample, "spectrum", "api", Signal(grid, values.astype(np.float32)))


def _plan(duplicated: dict[int, str]) -> Iterator[tuple[Sample, int | str]]:
    """Each measurement's details, and its row of ore or the name of a rock to scan.

    A rock that is measured more than once is scanned, so that each time has its own noise.
    """
    materials = _materials()
    for row in range(SAMPLES):
        hole, metre = divmod(row, deposit.PER_HOLE)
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
                duplicated[row - 1],
            )
        sample = Sample(
            sample_id=_sample_id(row),
            hole=f"SIM-{hole + 1}",
            from_m=deposit.INTERVAL_M * metre,
            to_m=deposit.INTERVAL_M * (metre + 1),
            latitude=round(hole // 3 * 0.0005, 4),
            longitude=round(hole % 3 * 0.0005, 4),
            notes=_NOTE,
        )
        yield sample, duplicated.get(row, row)
