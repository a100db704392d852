"""Whether a row is like the rows that a model was trained on, and if not, in what way."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Indices, Mask, require
from models.network import Projection
from models.pca import principal_axes

MAX_COMPONENTS = 24
MAX_ROWS = 800  # enough to place the axes
EXPLAINED = 0.99998  # the rest is lost in float32 rounding
MARGIN = 4.0  # on squared distances: twice as far as 95% of held-out rows
FEW_SAMPLES = 15  # so few show little of their material, and the margins widen
GENERAL = 5  # measures that every domain has; its gauges follow
ALIEN = 5.0  # times the limit on distance: another material, on which gauges read nonsense
SHOWING = 0.5  # of its limit: if no gauge reads as much, no change is named
NAMED_FIRST = 2.0  # a change that a gauge names also shows in the distances


@dataclass(frozen=True, eq=False)
class Signatures:
    """How each gauge's change moves all the gauges: water, for one, reads as stray light too.

    Readings are in multiples of their limits. Under a change they are normally distributed, with
    a variance along each of its axes of 1 for the rock, plus a part that grows with the change.
    """

    axes: Floats  # changes × axes × gauges
    variances: Floats  # changes × axes × 1: for a change that takes its own gauge to its limit

    def __post_init__(self) -> None:
        count = len(self.axes)
        require(self.axes.shape == (count, count, count), "the gauges' signatures")
        require(self.variances.shape == (count, count, 1), "the gauges' signatures")

    def misfits(self, readings: Floats) -> Floats:
        """Changes × rows: least for the change that explains a row's readings best."""
        variances = 1 + self.variances * np.maximum(np.square(readings), 1)[:, None]
        misfits: Floats = (np.square(self.axes @ readings) / variances + np.log(variances)).sum(1)
        return misfits


@dataclass(frozen=True, eq=False)
class Domain:
    """Limits on Hotelling's T², the Q residual, a row's level, contrast and peak, and gauges."""

    centre: Floats  # bands
    axes: Floats  # components × bands, orthonormal
    precision: Floats  # components: 1 / variance
    low: Floats  # measures × 1
    high: Floats  # measures × 1
    gauges: Projection | None = None  # each reads the size of one kind of change
    reasons: tuple[str, ...] = ()  # one a gauge
    signatures: Signatures | None = None  # without them, no change is named

    def __post_init__(self) -> None:
        require(self.axes.shape == (*self.precision.shape, *self.centre.shape), "the domain's axes")
        require(self.axes.ndim == 2 and len(self.axes) <= len(self.centre), "the domain's axes")
        require(len(self.reasons) == (len(self.gauges.weights) if self.gauges else 0), "the gauges")
        require(not self.signatures or len(self.signatures.axes) == len(self.reasons), "the gauges")
        shape = (GENERAL + len(self.reasons), 1)
        require(self.low.shape == self.high.shape == shape, "the domain's limits")

    def measures(self, rows: Floats) -> Floats:
        """Measures × rows."""
        centred = rows - self.centre
        squares = np.square(centred @ self.axes.T).T
        level = np.einsum("ij->i", rows) / len(self.centre)  # a third of the time of sum()
        result = np.empty((len(self.low), len(rows)), rows.dtype)
        result[0] = self.precision @ squares
        result[1] = np.vecdot(centred, centred) - np.add.reduce(squares)
        result[2] = level
        result[3] = np.vecdot(rows, rows) / len(self.centre) - level * level
        result[4] = np.maximum.reduce(rows, axis=1)
        if self.gauges:
            result[GENERAL:] = self.gauges(rows)
        return result

    def accepts(self, measures: Floats) -> Mask:
        inside: Mask = np.logical_and.reduce((measures >= self.low) & (measures <= self.high))
        return inside

    def explain(self, measures: Floats) -> tuple[Floats, list[str]]:
        """For refused rows: how many times past a limit each lies, and the likeliest cause."""
        distance = np.sqrt(np.abs(measures[:2] / self.high[:2]).max(axis=0))
        readings = measures[GENERAL:]
        past = readings / np.where(readings > 0, self.high[GENERAL:], self.low[GENERAL:])
        worst = np.vstack([distance, past]).max(axis=0)
        if self.signatures is None:
            return worst, ["unfamiliar"] * len(worst)
        signed = np.copysign(past, readings)
        largest = np.where(np.array(self.reasons)[:, None] == "wet", signed, past).max(axis=0)
        named = (largest > SHOWING) & (distance < np.minimum(NAMED_FIRST * largest, ALIEN))
        misfits = self.signatures.misfits(signed)
        misfits[-1, (self.reasons[-1] == "wet") & (signed[-1] <= 0)] = np.inf  # drier is no fault
        cause = misfits.argmin(axis=0)
        words = ("unfamiliar", *self.reasons)
        return worst, [words[each] for each in ((1 + cause) * named).tolist()]


def place_domain(
    rows: Floats, groups: Indices, rng: np.random.Generator, count: int | None = None
) -> Domain:
    """The axes, and the limits on level, contrast and peak. `limited` sets those on distances."""
    sample, samples = rows[rng.permutation(len(rows))[:MAX_ROWS]], len(np.unique(groups))
    sample = sample.astype(np.float64)
    most = count or max(
        1, min(MAX_COMPONENTS, max(samples, len(rows) // 4) // 4, rows.shape[1] // 4)
    )
    centre, axes, deviations = principal_axes(sample, most)
    variance = sample.var(axis=0).sum()
    count = count or int(np.searchsorted(np.cumsum(deviations**2), EXPLAINED * variance)) + 1
    parts = (part.astype(np.float32) for part in (centre, axes[:count], deviations[:count] ** -2))
    centre, axes, precision = parts
    domain = Domain(centre, axes, precision, *np.zeros((2, GENERAL, 1)))
    ranges = [_widened(values, samples) for values in domain.measures(rows)[2:]]
    rounding = (1 - EXPLAINED) * variance
    low, high = np.array([(-1, 0), (-rounding, rounding), *ranges], np.float32).T[:, :, None]
    return replace(domain, low=low, high=high)


def limited(domain: Domain, held_out: Floats, samples: int) -> Domain:
    """Set the distance limits on trials × measures × held-out rows, wide enough for each trial.

    Training rows won't do, since they lie too close to their own axes.
    """
    usual = np.quantile(held_out[:, :2], 0.95, axis=2).max(axis=0)
    low, high = domain.low.copy(), domain.high.copy()
    high[:2, 0] = np.maximum(high[:2, 0], MARGIN * (1 + FEW_SAMPLES / samples) * usual)
    low[1] = -high[1]
    return replace(domain, low=low, high=high)


def _widened(values: Floats, samples: int) -> tuple[float, float]:
    """The range of the values and a margin, which is a ratio where they are all positive."""
    low, high = np.quantile(values, [0.005, 0.995])
    share = 0.25 * (1 + 3 * FEW_SAMPLES / samples)
    if low > 0:
        ratio = 1.05 * (high / low) ** share
        return low / ratio, high * ratio
    margin = share * (high - low) + 1e-4 * np.abs(values).max() + 1e-5
    return low - margin, high + margin
