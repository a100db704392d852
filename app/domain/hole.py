"""A drill hole, and where it is at each depth."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.desurvey import desurvey

Survey = tuple[float, float, float]
"""Depth in metres, azimuth from the grid's north, and dip below the horizontal."""

DEEPEST_M = 20_000.0
_STRAY_M = 0.02


@dataclass(frozen=True)
class Hole:
    """Coordinates are in metres. With no survey it is vertical."""

    name: str
    x: float
    y: float
    z: float
    depth_m: float | None = None
    surveys: tuple[Survey, ...] = ()
    crs: str | None = None
    """Such as `EPSG:32719`, or `null` for a local grid."""

    def at(self, depths_m: ArrayLike) -> Floats:
        """East, north and elevation, one row a depth. Raises SurveyError."""
        collar = (self.x, self.y, self.z)
        if not self.surveys:  # Most blast holes, and ten times quicker.
            return np.asarray(collar + np.multiply.outer(depths_m, (0, 0, -1.0)))
        depths, azimuths, dips = zip(*self.surveys, strict=True)
        return desurvey(collar, depths, azimuths, dips, depths_m)

    def knots_m(self) -> Floats:
        """Depths between which the hole strays under 2 cm from a straight line."""
        if not self.surveys:
            return np.array([0, DEEPEST_M])
        surveyed = (depth for depth, *_ in self.surveys if depth < DEEPEST_M)
        ends = np.array(sorted({0, *surveyed, DEEPEST_M}))
        at_ends, at_middles = np.split(self.at([*ends, *(ends[1:] + ends[:-1]) / 2]), [len(ends)])
        strays_m = np.linalg.norm(at_middles - (at_ends[1:] + at_ends[:-1]) / 2, axis=1)
        # An arc strays from its chord by the square of its length.
        counts = np.sqrt(strays_m / _STRAY_M).astype(int) + 1
        pieces = zip(pairwise(ends.tolist()), counts.tolist(), strict=True)
        inner = [a + (b - a) * step / count for (a, b), count in pieces for step in range(count)]
        return np.array([*inner, DEEPEST_M])
