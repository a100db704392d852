"""The 90% interval around a predicted value."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Indices, require
from models.folds import effective_samples

COVERAGE = 0.9
SLACK = 0.03  # of coverage, for rows under every usual change at once
NORMAL_HALF_WIDTH = 1.645  # in standard deviations
SAMPLES_FOR_A_TREND = 50
STEADY_SHARE = 0.6  # of a typical row's squared width; the rest follows the members' disagreement


@dataclass(frozen=True, eq=False)
class Interval:
    """Half-widths at a few predicted values, joined by straight lines and level beyond them."""

    values: Floats
    half_widths: Floats
    disagreement: float = 0.0  # among the members, for which those widths hold; 0 to ignore it

    def __post_init__(self) -> None:
        require(self.values.shape == self.half_widths.shape, "the interval's points")
        require(self.half_widths.min() >= 0 and self.disagreement >= 0, "the interval's widths")

    def half_width(self, value: Floats, disagreement: Floats) -> Floats:
        width: Floats = np.interp(value, self.values, self.half_widths)
        if self.disagreement:
            scale = (1 - STEADY_SHARE) / self.disagreement**2
            width *= np.sqrt(STEADY_SHARE + scale * disagreement * disagreement)
        return width


@dataclass(frozen=True, eq=False)
class Errors:
    """Held-out predictions under one condition. One entry a row."""

    predicted: Floats
    disagreement: Floats
    actual: Floats
    groups: Indices


def fit_interval(trials: list[Errors]) -> Interval:
    """Conformal calibration on out-of-fold errors, wide enough for each of the trials.

    The first trial gives the shape, since errors may grow with the value as grades' do.
    """
    first = trials[0]
    predicted, span = first.predicted, np.ptp(first.predicted)
    values = np.array([predicted.min(), np.quantile(predicted, 0.1), predicted.max() + span])
    typical = float(np.median(first.disagreement))
    interval = Interval(values, np.ones(3), typical if typical > 1e-6 * span else 0.0)
    errors = _scaled_errors(interval, first)
    if len(errors) >= SAMPLES_FOR_A_TREND and span > 0 and errors.any():
        # Clipped, so that one wrong assay can't tilt the line.
        sizes = np.minimum(errors / errors.mean(), 4)
        slope = max(0.0, np.cov(predicted, sizes)[0, 1] / predicted.var(ddof=1))
        shape = sizes.mean() + slope * (np.maximum(values, values[1]) - predicted.mean())
        interval = replace(interval, half_widths=np.maximum(shape, 0.3 * sizes.mean()))
    # Errors that a hole's samples share tell no more than one of them does.
    samples = effective_samples(first.actual - predicted, first.groups)
    level = COVERAGE * (samples + 1) / samples
    scale = max(
        np.quantile(_scaled_errors(interval, trial), min(1.0, level - SLACK * (trial is not first)))
        for trial in trials
    )
    return replace(interval, half_widths=interval.half_widths * scale * max(1.0, level) ** 2)


def _scaled_errors(interval: Interval, trial: Errors) -> Floats:
    widths = interval.half_width(trial.predicted, trial.disagreement)
    return np.abs(trial.actual - trial.predicted) / widths
