"""The numbers that geologists log: where the main absorption bands lie, and how deep they are."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices
from models.minerals.continuum import upper_hull
from models.minerals.resampling import BANDS_NM, STEP_NM, span

# A shallower dip has no position worth logging.
_LEAST_DEPTH = 0.01
_LEAST_DEPTH_IN_NOISE = 4


@dataclass(frozen=True)
class Feature:
    shoulders_nm: tuple[int, int]
    """The range of its continuum."""
    minimum_nm: tuple[int, int]


FEATURES = {
    2200: Feature((2120, 2272), (2156, 2232)),  # Al-OH, from pyrophyllite to phengite.
    2250: Feature((2224, 2288), (2240, 2272)),  # Fe-OH.
    2330: Feature((2256, 2388), (2296, 2368)),  # Mg-OH and carbonate.
}
FERRIC_BAND_NM = (752, 900, 1252)
WATER_BAND_NM = (1760, 1980, 2120)  # The long side of the 1900 nm band, which sunlight reaches.
WET_INDEX = 0.3
NAMES = (
    *(name for near in FEATURES for name in (f"w{near}_nm", f"d{near}")),
    *("iron_oxide_index", "water_index"),
)
"""In the order of their fields in an `Identification`."""
_PER_UNIT = np.array([[10.0 if name.endswith("_nm") else 1e4] for name in NAMES])
_FAR_BELOW = np.float32(-1e6)
_FEATURE = np.arange(len(FEATURES))[:, None]
_NEIGHBOURS = np.arange(3)[:, None, None]

Levels = dict[int, Floats]
"""Each row's reflectance, by wavelength in nm."""


def measure(rows: Floats, noise: Floats, level: Levels) -> Floats:
    """`NAMES` × prepared rows, rounded, with NaN where a scalar's bands are missing."""
    found = np.empty((len(NAMES), len(rows)))
    found[0:-2:2], found[1:-2:2] = _positions_and_depths(rows, noise)
    found[-2] = depth_below_chord(level, *FERRIC_BAND_NM)
    found[-1] = depth_below_chord(level, *WATER_BAND_NM)
    rounded: Floats = np.rint(found * _PER_UNIT) / _PER_UNIT
    return rounded


class _Windows(NamedTuple):
    """The features' ranges, side by side and padded to one length."""

    bands: Indices  # places × features
    padding: Floats  # Takes a place outside its feature's range far below any hull.
    may_dip: Floats  # 1 or 0, for the places between `start` and `stop`
    start: int
    stop: int


@cache
def _windows() -> _Windows:
    ranges = [(span(*each.shoulders_nm), span(*each.minimum_nm)) for each in FEATURES.values()]
    low, high, first, last = np.array([(a.start, a.stop, b.start, b.stop) for a, b in ranges]).T
    bands = low + np.arange((high - low).max())[:, None]
    start, stop = int((first - low).min() - 1), int((last - low).max() + 1)
    padding = _FAR_BELOW * (bands >= high)
    may_dip = ((bands >= first) & (bands < last))[start + 1 : stop - 1].astype(np.float32)
    return _Windows(bands.clip(max=high - 1), padding[..., None], may_dip[..., None], start, stop)


def _positions_and_depths(rows: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Features × rows, of the deepest dip below the continuum. A neighbour's flank is no dip."""
    bands, padding, may_dip, start, stop = _windows()
    values = rows.T[bands]
    places = np.arange(float(len(bands))) * STEP_NM
    hull = upper_hull(places, (values + padding).reshape(len(bands), -1), start, stop)
    depths = 1 - values[start:stop] / hull.reshape(-1, *values.shape[1:])
    here = depths[1:-1]
    dips = here * (here >= np.maximum(depths[:-2], depths[2:])) * may_dip
    deepest, row = dips.argmax(axis=0), np.arange(len(rows))
    before, here, after = depths[deepest + _NEIGHBOURS, _FEATURE, row]
    depth = dips[deepest, _FEATURE, row]
    # The vertex of a parabola through the deepest band and its neighbours.
    offset = 0.5 * (after - before) / np.maximum(2 * here - before - after, 1e-9)
    nm = BANDS_NM[bands[start + 1, :, None] + deepest] + STEP_NM * offset
    clear = depth > np.fmax(_LEAST_DEPTH, _LEAST_DEPTH_IN_NOISE * noise)
    return np.where(clear, nm, np.nan), depth


def levels(rows: Floats, centres_nm: tuple[int, ...]) -> Levels:
    """By centre, each row's mean reflectance within 8 nm of it."""
    means = np.add.reduce(rows.T[_bands_around(centres_nm)]) / 5
    return dict(zip(centres_nm, means, strict=True))


@cache
def _bands_around(centres_nm: tuple[int, ...]) -> Indices:
    return BANDS_NM.searchsorted(centres_nm) + np.arange(-2, 3)[:, None]


def depth_below_chord(level: Levels, left_nm: int, centre_nm: int, right_nm: int) -> Floats:
    left, right = level[left_nm], level[right_nm]
    chord = left + (right - left) * ((centre_nm - left_nm) / (right_nm - left_nm))
    depth: Floats = np.maximum(1 - level[centre_nm] / chord, 0)
    return depth
