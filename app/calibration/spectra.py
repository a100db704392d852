"""A campaign's good spectra on one grid, for choosing samples, calibrating and exporting."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from app.domain.measurement import Float32s, Measurement, Signal
from app.runs import in_runs
from app.store import signals
from app.store.database import Connection
from drivers.scan import Floats
from models.errors import SpectrumError
from models.grid import resampler


def with_signals(
    connection: Connection, measurements: Iterable[Measurement]
) -> Iterator[tuple[Measurement, Signal]]:
    """Leaves out bad scans, stale references and spectra sent without wavelengths."""
    for run in in_runs(measurements, 1000):
        found = signals.get(connection, [measurement.id for measurement in run])
        for measurement in run:
            signal = found[measurement.id]
            if signal.fault is None and signal.wavelengths_nm is not None:
                yield measurement, signal


def common_grid(grids: Iterable[Floats | None]) -> Floats:
    """The most frequent grid, cut to the range shared by all that cover nine tenths of it."""
    counts = Counter(grid.tobytes() for grid in grids if grid is not None)
    each = [np.frombuffer(packed) for packed, _ in counts.most_common()]
    grid = best = each[0]
    for other in each[1:]:
        if ((best >= other[0]) & (best <= other[-1])).mean() >= 0.9:
            grid = grid[(grid >= other[0]) & (grid <= other[-1])]
    return grid


def on_grid(signal: Signal, grid: Floats) -> Float32s | None:
    """None if the spectrum stops short of the grid or has a hole in it: no band is made up."""
    own = signal.wavelengths_nm
    if own is None:
        return None
    if np.array_equal(own, grid):
        return signal.values
    try:
        resample = resampler(own, grid, np.arange(len(grid)))
    except SpectrumError:
        return None
    return np.asarray(resample(signal.values[None])[0], np.float32)


def as_matrix(
    connection: Connection, measurements: Iterable[Measurement]
) -> tuple[list[Measurement], Floats, Float32s]:
    """The measurements that could be used, their common grid, and one row for each."""
    found = list(with_signals(connection, measurements))
    if not found:
        return [], np.empty(0), np.empty((0, 0), np.float32)
    grid = common_grid(signal.wavelengths_nm for _, signal in found)
    rows = [(each, row) for each, signal in found if (row := on_grid(signal, grid)) is not None]
    return [each for each, _ in rows], grid, np.array([row for _, row in rows])
