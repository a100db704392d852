"""What the grades of a sample's single scans say about the grade of their mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.domain.measurement import Float32s
from drivers.scan import Floats
from models.arrays import Mask
from models.interval import NORMAL_HALF_WIDTH
from models.model import Model

_SCATTERS_APART = 6.0
"""The gap between two sets of grades, in standard deviations within them, that is no noise."""


class Agreement(NamedTuple):
    spread: Floats
    """For each sample, the `spread_of` its repeats' grades; NaN if it has none."""
    two_rocks: list[int]


def agreement(
    model: Model, repeats: Sequence[Float32s | None], wavelengths_nm: Floats | None
) -> Agreement:
    """`repeats` has one entry a sample. Those with as many scans are judged together."""
    counts = np.array([0 if own is None else len(own) for own in repeats])
    spread, two_rocks = np.full(len(repeats), np.nan), []
    for count in np.unique(counts[counts > 1]).tolist():
        samples = np.flatnonzero(counts == count)
        scans = np.concatenate([own for own in repeats if own is not None and len(own) == count])
        found = model.predict(scans, wavelengths_nm)
        value = found.value.astype(np.float64).reshape(-1, count)
        widths = (found.high - found.low).astype(np.float64).reshape(-1, count)
        spread[samples] = spread_of(value, widths)
        # The grades of a sample that is mostly unfamiliar show nothing.
        trusted = found.in_domain.reshape(-1, count).mean(axis=1) >= 0.5
        two_rocks += samples[trusted & in_two_sets(value, widths)].tolist()
    return Agreement(spread, two_rocks)


def spread_of(grades: Floats, widths: Floats) -> Floats:
    """For each row, the standard deviation by which its interval is widened.

    Scatter within the model's own error is noise, and averages out. Any more may come from spots on
    one rock or from several rocks. Nothing tells those apart, so it counts in full.
    """
    variance = grades.var(axis=1, ddof=1)
    noise = np.minimum(variance, (np.median(widths, axis=1) / (2 * NORMAL_HALF_WIDTH)) ** 2)
    return np.asarray(np.sqrt(noise / grades.shape[1] + variance - noise))


def in_two_sets(grades: Floats, widths: Floats) -> Mask:
    """For each row, whether a gap parts its grades that neither the model nor noise explains.

    A patchy rock's grades scatter without such a gap, and only widen its interval.
    """
    ordered, count = np.sort(grades, axis=1), grades.shape[1]
    gaps = np.diff(ordered, axis=1)
    lower = np.arange(count) <= gaps.argmax(axis=1)[:, None]
    squares = sum(ordered.var(axis=1, where=own) * own.sum(axis=1) for own in (lower, ~lower))
    scatter = np.sqrt(squares / max(count - 2, 1))
    least = np.maximum(np.median(widths, axis=1), _SCATTERS_APART * scatter)
    return np.asarray(gaps.max(axis=1) > least)
