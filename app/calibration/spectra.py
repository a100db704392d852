"""A campaign's good spectra on one grid, for choosing samples, calibrating and exporting."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from app.domain.measurement import Float32s, Measurement, Signal
from app.runs import in_runs
from app.store import signals
from app.store.database import Connection
from drivers.scan import Floats
from models.errors import SpectrumError
from models.grid import resampler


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


def rows_of(connection: Connection, ids: Iterable[str]) -> tuple[list[str], Floats, Float32s]:
    """The measurements that could be used, their common grid, and one row for each.

    Leaves out bad scans, stale references and spectra sent without wavelengths.
    """
    found = {}
    for run in in_runs(ids, 500):
        stored = signals.get(connection, run)
        for id_ in run:
            if (own := stored[id_]).fault is None and own.wavelengths_nm is not None:
                found[id_] = Signal(own.wavelengths_nm, own.values)  # Repeats would fill memory.
    if not found:
        return [], np.empty(0), np.empty((0, 0), np.float32)
    grid = common_grid(signal.wavelengths_nm for signal in found.values())
    rows = {id_: row for id_, own in found.items() if (row := on_grid(own, grid)) is not None}
    return list(rows), grid, np.array(list(rows.values()))


def as_matrix(
    connection: Connection, measurements: Iterable[Measurement]
) -> tuple[list[Measurement], Floats, Float32s]:
    by_id = {each.id: each for each in measurements}
    ids, grid, rows = rows_of(connection, by_id)
    return [by_id[id_] for id_ in ids], grid, rows
