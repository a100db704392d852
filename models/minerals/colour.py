"""What the visible range and the near infrared show: iron oxides, copper minerals and leaves."""

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Indices, Mask
from models.minerals.library import REFERENCE_GROUPS, Library
from models.minerals.resampling import span
from models.minerals.scalars import FERRIC_BAND_NM, depth_below_chord, levels
from models.minerals.unmixing import VISIBLE, unmix

COPPER = REFERENCE_GROUPS.index("copper")
_COPPER_FIT = 0.95


def iron_oxide(rows: Floats) -> NDArray[np.str_]:
    """`goethite`, `hematite` or empty. Both are dark in the blue and have a band near 900 nm."""
    at_480, at_500, at_552, at_600, at_660, at_752, at_832, at_952 = np.log(
        levels(rows, 480, 500, 552, 600, 660, 752, 832, 952)
    )
    # The chord ends at 1000 nm for instruments that do, where it shows about half of the depth.
    band = depth_below_chord(rows, *FERRIC_BAND_NM)
    band = np.where(np.isnan(band), 2 * depth_below_chord(rows, 752, 872, 988), band)
    ferric = (band > 0.03) & (at_752 - at_480 > 0.35) & (at_752 - at_600 > 0.05)
    # Ferrous iron, as in olivine and siderite, goes on deepening past 950 nm.
    ferric &= at_832 - at_952 < 0.8 * band
    # Goethite's edge is half climbed by 552 nm, so it is yellow. Hematite's comes later.
    red = at_552 - at_500 < 0.44 * (at_600 - at_500)
    # Goethite has a shoulder at 660 nm, where jarosite and pyroxenes bulge.
    shoulder = at_660 - (0.6 * at_600 + 0.4 * at_752) < 0.04
    return np.where(ferric & red, "hematite", np.where(ferric & shoulder, "goethite", ""))


def is_leaf(rows: Floats) -> Mask:
    """By chlorophyll's red edge, which is steeper than any mineral's."""
    at_600, at_676, at_752 = levels(rows, 600, 676, 752)
    leaf: Mask = (at_752 > 1.5 * at_676) & (at_676 < 1.2 * at_600)
    return leaf


def copper(rows: Floats, library: Library) -> tuple[Indices, Floats, Floats]:
    """The copper mineral whose colour each row has (or -1), its fit, and its band's depth."""
    at_460, at_520, at_720 = levels(rows, 460, 520, 720)
    depth = 1 - at_720 / np.maximum(at_460, at_520)
    whole = ~np.isnan(rows[:, span(440, 900)]).any(axis=1)
    mixes = unmix(rows, library, VISIBLE, whole & (depth > 0.1))
    first = mixes.members[:, 0]
    shows = (library.group_codes[first] == COPPER) & (mixes.fit >= _COPPER_FIT)
    return np.where(shows, first, -1), mixes.fit, depth
