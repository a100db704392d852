"""A model has a stage for each condition that it serves. Each row goes to the one that fits it."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices, Mask, require
from models.chebyshev import Labeller
from models.domain import Domain
from models.interval import Interval
from models.network import Network

MAX_STAGES = 10
AGREEMENT = 3.0  # half-widths


@dataclass(frozen=True, eq=False)
class Finer:
    """A network that isn't hardened, for rows whose gauges show no change at all.

    A laboratory instrument can be so precise that hardening costs more than all its noise.
    """

    network: Network
    steady: Floats  # gauges × 1: the most that each may read

    def __call__(self, rows: Floats, readings: Floats) -> Floats:
        return np.where((np.abs(readings) <= self.steady).all(axis=0), self.network(rows), np.nan)


@dataclass(frozen=True, eq=False)
class Stage:
    predictor: Network | Labeller
    interval: Interval | None
    domain: Domain
    finer: Finer | None = None

    def __post_init__(self) -> None:
        require(isinstance(self.predictor, Network) == bool(self.interval), "a stage's parts")

    def __call__(self, rows: Floats, floor: float) -> Floats:
        """The value, low and high × rows; or each label's probability × rows."""
        if isinstance(self.predictor, Labeller):
            return self.predictor(rows)
        assert self.interval is not None
        raw = self.predictor.with_disagreement(rows)
        value = np.maximum(raw[0], floor)
        gauges = self.domain.gauges
        finer = self.finer(rows, gauges(rows)) if self.finer and gauges else None
        return bounded(value, self.interval.half_width(value, raw[1]), floor, finer)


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


def route(
    domains: list[Domain], rows: Floats, scores: Floats | None
) -> tuple[Indices, Mask, dict[int, str]]:
    """Each row's stage, whether that stage accepts it, and the reasons for those refused.

    Of the stages that accept a row, it goes to the one with the highest score.
    A row that none accepts goes to the one that it misses by least.
    """
    measures = [domain.measures(rows) for domain in domains]
    if scores is None:
        chosen, accepted = np.zeros(len(rows), np.intp), domains[0].accepts(measures[0])
    else:
        accepts = np.array([d.accepts(each) for d, each in zip(domains, measures, strict=True)])
        chosen = np.where(accepts, scores, -np.inf).argmax(axis=0)
        accepted = np.logical_or.reduce(accepts)
    if accepted.all():
        return chosen, accepted, {}
    refused = np.flatnonzero(~accepted)
    causes = [d.explain(each[:, refused]) for d, each in zip(domains, measures, strict=True)]
    chosen[refused] = np.argmin([distance for distance, _ in causes], axis=0)
    reasons = {row: causes[chosen[row]][1][at] for at, row in enumerate(refused.tolist())}
    return chosen, accepted, reasons
