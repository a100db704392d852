"""Spectra as a table: one row a measurement, and one column a wavelength."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from app.calibration import spectra
from app.calibration.gathering import rescans_in
from app.calibration.training import is_for_training, lab_grade
from app.csv_text import write_spectra
from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Float32s, Measurement, Signal
from app.domain.sample import SIMULATED_PREFIX
from app.errors import ConflictError
from app.runs import in_runs
from app.store import search, signals
from app.store.database import Connection
from drivers.scan import Floats

_HEADINGS = (
    *("id", "group", "lab_copper_pct", "hole", "from_m", "to_m", "instrument"),
    *("purpose", "qc_of", "scan_fault", "resampled"),
)
_WIDEST_STEP_NM = 25
"""Two bands further apart than this, and than their neighbours, have a hole between them."""
_NOTES = {
    "resampled": "Interpolated onto the most common wavelengths, and marked under resampled",
    "faulty": "Unfit to grade, so marked under scan_fault and given no assay",
    "no_grid": "Stored without wavelengths, so their cells are empty",
    "sonar": "Sonar returns, which are no spectra and were left out",
    "rescans": "Rescans, which are no training rows and were left out",
    "unusable": "Assayed, but left out as unfit to grade or short of the others' range",
}


def as_listed(
    connection: Connection, campaign: Campaign, filters: Filters, out: BinaryIO
) -> list[str]:
    """Every spectrum, over its whole range. Cells that it doesn't reach are empty."""
    grid, counts = _widest(_grids(connection, campaign, filters)), Counter[str]()

    def rows() -> Iterator[tuple[Sequence[object], Float32s]]:
        for each, signal in _with_signals(connection, search.every(connection, campaign, filters)):
            if each.kind != "spectrum":
                counts["sonar"] += 1
                continue
            values, resampled = _spread(signal, grid)
            counts["resampled"] += resampled
            counts["faulty"] += signal.fault is not None
            counts["no_grid"] += signal.wavelengths_nm is None
            yield _cells(each, signal, resampled), values

    write_spectra(_HEADINGS, grid, rows(), out)
    return _notes(campaign, counts)


def for_training(
    connection: Connection, campaign: Campaign, filters: Filters, out: BinaryIO
) -> list[str]:
    """The rows and the range that a calibration would use."""
    grid, counts = spectra.common_grid(_grids(connection, campaign, filters)), Counter[str]()
    found = (e for e in search.every(connection, campaign, filters) if is_for_training(campaign, e))
    rescans = rescans_in(connection, campaign)

    def rows() -> Iterator[tuple[Sequence[object], Float32s]]:
        for each, signal in _with_signals(connection, found):
            if each.id in rescans:
                counts["rescans"] += 1
                continue
            if signal.fault or (values := spectra.on_grid(signal, grid)) is None:
                counts["unusable"] += 1
                continue
            resampled = not np.isin(grid, np.asarray(signal.wavelengths_nm)).all()
            counts["resampled"] += resampled
            yield _cells(each, signal, resampled), values

    write_spectra(_HEADINGS, grid, rows(), out)
    return [f"The spectra share {grid[0]:g} to {grid[-1]:g} nm.", *_notes(campaign, counts)]


def _grids(connection: Connection, campaign: Campaign, filters: Filters) -> list[Floats]:
    if grids := signals.grids_of(connection, campaign, filters):
        return grids
    raise ConflictError("There are no spectra with wavelengths to export.", "nothing_to_export")


def _with_signals(
    connection: Connection, measurements: Iterator[Measurement]
) -> Iterator[tuple[Measurement, Signal]]:
    for run in in_runs(measurements, 1000):
        found = signals.get(connection, [each.id for each in run])
        yield from ((each, found[each.id]) for each in run)


def _widest(grids: list[Floats]) -> Floats:
    """The first grid, with the others' bands wherever it has none."""
    grid = grids[0]
    for other in grids[1:]:
        grid = np.union1d(grid, other[~_reaches(grid, other)])
    return grid


def _reaches(grid: Floats, wanted_nm: Floats) -> NDArray[np.bool_]:
    """Which of these wavelengths lie within a grid's range, and in none of its holes."""
    steps = np.diff(grid)
    is_hole = steps > max(_WIDEST_STEP_NM, 3 * float(np.median(steps)) if len(steps) else 0)
    outside = np.concatenate([[True], is_hole, [True]])
    return np.where(np.isin(wanted_nm, grid), True, ~outside[np.searchsorted(grid, wanted_nm)])


def _spread(signal: Signal, grid: Floats) -> tuple[Float32s, bool]:
    """The values on this grid, and whether they had to be interpolated."""
    own = signal.wavelengths_nm
    if own is not None and np.array_equal(own, grid):
        return signal.values, False
    values = np.full(len(grid), np.nan, np.float32)
    if own is None:
        return values, False
    within = _reaches(own, grid)
    values[within] = np.interp(grid[within], own, signal.values)
    return values, not np.array_equal(grid[within], own)


def _cells(each: Measurement, signal: Signal, resampled: bool) -> Sequence[object]:
    # Marked, so that a model trained on the table is simulated too.
    marked = SIMULATED_PREFIX + each.sample_id.removeprefix(SIMULATED_PREFIX)
    return (
        marked if each.simulated else each.sample_id,
        each.qc_of or each.sample_id,
        None if signal.fault else lab_grade(each),  # `orelight train` leaves such a row out.
        *(each.hole, each.from_m, each.to_m, each.instrument, each.purpose, each.qc_of),
        signal.fault and signal.fault.status,
        resampled,
    )


def _notes(campaign: Campaign, counts: Counter[str]) -> list[str]:
    notes = [f"{words}: {counts[kind]:,}." for kind, words in _NOTES.items() if counts[kind]]
    if campaign.scale in ("absorbance", "counts"):
        notes.append(f"The values are {campaign.scale}. Give that scale to import them.")
    return notes
