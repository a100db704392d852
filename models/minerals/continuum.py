"""The continuum of a spectrum: its upper convex hull."""

from functools import lru_cache

import numpy as np

from models.arrays import Floats


def upper_hull(wavelengths_nm: Floats, rows: Floats) -> Floats:
    """For rows with no gaps. Work grows as the square of the bands, so give few of one or other.

    The hull at a band is the highest chord from a band at or before it to one at or after it.
    """
    apart_nm, per_nm, behind = _distances(wavelengths_nm.tobytes())
    columns = np.ascontiguousarray(rows.T)
    slopes = (columns[:, None] - columns) * per_nm  # To each band, from each band.
    reach = 1
    while reach < len(columns):  # The steepest to this band or any later one.
        slopes[:-reach] = np.maximum(slopes[:-reach], slopes[reach:])
        reach *= 2
    slopes *= apart_nm
    slopes += columns
    slopes += behind
    hull: Floats = slopes.max(axis=1).T
    return hull


@lru_cache(maxsize=8)
def _distances(grid: bytes) -> tuple[Floats, Floats, Floats]:
    nm = np.frombuffer(grid).astype(np.float32)
    apart_nm = (nm[:, None] - nm)[..., None]
    per_nm = 1 / np.where(apart_nm > 0, apart_nm, np.inf)
    return apart_nm, per_nm, np.where(apart_nm < 0, -np.inf, 0).astype(np.float32)
