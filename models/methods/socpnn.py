"""The default classifier: SOCPNN-G over the whole Chebyshev basis.

With more units than rows, the paper's general solution leaves a choice. This takes the solution of
least weighted norm, where higher degrees cost more, with a small ridge.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from models.arrays import Floats
from models.chebyshev import Classifier, Gram, WholeBasis
from models.dataset import Dataset
from models.methods.calibration import logistic_fit
from models.methods.ridge import gram_root, tuned_ridge
from models.methods.scaling import MAX_RAW_INPUTS, fit_scaling

POWERS = (1.0, 0.5)  # one member each
RHOS = (0.02, 0.05, 0.08, 0.12, 0.2, 0.35)
PENALTIES = np.logspace(-3, 1, 9)
MIN_RIPPLE_INPUTS = 10
MAX_TUNING_ROWS = 400
MAX_CENTRES = 1000


@dataclass(frozen=True, eq=False)
class _Fitted:
    member: WholeBasis
    held_out: Floats  # the member's output for each row, with its sample left out
    error: float


def fit_socpnn_g(data: Dataset, rng: np.random.Generator) -> Classifier:
    data = data[rng.permutation(len(data.rows))]
    tuning = data[np.arange(min(len(data.rows), MAX_TUNING_ROWS))]
    ripples = (
        (False, True) if MIN_RIPPLE_INPUTS <= data.rows.shape[1] <= MAX_RAW_INPUTS else [False]
    )
    fits = []
    for power in POWERS:
        errors = {pair: _fit(tuning, power, *pair).error for pair in product(ripples, RHOS)}
        fits.append(_fit(data, power, *min(errors, key=errors.__getitem__)))
    held_out = np.sum([fit.held_out for fit in fits], axis=0)
    return Classifier(tuple(fit.member for fit in fits), *logistic_fit(held_out, data.target))


def _fit(data: Dataset, power: float, ripple: bool, rho: float) -> _Fitted:
    scaling = fit_scaling(data.rows, power, ripple)
    x = scaling(data.rows)
    centres = x[:MAX_CENTRES].astype(np.float32)
    gram = Gram(centres, rho)(x)
    root = gram_root(gram[:MAX_CENTRES])
    (ridge,) = tuned_ridge(gram @ root, [data.target], data.groups, PENALTIES)
    member = WholeBasis(scaling, rho, centres, root @ ridge.weights)
    error = np.square(ridge.held_out[0] - data.target).sum()
    return _Fitted(member, ridge.held_out[0] - ridge.intercept, error)
