"""Making a hole's surveys start at its collar, and stop at its end."""

import math
from collections.abc import Sequence

from app.domain.hole import Hole, Survey

_VERTICAL: Survey = (0.0, 0.0, 90.0)
_STEP_M = 0.05


def from_collar(surveys: Sequence[Survey], before: Sequence[Survey]) -> tuple[Survey, ...]:
    """Surveys that begin down the hole take their direction at depth 0 from `before`."""
    start = [each for each in before[:1] if each[0] == 0 < surveys[0][0]]
    return (*start, *surveys)


def to_end(hole: Hole, end_m: float | None) -> Sequence[Survey]:
    """The same path, with one survey at the end in place of any that lie past it."""
    surveys = hole.surveys or (_VERTICAL,)
    if end_m is None or surveys[-1][0] <= end_m:
        return surveys
    if not (kept := [each for each in surveys if each[0] < end_m]):
        return [(end_m, *surveys[0][1:])]
    if kept[-1][1:] == (following := surveys[len(kept)])[1:] or following[0] == end_m:
        return [*kept, (end_m, *following[1:])]
    above, below = hole.at([end_m - _STEP_M, end_m + _STEP_M])
    east, north, up = (below - above).tolist()
    azimuth, dip = math.atan2(east, north), math.atan2(-up, math.hypot(east, north))
    return [*kept, (end_m, round(math.degrees(azimuth), 4) % 360, round(math.degrees(dip), 4))]
