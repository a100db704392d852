"""The forward pass of the Chebyshev classifiers, with listed units or with the whole basis."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from models.arrays import Floats, Indices, require
from models.network import MAX_UNITS, Projection, signed_power

SERIES_DEGREE = 10
MAX_DEGREE = 512
MAX_INPUTS = 256
MAX_CENTRES = 2048
MAX_MEMBERS = 4
MAX_LABELS = 12


def hidden_units(x: Floats, degrees: Indices) -> Floats:
    """Rows × units, where each unit is the product over inputs of T_degree(input)."""
    table = chebvander(x, int(degrees.max()))
    units = np.ones((len(x), len(degrees)))
    for column in np.flatnonzero(degrees.any(axis=0)):
        units *= table[:, column, degrees[:, column]]
    return units


class Gram:
    """Inner products with fixed rows over the whole basis, scaled to a unit diagonal.

    With weight 2ρᵈ on degree d, each input gives a factor 1 + 2 Σ ρᵈ Td(u) Td(v), which has a
    closed form. Its logarithm is so smooth that a short Chebyshev series matches it, and then the
    product over inputs is the exponential of one matrix product.
    """

    def __init__(self, centres: Floats, rho: float) -> None:
        self._series = _log_factor_series(rho)
        _, self._terms, self._half_logs = self._expand(centres)

    def __call__(self, x: Floats) -> Floats:
        polynomials, _, half_logs = self._expand(x)
        logs: Floats = polynomials @ self._terms.T - half_logs[:, None] - self._half_logs
        return np.exp(logs)

    def _expand(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        polynomials = np.ascontiguousarray(chebvander(x, SERIES_DEGREE))
        terms = (polynomials @ self._series).reshape(len(x), -1)
        polynomials = polynomials.reshape(len(x), -1)
        return polynomials, terms, np.vecdot(polynomials, terms) / 2


@lru_cache(maxsize=32)
def _log_factor_series(rho: float) -> Floats:
    nodes = chebpts1(SERIES_DEGREE + 1)
    u, v, r2 = nodes[:, None], nodes, rho**2
    factor = (1 + r2 - 2 * rho * u * v) / (
        (1 - r2) ** 2 - 4 * rho * (1 + r2) * u * v + 4 * r2 * (u**2 + v**2)
    )
    to_series = np.linalg.inv(chebvander(nodes, SERIES_DEGREE))
    series: Floats = to_series @ np.log(factor) @ to_series.T
    return series


def compress(rows: Floats, power: float, steps: bool) -> Floats:
    """A root of each value, followed if asked by the size of each step between neighbours."""
    rows = signed_power(rows.astype(np.float64), power)
    return np.hstack([rows, np.abs(rows[:, 1:] - rows[:, :-1])]) if steps else rows


@dataclass(frozen=True, eq=False)
class Scaling:
    """Raw rows to the interval [-1, 1], on which the polynomials are defined."""

    power: float
    steps: bool
    projection: Projection

    def __post_init__(self) -> None:
        require(len(self.projection.weights) <= MAX_INPUTS, "the classifier's inputs")

    def __call__(self, rows: Floats) -> Floats:
        return self.projection(compress(rows, self.power, self.steps)).T.clip(-1, 1)


@dataclass(frozen=True, eq=False)
class ListedUnits:
    """The paper's network: the first few units of the basis, each with its weight."""

    scaling: Scaling
    degrees: Indices  # units × inputs
    weights: Floats

    def __post_init__(self) -> None:
        require(self.degrees.shape[:1] == self.weights.shape, "the units")
        require(len(self.degrees) <= MAX_UNITS, "the units")
        require(0 <= self.degrees.min() <= self.degrees.max() <= MAX_DEGREE, "the degrees")

    def __call__(self, rows: Floats) -> Floats:
        return hidden_units(self.scaling(rows), self.degrees) @ self.weights


@dataclass(frozen=True, eq=False)
class WholeBasis:
    """Every unit of the basis at once, held as weights on training rows."""

    scaling: Scaling
    rho: float
    centres: Floats  # rows × inputs, already scaled
    weights: Floats

    def __post_init__(self) -> None:
        require(self.centres.shape[:1] == self.weights.shape, "the centres")
        require(self.centres.shape[1:] == (len(self.scaling.projection.weights),), "the centres")
        require(len(self.centres) <= MAX_CENTRES, "the centres")

    def __call__(self, rows: Floats) -> Floats:
        return self._gram(self.scaling(rows)) @ self.weights

    @cached_property
    def _gram(self) -> Gram:
        return Gram(self.centres, self.rho)


@dataclass(frozen=True, eq=False)
class Classifier:
    """The members' summed output, turned into a probability by a logistic curve."""

    members: tuple[ListedUnits | WholeBasis, ...]
    slope: float
    intercept: float

    def __post_init__(self) -> None:
        require(0 < len(self.members) <= MAX_MEMBERS, "the members")

    def __call__(self, rows: Floats) -> Floats:
        output = np.add.reduce([member(rows) for member in self.members])
        return logistic(self.slope * output + self.intercept)


@dataclass(frozen=True, eq=False)
class Labeller:
    """Each label against the rest. Two labels need one classifier, that of the last."""

    classifiers: tuple[Classifier, ...]
    confidence: float = 1.0  # scales the log odds: below 1 where new blocks or holes went worse
    novelty: float = 0.0  # the chance that a row is of a kind that validation never met

    def __post_init__(self) -> None:
        require(0 < len(self.classifiers) <= MAX_LABELS and self.confidence > 0, "the labels")
        require(0 <= self.novelty < 1, "the labels")

    def __call__(self, rows: Floats) -> Floats:
        """Labels × rows of probabilities."""
        each = [classifier(rows) for classifier in self.classifiers]
        raw = np.array([1 - each[0], *each] if len(each) == 1 else each)
        return tempered(raw, self.confidence, self.novelty)


def tempered(probabilities: Floats, confidence: float, novelty: float = 0.0) -> Floats:
    """Labels × rows, with the same order of labels in each row and a sum of one.

    The share `novelty` is spread evenly over the labels.
    """
    weights: Floats = np.maximum(probabilities, 1e-12) ** confidence
    weights /= np.add.reduce(weights) / (1 - novelty)
    weights += novelty / len(weights)
    return weights


def likeliest(probabilities: Floats) -> Indices:
    """Each row's label. A tie goes to the later one, so that of two, one half means the last."""
    labels: Indices = len(probabilities) - 1 - probabilities[::-1].argmax(axis=0)
    return labels


def headline(probabilities: Floats) -> Floats:
    """One number a row: the probability of the last of two labels, or of the likeliest of more."""
    value: Floats = probabilities[1] if len(probabilities) == 2 else probabilities.max(axis=0)
    return value


def logistic(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)
