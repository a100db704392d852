"""Where a drill hole is at any depth, by minimum curvature."""

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.errors import ModelError

_DOWN = np.array([[0.0, 0.0, -1.0]])
_REVERSED = 1e-6  # Two directions whose sum is shorter than this are opposite.


class SurveyError(ModelError):
    """No path runs through these surveys."""


def desurvey(
    collar_xyz: ArrayLike,
    survey_depths: ArrayLike,
    azimuths_deg: ArrayLike,
    dips_down_deg: ArrayLike,
    depths: ArrayLike,
) -> Floats:
    """East, north and elevation (depths × 3) of one hole, with all lengths in one unit.

    Azimuths run clockwise from the grid's north, and a dip of 90 is straight down. Between two
    surveys the hole is a circular arc. It is straight above the first and below the last, and
    vertical if there is none. Surveys may be in any order, and may lie past the end of the hole.
    """
    stations, directions = _stations(survey_depths, azimuths_deg, dips_down_deg)
    lengths, above, below = np.diff(stations), directions[:-1], directions[1:]
    sums = np.linalg.norm(above + below, axis=1)
    if (reversed_at := stations[1:][sums < _REVERSED]).size:
        raise SurveyError(
            f"the hole turns right round at depth {reversed_at[0]:g}. Check the sign of that dip"
        )
    bends = 2 * np.arctan2(np.linalg.norm(above - below, axis=1), sums)
    steps = lengths[:, None] * _along_arc(above, below, bends, np.ones(len(bends)))
    at_stations = np.cumsum(
        [np.asarray(collar_xyz, float) + stations[0] * directions[0], *steps], 0
    )

    wanted = np.atleast_1d(np.asarray(depths, float))
    last = (stations.searchsorted(wanted, "right") - 1).clip(0)
    past = wanted - stations[last]
    offsets = past[:, None] * directions[last]
    on_arc = (past > 0) & (last < len(lengths))
    arc = last[on_arc]
    offsets[on_arc] = lengths[arc, None] * _along_arc(
        above[arc], below[arc], bends[arc], past[on_arc] / lengths[arc]
    )
    positions: Floats = at_stations[last] + offsets
    return positions


def _stations(
    depths: ArrayLike, azimuths_deg: ArrayLike, dips_down_deg: ArrayLike
) -> tuple[Floats, Floats]:
    """Strictly rising depths, and the unit direction at each."""
    surveys = np.array([depths, azimuths_deg, dips_down_deg], float)
    if not surveys.size:
        return np.zeros(1), _DOWN
    if not np.isfinite(surveys).all():
        raise SurveyError("every survey needs a depth, an azimuth and a dip")
    if surveys[0].min() < 0 or np.abs(surveys[2]).max() > 90:
        raise SurveyError("a survey needs a depth of 0 or more, and a dip from -90 to 90 degrees")
    azimuths, dips = np.radians(surveys[1:])
    level = np.cos(dips)
    directions = np.stack([level * np.sin(azimuths), level * np.cos(azimuths), -np.sin(dips)], 1)
    stations, first, station_of = np.unique(surveys[0], return_index=True, return_inverse=True)
    if (differs := ~np.isclose(directions, directions[first][station_of]).all(axis=1)).any():
        raise SurveyError(f"two surveys at depth {surveys[0, differs][0]:g} differ. Remove one")
    return stations, directions[first]


def _along_arc(above: Floats, below: Floats, bends: Floats, shares: Floats) -> Floats:
    """The offset from its start, at a share of an arc of length 1 between two directions.

    This is the integral of the direction as it turns evenly. Written with sin(x)/x, it needs no
    special case for a straight piece.
    """

    def sinc(angles: Floats) -> Floats:
        return np.asarray(np.sinc(angles / np.pi))

    half = shares * bends / 2
    chord = shares * sinc(half) / sinc(bends)
    from_above = chord * (1 - shares / 2) * sinc(bends - half)
    from_below = chord * shares / 2 * sinc(half)
    offsets: Floats = from_above[:, None] * above + from_below[:, None] * below
    return offsets
