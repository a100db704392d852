"""Blocks of rows whose values jump by orders of magnitude, as when columns have slipped.

Ore jumps too, but its elements rise together and its grades fill the range between. So a block is
questioned only if its columns took on their neighbours' sizes, or if a gulf parts it from the rest.
"""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from drivers.scan import Floats

_BLOCK_ROWS = 3
_FAR, _NEAR = 1.2, 0.6  # In powers of ten, as are the next two.
_GULF, _ANOTHER_UNIT = 2.0, 3.3


def jumping_rows(numbers: Floats, measured_copper: Floats) -> range | None:
    """Both are rows × columns as written, with NaN where there is no number."""
    with np.errstate(all="ignore"):
        sizes, copper = (np.log10(np.where(a > 0, a, np.nan)) for a in (numbers, measured_copper))
    for odd in (_slipped(sizes), *map(_beyond_a_gulf, copper.T)):
        start = 0
        for is_odd, run in groupby(odd.tolist()):
            stop = start + len(list(run))
            if is_odd and stop - start >= _BLOCK_ROWS:
                return range(start, stop)
            start = stop
    return None


def _slipped(sizes: Floats) -> NDArray[np.bool_]:
    sizes = sizes[:, 2 * np.isfinite(sizes).sum(axis=0) >= max(len(sizes), 1)]
    if sizes.shape[1] < 2 or len(sizes) < 2 * _BLOCK_ROWS:
        return np.zeros(0, dtype=bool)
    # Of an odd number of rows, the median lies within one block even if half have slipped.
    usual = np.nanmedian(sizes[: len(sizes) - 1 + len(sizes) % 2], axis=0)
    neighbours = np.array([[np.nan, *usual[:-1]], [*usual[1:], np.nan]])
    telling = (np.abs(neighbours - usual) >= _FAR).sum(axis=1).max()
    like_neighbour = (np.abs(sizes - neighbours[0]) < _NEAR) | (
        np.abs(sizes - neighbours[1]) < _NEAR
    )
    moves = np.where(like_neighbour & (np.abs(sizes - usual) >= _FAR), np.sign(sizes - usual), 0)
    both_ways = (moves > 0).any(axis=1) & (moves < 0).any(axis=1)
    vacated = np.isnan(sizes[:, 0]) | np.isnan(sizes[:, -1])
    most = 2 * np.abs(moves).sum(axis=1) >= max(telling, 1)
    slipped: NDArray[np.bool_] = most & (both_ways | (vacated & (telling > 0)))
    return slipped


def _beyond_a_gulf(sizes: Floats) -> NDArray[np.bool_]:
    known = np.sort(sizes[np.isfinite(sizes)])
    if len(known) < 2 * _BLOCK_ROWS:
        return np.zeros(0, dtype=bool)
    split = int(np.argmax(np.diff(known))) + 1
    low, high = known[:split], known[split:]
    if high[0] - low[-1] < _GULF or np.median(high) - np.median(low) < _ANOTHER_UNIT:
        return np.zeros(0, dtype=bool)
    odd: NDArray[np.bool_] = sizes <= low[-1] if len(low) < len(high) else sizes >= high[0]
    return odd
