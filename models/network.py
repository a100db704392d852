"""The forward pass of every regression method: projections, then a stack of small networks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from models.arrays import Floats, Indices, require

MAX_UNITS = 32_768  # in one layer over all members, which bounds a prediction's memory
MAX_PARTS = 32
TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Projection:
    """Smoothing, derivative and PCA in one matrix: `prepare(rows) @ weights.T - offset`."""

    log_floor: float | None
    snv: bool
    weights: Floats  # scores × bands
    offset: Floats  # scores × 1
    reach: Floats | None = None  # scores × 1: one odd band can't throw a score farther than this

    def __post_init__(self) -> None:
        require(self.weights.ndim == 2, "a projection's weights")
        require(self.offset.shape == (len(self.weights), 1), "a projection's offsets")
        require(self.reach is None or self.reach.shape == self.offset.shape, "a projection's reach")

    def __call__(self, rows: Floats) -> Floats:
        """Rows × bands in, scores × rows out."""
        scores: Floats = (prepare(rows, self.log_floor, self.snv) @ self.weights.T).T
        scores -= self.offset
        if self.reach is not None:
            np.minimum(np.maximum(scores, -self.reach, out=scores), self.reach, out=scores)
        return scores


def prepare(rows: Floats, log_floor: float | None, snv: bool) -> Floats:
    """The two preprocessing steps that aren't linear: absorbance and standard normal variate."""
    if log_floor is not None:
        rows = np.maximum(rows, log_floor)
        np.log(rows, out=rows)
    if snv:
        rows = rows - rows.sum(axis=1, keepdims=True) / rows.shape[1]
        rows *= ((np.vecdot(rows, rows) + TINY) ** -0.5)[:, None]
    return rows


@dataclass(frozen=True, eq=False)
class Layer:
    """For inputs h: `W·h + b`, its tanh, or the multiquadric `√(W·h + b + |h|²)`.

    The last is √(width² + |h - centre|²) multiplied out, so that it too is one matrix product.
    """

    activation: Literal["linear", "tanh", "multiquadric"]
    weights: Floats  # members × units × inputs
    bias: Floats  # members × units × 1

    def __call__(self, inputs: Floats) -> Floats:
        units: Floats = self.weights @ inputs
        units += self.bias
        if self.activation == "tanh":
            np.tanh(units, out=units)
        elif self.activation == "multiquadric":
            units += np.add.reduce(inputs * inputs, axis=-2, keepdims=True)
            np.sqrt(units, out=units)
        return units


@dataclass(frozen=True, eq=False)
class Network:
    """A weighted sum of members of one shape, so that each layer is one batched product."""

    projections: tuple[Projection, ...]
    inputs: Indices  # members × inputs: which of the projections' scores each member reads
    layers: tuple[Layer, ...]  # the last gives the outputs
    direct: Floats  # members × outputs × inputs: a linear path past the hidden layers
    powers: Floats  # members·outputs × 1: an output fitted to a root of the target is raised back
    shares: Floats  # members·outputs: the weights of the sum, in the target's unit
    offset: float
    bounds: tuple[float, ...] = ()  # the least and the most that an output may give to the sum

    def __post_init__(self) -> None:
        members, width = self.inputs.shape
        scores = sum(len(projection.weights) for projection in self.projections)
        require(max(scores, self.inputs.size) <= MAX_UNITS, "the network's inputs")
        require(0 <= self.inputs.min() <= self.inputs.max() < scores, "the network's inputs")
        require(len(self.projections) + len(self.layers) <= MAX_PARTS, "the layers")
        for layer in self.layers:
            units = layer.weights.shape[1]
            require(layer.weights.shape == (members, units, width), "the layers")
            require(layer.bias.shape == (members, units, 1), "the layers")
            require(members * units <= MAX_UNITS, "the layers")
            width = units
        require(self.direct.shape == (members, width, self.inputs.shape[1]), "the direct weights")
        require(self.powers.shape == (*self.shares.shape, 1) == (members * width, 1), "the outputs")
        require(len(self.bounds) in (0, 2), "the outputs")

    def __call__(self, rows: Floats) -> Floats:
        value: Floats = self.with_disagreement(rows)[0]
        return value

    def with_disagreement(self, rows: Floats) -> Floats:
        """2 × rows: the value, and the weighted standard deviation of the members' values."""
        scores = np.concatenate([projection(rows) for projection in self.projections])
        inputs = units = scores.take(self.inputs, axis=0)
        for layer in self.layers:
            units = layer(units)
        roots = (units + self.direct @ inputs).reshape(len(self.shares), -1)
        outputs = signed_power(roots, self.powers)
        if self.bounds:
            np.maximum(outputs, self.bounds[0], out=outputs)
            np.minimum(outputs, self.bounds[1], out=outputs)
        answer = np.empty((2, len(rows)))
        answer[0] = total = self.shares @ outputs
        answer[0] += self.offset
        outputs -= total / self._unit
        answer[1] = np.sqrt(self.shares @ (outputs * outputs)) * self._unit**0.5
        return answer

    @cached_property
    def _unit(self) -> float:
        return float(self.shares.sum())


def signed_power(values: Floats, power: Floats | float) -> Floats:
    return np.copysign(np.abs(values) ** power, values)
