"""The outer cross-validation: everything is fitted again without the rows that it is judged on.

Its held-out errors set a stage's interval, its confidence and its domain's limits.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Mask
from models.chebyshev import Labeller, tempered
from models.conditions.gauges import allowing, with_gauges
from models.conditions.regimes import Regime
from models.dataset import Dataset
from models.domain import GENERAL, MAX_ROWS, Domain, limited, place_domain
from models.figures import rmse
from models.interval import Errors, Interval, fit_interval
from models.methods.calibration import fit_confidence
from models.methods.catalogue import Fit
from models.network import Network
from models.stage import Finer, Stage, bounded

MIN_ROWS_OF_A_TRIAL = 10
STEADY_DEVIATIONS = 5.0
WORTH_REFINING = 0.92  # of the hardened network's error


@dataclass(frozen=True, eq=False)
class Tested:
    """A stage, and each training row's answer from a stage that never saw its group."""

    stage: Stage
    answer: Floats  # as `Stage` gives it
    accepted: Mask
    baseline: Floats  # the baseline method's value; NaN if there is none


@dataclass(frozen=True, eq=False)
class Plan:
    """What all stages of one model are fitted with."""

    data: Dataset
    folds: list[Mask]
    fit: Fit
    seed: int
    floor: float
    step: Callable[[], None]  # called after each fit

    def tested(self, regime: Regime, baseline: Fit | None = None, finer: bool = False) -> Tested:
        """With `finer`, the stage gets a second network, not hardened, if that does far better."""
        data, count = self.data, len(self.data.rows)
        predictor, domain = self._fitted(regime.training(data, self._rng()), regime)
        answers, measures, domains = [], [], []
        peer, plain = np.full((2, count), np.nan)
        for number, out in enumerate(self.folds):
            fold, rng = (number, len(self.folds)), self._rng(number + 1)
            inside = regime.training(data[~out], rng, fold)
            own, own_domain = self._fitted(inside, regime, len(domain.axes))
            trials = regime.trials(data.rows[out], rng, fold)
            answer = own if isinstance(own, Labeller) else own.with_disagreement
            answers.append(np.array([answer(rows) for rows in trials]))
            measures.append(np.array([own_domain.measures(rows) for rows in trials]))
            domains.append(own_domain)
            if finer:
                inside = data[~out]
                plain[out] = self.fit(inside, self._rng())(trials[0])
            if baseline:
                other = own if baseline is self.fit and not finer else baseline(inside, self._rng())
                peer[out] = np.maximum(other(trials[0]), self.floor)
        # Both become trials × numbers × rows, in the table's order.
        order = np.argsort(np.concatenate([np.flatnonzero(out) for out in self.folds]))
        raw, measured = (np.concatenate(parts, axis=2)[..., order] for parts in (answers, measures))

        # Each fold is judged by what the other folds set, so that the figures are a test.
        accepted = np.empty((len(raw), count), bool)
        for out, own_domain in zip(self.folds, domains, strict=True):
            own_domain = self._limited(own_domain, measured[..., ~out])
            accepted[:, out] = [own_domain.accepts(trial[:, out]) for trial in measured]
        domain = self._limited(domain, measured)
        if isinstance(predictor, Labeller):
            predictor, held = self._calibrated(predictor, raw[0])
            return Tested(Stage(predictor, None, domain), held, accepted[0], peer)

        value, half_width = np.maximum(raw[:, 0], self.floor, out=raw[:, 0])[0], np.empty(count)
        for out in self.folds:
            half_width[out] = self._interval(raw, accepted, ~out, regime).half_width(
                *raw[0][:, out]
            )
        stage = Stage(
            predictor, self._interval(raw, accepted, np.ones(count, bool), regime), domain
        )
        readings = measured[0, GENERAL:]
        steady = STEADY_DEVIATIONS * np.sqrt(np.square(readings).mean(axis=1, keepdims=True))
        plain[(np.abs(readings) > steady).any(axis=0)] = np.nan
        held, refined = (bounded(value, half_width, self.floor, each) for each in (None, plain))
        if rmse(refined[0], data.target) < WORTH_REFINING * rmse(value, data.target):
            network = self.fit(data, self._rng())
            assert isinstance(network, Network)
            stage, held = replace(stage, finer=Finer(network, steady)), refined
        return Tested(stage, held, accepted[0], peer)

    def _calibrated(self, labeller: Labeller, raw: Floats) -> tuple[Labeller, Floats]:
        target, held = self.data.target, np.empty_like(raw)
        for out in self.folds:
            held[:, out] = tempered(raw[:, out], fit_confidence(raw[:, ~out], target[~out]))
        return replace(labeller, confidence=fit_confidence(raw, target)), held

    def _fitted(
        self, data: Dataset, regime: Regime, axes: int | None = None
    ) -> tuple[Network | Labeller, Domain]:
        predictor = self.fit(data, self._rng())
        some = data.stacked(MAX_ROWS)
        domain = place_domain(some.rows, some.groups, self._rng(), axes)
        if regime.nm is not None:
            domain = with_gauges(domain, data, regime.nm, regime.absorbance, self._rng())
        self.step()
        return predictor, domain

    def _limited(self, domain: Domain, measured: Floats) -> Domain:
        samples = self.data.samples
        return allowing(limited(domain, measured, samples), measured[0, GENERAL:], samples)

    def _interval(self, raw: Floats, accepted: Mask, rows: Mask, regime: Regime) -> Interval:
        """For the rows as they are, and for those changed rows that the domain lets through."""
        target, groups = self.data.target, self.data.groups
        trials = [Errors(raw[0, 0, rows], raw[0, 1, rows], target[rows], groups[rows])]
        trial, row = np.nonzero(accepted[1:] & rows)
        if len(row) >= MIN_ROWS_OF_A_TRIAL:
            changed = raw[trial + 1, :, row]
            trials.append(Errors(changed[:, 0], changed[:, 1], target[row], groups[row]))
        interval = fit_interval(trials)
        return replace(interval, half_widths=regime.doubt * interval.half_widths)

    def _rng(self, stream: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])
