"""The methods by name, each as a function from a Dataset to a predictor."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.chebyshev import Classifier, Labeller
from models.dataset import Dataset
from models.methods.elm import fit_elm, fit_telm, fit_vtelm_paper
from models.methods.pls import fit_pls
from models.methods.socpnn import fit_socpnn_g
from models.methods.socpnn_paper import fit_socpnn, fit_socpnn_g_paper
from models.methods.vtelm import fit_vtelm
from models.network import Network

Fit = Callable[[Dataset, np.random.Generator], Network | Labeller]

MAX_COPIED_ROWS = 400  # only vtelm takes copies at little cost


def _on_stacked(fit: Callable[[Dataset, np.random.Generator], Network]) -> Fit:
    return lambda data, rng: fit(data.stacked(MAX_COPIED_ROWS), rng)


def _for_each_label(fit: Callable[[Dataset, np.random.Generator], Classifier], count: int) -> Fit:
    def fit_all(data: Dataset, rng: np.random.Generator) -> Labeller:
        data = data.stacked(min(MAX_COPIED_ROWS, 2 * len(data.rows)))
        targets = [(data.target == label) * 1.0 for label in (range(count) if count > 2 else [1])]
        return Labeller(tuple(fit(replace(data, target=target), rng) for target in targets))

    return fit_all


REGRESSORS: dict[str, Fit] = {
    "vtelm": fit_vtelm,
    "vtelm-paper": _on_stacked(fit_vtelm_paper),
    "telm": _on_stacked(fit_telm),
    "elm": _on_stacked(fit_elm),
    "pls": _on_stacked(fit_pls),
}
CLASSIFIERS = {"socpnn-g": fit_socpnn_g, "socpnn-g-paper": fit_socpnn_g_paper, "socpnn": fit_socpnn}
METHODS = (*REGRESSORS, *CLASSIFIERS)


def method_named(name: str, labels: int) -> Fit:
    return _for_each_label(CLASSIFIERS[name], labels) if labels else REGRESSORS[name]
