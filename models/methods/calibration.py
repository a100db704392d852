"""Turn a classifier's held-out outputs into probabilities (Platt, 1999)."""

import numpy as np

from models.arrays import Floats
from models.chebyshev import logistic, tempered

CONFIDENCES = np.geomspace(0.02, 1, 41)


def logistic_fit(output: Floats, labels: Floats) -> tuple[float, float]:
    """The slope and intercept. Softened labels keep them finite when no row is wrong."""
    positives, negatives = labels.sum(), (1 - labels).sum()
    soft = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    scale = max(output.std(), 1e-9)
    design = np.column_stack([(output - output.mean()) / scale, np.ones(len(output))])
    weights = np.zeros(2)
    for _ in range(25):
        probability = logistic(design @ weights)
        curvature = (design.T * (probability * (1 - probability))) @ design + 1e-3 * np.eye(2)
        weights += np.linalg.solve(curvature, design.T @ (soft - probability)).clip(-2, 2)
    if weights[0] <= 0:  # with no skill, held-out outputs run backwards; don't learn from that
        return 0.0, float(np.log(soft.mean() / (1 - soft.mean())))
    return float(weights[0] / scale), float(weights[1] - weights[0] * output.mean() / scale)


def fit_confidence(probabilities: Floats, labels: Floats) -> float:
    """How far to scale down the log odds of held-out probabilities, labels × rows. Never up."""
    own = (labels.astype(np.intp), np.arange(len(labels)))
    fits = [np.log(tempered(probabilities, each)[own]).sum() for each in CONFIDENCES]
    return float(CONFIDENCES[np.argmax(fits)])
