"""The continuum of a spectrum: its upper convex hull."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from models.arrays import Floats


def upper_hull(places: Floats, columns: Floats, start: int, stop: int) -> Floats:
    """At the bands from `start` to `stop`, for bands × spectra. A gap makes a whole hull NaN.

    The hull at a band is the highest chord from a band at or before it to one at or after it.
    Work grows as the square of the bands, so give few bands or few spectra.
    """
    apart, per_step, behind = _distances(places.tobytes(), start, stop)
    slopes = columns[start:, None] - columns[:stop]  # To each band, from each band.
    slopes *= per_step
    slopes, beyond = slopes[: stop - start], slopes[stop - start - 1 :]
    slopes[-1] = np.maximum.reduce(beyond)
    for later, earlier in pairwise(slopes[::-1]):  # The steepest to this band or any later one.
        np.maximum(earlier, later, out=earlier)
    slopes *= apart
    slopes += columns[:stop]
    slopes += behind
    hull: Floats = np.maximum.reduce(slopes, axis=1)
    return hull


@lru_cache(maxsize=8)
def _distances(grid: bytes, start: int, stop: int) -> tuple[Floats, Floats, Floats]:
    places = np.frombuffer(grid).astype(np.float32)
    apart = (places[start:, None] - places[:stop])[..., None]
    per_step = 1 / np.where(apart > 0, apart, np.inf)
    apart = apart[: stop - start]
    return apart, per_step, np.where(apart < 0, -np.inf, 0).astype(np.float32)
