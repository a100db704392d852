"""A model has a stage for each condition that it serves. Each row goes to the one that fits it."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Mask, require
from models.chebyshev import Labeller
from models.domain import GENERAL, Domain
from models.interval import Interval
from models.network import Network, Projection

MAX_STAGES = 10
MAX_SIGNS = 32
AGREEMENT = 3.0  # half-widths


@dataclass(frozen=True, eq=False)
class Finer:
    """Networks that aren't hardened, and are averaged, for rows whose gauges show no change at all.

    A laboratory instrument can be so precise that hardening costs more than all its noise.
    """

    networks: tuple[Network, ...]
    steady: Floats  # gauges × 1: the most that each may read

    def __post_init__(self) -> None:
        require(0 < len(self.networks) <= 2, "the finer networks")

    def __call__(self, rows: Floats, readings: Floats) -> Floats:
        value = np.mean([network(rows) for network in self.networks], axis=0)
        return np.where((np.abs(readings) <= self.steady).all(axis=0), value, np.nan)


@dataclass(frozen=True, eq=False)
class Doubt:
    """Widens the interval of a row that shows signs of a change, though too few to be refused."""

    signs: Floats  # signs × gauges: each picks one gauge's reading, upwards or downwards
    quiet: Floats  # signs × 1: up to here a sign counts for nothing
    half_widths: Floats  # signs: for each unit above that

    def __post_init__(self) -> None:
        require(self.quiet.shape == (*self.half_widths.shape, 1), "the signs of a change")
        require(len(self.signs) == len(self.quiet) <= MAX_SIGNS, "the signs of a change")

    def __call__(self, half_width: Floats, readings: Floats) -> Floats:
        more: Floats = self.half_widths @ np.maximum(self.signs @ readings - self.quiet, 0)
        return np.hypot(half_width, more)


@dataclass(frozen=True, eq=False)
class Stage:
    predictor: Network | Labeller
    interval: Interval | None
    domain: Domain
    finer: Finer | None = None
    doubt: Doubt | None = None

    def __post_init__(self) -> None:
        require(isinstance(self.predictor, Network) == bool(self.interval), "a stage's parts")

    def __call__(self, rows: Floats, readings: Floats, floor: float) -> Floats:
        """The value, low and high × rows; or each label's probability × rows.

        `readings` are those of the domain's gauges.
        """
        if isinstance(self.predictor, Labeller):
            return self.predictor(rows)
        assert self.interval is not None
        raw = self.predictor.with_disagreement(rows)
        value = np.maximum(raw[0], floor)
        half_width = self.interval.half_width(value, raw[1])
        if self.doubt:
            half_width = self.doubt(half_width, readings)
        return bounded(value, half_width, floor, self.finer(rows, readings) if self.finer else None)


def bounded(value: Floats, half_width: Floats, floor: float, finer: Floats | None) -> Floats:
    """The value, low and high × rows.

    A `finer` value replaces the hardened one unless it is NaN or far from it. The interval stays
    the hardened one, since a change too small for the gauges can still move the finer value.
    """
    answer = np.array([value, value - half_width, value + half_width])
    if finer is not None:
        answer[0] = np.where(np.abs(finer - value) <= AGREEMENT * half_width, finer, value)
        answer[1:] = answer.min(axis=0), answer.max(axis=0)
    return np.maximum(answer, floor, out=answer)


def answer(
    stages: tuple[Stage, ...], router: Projection | None, rows: Floats, floor: float
) -> tuple[Floats, Mask, dict[int, str]]:
    """What each row's stage says, whether it accepts the row, and the reasons for those refused.

    Of the stages that accept a row, it goes to the one that the router scores highest.
    A row that none accepts goes to the one that it misses by least.
    """
    measures = [stage.domain.measures(rows) for stage in stages]
    accepts = [stage.domain.accepts(each) for stage, each in zip(stages, measures, strict=True)]
    accepted = accepts[0] if router is None else np.logical_or.reduce(accepts)
    if router is None and accepted.all():
        return stages[0](rows, measures[0][GENERAL:], floor), accepted, {}
    chosen = np.where(accepts, 0 if router is None else router(rows), -np.inf).argmax(axis=0)
    refused = np.flatnonzero(~accepted)
    causes = [s.domain.explain(each[:, refused]) for s, each in zip(stages, measures, strict=True)]
    chosen[refused] = np.argmin([distance for distance, _ in causes], axis=0)
    reasons = {row: causes[chosen[row]][1][at] for at, row in enumerate(refused.tolist())}
    parts = [
        stages[number](rows[chosen == number], measures[number][GENERAL:, chosen == number], floor)
        for number in np.unique(chosen).tolist()
    ]
    return np.hstack(parts)[:, np.argsort(np.argsort(chosen, kind="stable"))], accepted, reasons
