"""One member of the default ensemble: a VTELM on one view's principal components.

As in the paper it has two fixed random hidden layers of different sizes and a ridge output. The
second layer's units are centred on rows drawn from the training data, which follows the data more
closely than weights drawn blind.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.dataset import Dataset
from models.methods.ridge import gram_root, tuned_ridge
from models.network import Layer, signed_power

FIRST_UNITS = 48
FIRST_SCALE = 0.25  # small, so that tanh bends only for outlying rows
MAX_SECOND_UNITS = 320
PENALTIES = np.logspace(-6, 1.5, 16)


@dataclass(frozen=True)
class Shape:
    width: float  # of a second-layer unit, in standard deviations of its input
    direct: float  # the linear path's size beside the second layer's


@dataclass(frozen=True, eq=False)
class Member:
    """It has one output for each root of the target."""

    layers: tuple[Layer, Layer, Layer]
    direct: Floats
    errors: Floats  # each output's mean squared error, leaving one sample out


def fit_member(data: Dataset, shape: Shape, powers: Floats, rng: np.random.Generator) -> Member:
    """`data.rows` are component scores, in random order: the first rows become the centres."""
    scores = np.vstack(data.versions)
    # Orthogonal random weights keep distances between rows better than independent ones.
    frame, triangle = np.linalg.qr(rng.normal(size=(FIRST_UNITS, scores.shape[1])))
    frame *= np.sign(triangle.diagonal()) * FIRST_SCALE * np.sqrt(FIRST_UNITS) / _spread(scores)
    first = Layer("tanh", frame, rng.normal(0, FIRST_SCALE, (FIRST_UNITS, 1)))
    hidden = first(scores.T)

    centres = hidden.T[: min(MAX_SECOND_UNITS, len(data.rows))]
    bias = (shape.width * _spread(hidden.T)) ** 2 + np.vecdot(centres, centres)[:, None]
    second = Layer("multiquadric", -2 * centres, bias)
    units = second(hidden).T

    # Negated and centred, multiquadrics are a Gram matrix, whose norm is the smoothest penalty.
    gram = units[: len(centres)]
    root = gram_root(gram.mean(axis=0) + gram.mean(axis=1, keepdims=True) - gram.mean() - gram)
    features = units @ root
    gain = shape.direct * _spread(features) / _spread(scores)
    roots = [signed_power(data.target, 1 / power) for power in powers]
    versions = np.hstack([features, gain * scores]).reshape(len(data.versions), len(data.rows), -1)
    fits = tuned_ridge(versions, roots, data.groups, PENALTIES)

    weights, direct = np.hsplit(np.array([fit.weights for fit in fits]), [root.shape[1]])
    output = Layer("linear", weights @ root.T, np.array([[fit.intercept] for fit in fits]))
    held_out = signed_power(np.array([fit.held_out for fit in fits]), powers[:, None, None])
    errors = np.square(held_out - data.target).mean(axis=(1, 2))
    return Member((first, second, output), gain * direct, errors)


def _spread(rows: Floats) -> float:
    """The root mean square distance from the mean, or 1 if the rows differ only by rounding."""
    spread = float(np.sqrt(rows.var(axis=0).sum()))
    return spread if spread > 1e-9 else 1.0
