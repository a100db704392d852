"""The numbers that geologists log: where the main absorption bands lie, and how deep they are."""

from dataclasses import dataclass
from functools import cache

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


def measure(rows: Floats, noise: Floats) -> dict[str, Floats]:
    """Each scalar of prepared rows, rounded, with NaN where its bands are missing."""
    found = {}
    for near, feature in FEATURES.items():
        found[f"w{near}_nm"], found[f"d{near}"] = _position_and_depth(rows, feature, noise)
    found["iron_oxide_index"] = depth_below_chord(rows, *FERRIC_BAND_NM)
    found["water_index"] = depth_below_chord(rows, *WATER_BAND_NM)
    return {k: v.astype(float).round(1 if k.endswith("_nm") else 4) for k, v in found.items()}


def _position_and_depth(rows: Floats, feature: Feature, noise: Floats) -> tuple[Floats, Floats]:
    """Of the deepest dip below the continuum. The flank of a neighbouring band is no dip."""
    bands = span(*feature.shoulders_nm)
    inner = span(feature.minimum_nm[0] - STEP_NM, feature.minimum_nm[1] + STEP_NM)
    hull = upper_hull(BANDS_NM[bands], rows[:, bands])
    depths = 1 - rows[:, inner] / hull[:, inner.start - bands.start : inner.stop - bands.start]
    before, here, after = depths[:, :-2], depths[:, 1:-1], depths[:, 2:]
    dips = here * ((here >= before) & (here >= after))
    deepest = np.arange(len(rows)), dips.argmax(axis=1)
    before, here, after, depth = before[deepest], here[deepest], after[deepest], dips[deepest]
    # The vertex of a parabola through the deepest band and its neighbours.
    offset = 0.5 * (after - before) / np.maximum(2 * here - before - after, 1e-9)
    clear = depth > np.fmax(_LEAST_DEPTH, _LEAST_DEPTH_IN_NOISE * noise)
    return np.where(clear, BANDS_NM[inner][deepest[1] + 1] + STEP_NM * offset, np.nan), depth


def levels(rows: Floats, *centres_nm: int) -> Floats:
    """Centres × rows: mean reflectance within 8 nm of each centre."""
    means: Floats = rows.T[_bands_around(centres_nm)].sum(axis=0) / 5
    return means


@cache
def _bands_around(centres_nm: tuple[int, ...]) -> Indices:
    return BANDS_NM.searchsorted(centres_nm) + np.arange(-2, 3)[:, None]


def depth_below_chord(rows: Floats, left_nm: int, centre_nm: int, right_nm: int) -> Floats:
    left, centre, right = levels(rows, left_nm, centre_nm, right_nm)
    chord = left + (right - left) * (centre_nm - left_nm) / (right_nm - left_nm)
    depth: Floats = np.maximum(1 - centre / chord, 0)
    return depth
