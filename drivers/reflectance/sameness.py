"""Whether scans that are said to be repeats show one rock."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from drivers.reflectance.windows import clear_windows
from drivers.scan import Floats

_BINS_PER_WINDOW = 8
# Distances are shares of the brightness. Drifting light changes that by a few percent between
# references, and leaves the shape alone. Of pairs of simulated rocks, 99% differ more in shape.
_BRIGHTNESS_DIFFERS = 0.05
_SHAPE_DIFFERS = 0.003
# Real repeats with the probe moved fall into groups at most about twice as far apart as they are
# wide, and follow each other within 40 s.
_GROUPS_APART = 5
_LONGEST_PAUSE_S = 120
_MOST_SPOTS = 10
_FEWEST_STEADY = 3


def why_not_one_rock(
    wavelengths_nm: Floats, repeats: Floats, times: Sequence[datetime | None], *, asked_for: bool
) -> str | None:
    """A sentence, if the rows of `repeats` (scans × bands) must be of different rocks.

    Spots on one rock can differ as much as two rocks do, so distance alone tells nothing. What
    tells is steady scans that fall into groups, or different ones that are too many or too late.
    A person who `asked_for` the scans chose how many, and was surest of the rock at the first.
    """
    if len(repeats) < 2:
        return None
    coarse = _coarse(wavelengths_nm, repeats)
    levels = np.maximum(np.abs(coarse).mean(axis=1, keepdims=True), 1e-9)
    shapes = _distances(coarse / levels)
    wholes = _distances(coarse) / ((levels + levels.T) / 2)
    if sizes := _groups(shapes, _SHAPE_DIFFERS) or _groups(wholes, _BRIGHTNESS_DIFFERS):
        return f"These scans fall into groups of {' and '.join(map(str, sizes))} that differ."
    pairs = shapes[np.triu_indices(len(shapes), 1)]
    if asked_for and _first_stands_apart(shapes):
        return "The first scan is unlike the others."
    if not asked_for and len(repeats) > _MOST_SPOTS and np.median(pairs) > _SHAPE_DIFFERS:
        return f"These {len(repeats)} scans differ from one another."
    timed = sorted((at, row) for row, at in enumerate(times) if at)
    for (earlier, one), (later, other) in pairwise(timed):
        pause_s = (later - earlier).total_seconds()
        if pause_s > _LONGEST_PAUSE_S and shapes[one, other] > _SHAPE_DIFFERS:
            return f"The spectrum changes after a pause of {pause_s / 60:,.0f} minutes."
    return None


def _first_stands_apart(shapes: Floats) -> bool:
    """Left out as a slip, it could leave the next rock's grade under this one's id."""
    if len(shapes) < _FEWEST_STEADY + 1:
        return False
    return bool(shapes[0, 1:].min() > max(_SHAPE_DIFFERS, _GROUPS_APART * shapes[1:, 1:].max()))


def _coarse(wavelengths_nm: Floats, repeats: Floats) -> Floats:
    """Means over wide bins, in which the detectors' noise is next to nothing."""
    known: NDArray[np.bool] = np.asarray(np.isfinite(repeats).all(axis=0))
    windows = [repeats[:, each][:, known[each]] for each in clear_windows(wavelengths_nm)]
    bins = [part for each in windows for part in np.array_split(each, _BINS_PER_WINDOW, axis=1)]
    means = [part.mean(axis=1) for part in bins if part.size]
    return np.array(means).T if means else np.ones((len(repeats), 1))


def _distances(rows: Floats) -> Floats:
    distances: Floats = np.abs(rows[:, None] - rows).mean(axis=2)
    return distances


def _groups(distances: Floats, least: float) -> list[int]:
    """The sizes of groups of several scans, if two or more lie far apart. Nearest join first."""
    group: NDArray[np.int64] = np.arange(len(distances))
    widest = 0.0
    for _ in range(len(distances) - 1):
        between = np.where(group[:, None] == group, np.inf, distances)
        one, other = divmod(int(between.argmin()), len(group))
        sizes = [size for size in np.bincount(group).tolist() if size > 1]
        most_are_grouped = 3 * sum(sizes) > 2 * len(group)
        step = float(between[one, other])
        if len(sizes) > 1 and most_are_grouped and step > max(least, _GROUPS_APART * widest):
            return sizes
        group[group == group[other]], widest = group[one], step
    return []
