"""The figures of a validation, and what they mean for the calls at a cut-off."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.card import Validation
from models.chebyshev import likeliest
from models.folds import effective_samples

# Twice the log likelihood ratio over the mean that counts as skill. Luck seldom gives so much.
EVIDENCE = 6.0
SURE = 0.9


@dataclass(frozen=True)
class Calls:
    """How a model's held-out rows would have been sorted. Each field counts rows."""

    rows: int
    decided: int  # without the laboratory
    ore_called_waste: int
    waste_called_ore: int

    @property
    def decided_share(self) -> float:
        return self.decided / self.rows

    @property
    def wrong(self) -> int:
        return self.ore_called_waste + self.waste_called_ore


def calls_at(validation: Validation, cutoff: float) -> Calls:
    """A row is decided if it is accepted and its whole interval lies on one side of the cut-off.

    The cut-off is in the target's own unit. Rows over range count too, since they are the richest
    rock; a call on one is wrong only where its lower bound shows that.
    """
    bounds = np.where(validation.accepted, [validation.low, validation.high], np.nan)
    rich = np.empty((3, 0)) if validation.over_range is None else validation.over_range
    least, low, high = np.hstack([[validation.actual, *bounds], rich])
    most = np.r_[validation.actual, np.full(rich.shape[1], np.inf)]
    ore, waste = low >= cutoff, high < cutoff
    counts = (ore | waste, waste & (least >= cutoff), ore & (most < cutoff))
    return Calls(len(least), *(int(each.sum()) for each in counts))


def error_figures(
    actual: Floats, value: Floats, low: Floats, high: Floats, ok: Mask
) -> dict[str, float]:
    inside = (low <= actual) & (actual <= high)
    return {
        "rmse": rmse(value, actual),
        "bias": float((actual - value).mean()),  # laboratory minus predicted
        "coverage": float(inside.mean()),
        "confident_misses": float((ok & ~inside).mean()),
        "width": float((high - low).mean()),
        "refused": float(1 - ok.mean()),
    }


def regression_figures(
    held: Validation, pls: Floats, groups: Indices, folds: list[Mask]
) -> dict[str, float]:
    actual, predicted, mean = held.actual, held.predicted, np.empty(len(pls))
    for out in folds:
        mean[out] = actual[~out].mean()
    error, pls_error = max(rmse(predicted, actual), 1e-9 * actual.std()), rmse(pls, actual)
    return error_figures(actual, predicted, held.low, held.high, held.accepted) | {
        "r2": 1 - error**2 / actual.var(),
        "slope": np.cov(actual, predicted)[0, 1] / actual.var(ddof=1),
        "rpd": actual.std(ddof=1) / error,
        "pls_rmse": pls_error,
        "pls_r2": 1 - pls_error**2 / actual.var(),
        "mean_rmse": rmse(mean, actual),
        "evidence": -effective_samples(actual, groups) * np.log(error**2 / actual.var()),
    }


def classification_figures(
    actual: Floats, probabilities: Floats, ok: Mask, groups: Indices
) -> dict[str, float]:
    """The Brier score is half the sum over labels, which for two is that of either."""
    truth = np.arange(len(probabilities))[:, None] == actual
    right, sure = likeliest(probabilities) == actual, ok & (probabilities.max(axis=0) > SURE)
    brier = max(np.square(probabilities - truth).sum(axis=0).mean() / 2, 1e-18)
    majority_brier = truth.var(axis=1).sum() / 2
    return {
        "accuracy": right.mean(),
        "brier": brier,
        "majority": truth.mean(axis=1).max(),
        "majority_brier": majority_brier,
        "sure": sure.sum(),
        "sure_wrong": (sure & ~right).sum(),
        "refused": 1 - ok.mean(),
        "evidence": -effective_samples(actual, groups) * np.log(brier / majority_brier),
    }


def shows_skill(figures: dict[str, float], tried: int = 1) -> bool:
    """Whether the error is below the mean's by more than luck gives the best of `tried` targets."""
    above_majority = figures.get("accuracy", 1) > figures.get("majority", 0)
    return bool(above_majority and figures["evidence"] > EVIDENCE + 2 * np.log(tried))


def rmse(predicted: Floats, actual: Floats) -> float:
    return float(np.sqrt(np.square(predicted - actual).mean()))
