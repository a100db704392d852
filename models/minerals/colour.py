"""What the visible range and the near infrared show: iron oxides, copper minerals and leaves."""

import numpy as np

from models.arrays import Floats, Mask
from models.minerals.library import REFERENCE_GROUPS, Library
from models.minerals.resampling import span
from models.minerals.scalars import FERRIC_BAND_NM, Levels, depth_below_chord
from models.minerals.unmixing import VISIBLE, unmix

COPPER = REFERENCE_GROUPS.index("copper")
LEVELS_NM = (460, 480, 500, 520, 552, 600, 660, 676, 720, 752, 832, 872, 952, 988)
"""Those that the rules here read, beside the ferric band's."""
_COPPER_FIT = 0.95
_OXIDES = np.array([None, "goethite", "hematite", "hematite"])


def iron_oxide(level: Levels) -> list[str | None]:
    """`goethite` or `hematite`. Both are dark in the blue and have a band near 900 nm."""
    at_480, at_500, at_552, at_600, at_660, at_752, at_832, at_952 = np.log(
        [level[nm] for nm in (480, 500, 552, 600, 660, 752, 832, 952)]
    )
    # The chord ends at 1000 nm for instruments that do, where it shows about half of the depth.
    band = depth_below_chord(level, *FERRIC_BAND_NM)
    band = np.where(np.isnan(band), 2 * depth_below_chord(level, 752, 872, 988), band)
    ferric = (band > 0.03) & (at_752 - at_480 > 0.35) & (at_752 - at_600 > 0.05)
    # Ferrous iron, as in olivine and siderite, goes on deepening past 950 nm.
    ferric &= at_832 - at_952 < 0.8 * band
    # Goethite's edge is half climbed by 552 nm, so it is yellow. Hematite's comes later.
    red = at_552 - at_500 < 0.44 * (at_600 - at_500)
    # Goethite has a shoulder at 660 nm, where jarosite and pyroxenes bulge.
    shoulder = at_660 - (0.6 * at_600 + 0.4 * at_752) < 0.04
    oxides: list[str | None] = _OXIDES[ferric * (2 * red + shoulder)].tolist()
    return oxides


def is_leaf(level: Levels) -> Mask:
    """By chlorophyll's red edge, which is steeper than any mineral's."""
    leaf: Mask = (level[752] > 1.5 * level[676]) & (level[676] < 1.2 * level[600])
    return leaf


def copper(rows: Floats, level: Levels, library: Library) -> dict[int, tuple[int, float, float]]:
    """By row: the copper mineral whose colour it has, its fit, and its band's depth."""
    depth = 1 - level[720] / np.maximum(level[460], level[520])
    if not (blue := depth > 0.1).any():
        return {}
    mixes = unmix(rows, library, VISIBLE, blue & ~np.isnan(rows[:, span(440, 900)]).any(axis=1))
    first = mixes.members[0]
    shows = np.flatnonzero((library.group_codes[first] == COPPER) & (mixes.fit >= _COPPER_FIT))
    return {row: (first[row], mixes.fit[row].item(), depth[row].item()) for row in shows.tolist()}
