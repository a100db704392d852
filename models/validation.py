"""The outer cross-validation: everything is fitted again without the rows that it is judged on.

Its held-out errors set a stage's interval, its confidence and its domain's limits. For the
figures, each fold is judged by what the other folds' errors set, so that they too are a test.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Mask
from models.chebyshev import Labeller, tempered
from models.conditions.doubt import fit_doubt
from models.conditions.gauges import allowing, with_gauges
from models.conditions.regimes import Regime
from models.conditions.signatures import with_signatures
from models.dataset import Dataset
from models.domain import GENERAL, MAX_ROWS, Domain, limited, place_domain
from models.figures import rmse
from models.interval import Errors, Interval, fit_interval
from models.methods.calibration import fit_confidence
from models.methods.catalogue import Fit
from models.methods.pls import fit_pls
from models.methods.vtelm import fit_vtelm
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
class _HeldOut:
    """The first trial is of the rows as they are, and the others of changed copies."""

    answers: Floats  # trials × (value and disagreement, or labels) × rows
    measures: Floats  # trials × the domain's measures × rows
    accepted: Mask  # trials × rows
    baseline: Floats
    finer: Floats


@dataclass(frozen=True, eq=False)
class Plan:
    """What all stages of one model are fitted with."""

    data: Dataset
    folds: list[Mask]
    independent: int  # how many samples, holes or blocks the folds hold out
    fit: Fit
    seed: int
    floor: float
    step: Callable[[], None]  # called after each fit

    def tested(self, regime: Regime, baseline: Fit | None = None, finer: bool = False) -> Tested:
        """With `finer`, the stage also gets networks that aren't hardened, if they do better."""
        inside = regime.training(self.data, self._rng())
        predictor, domain = self._fitted(inside, self.data.rows, regime)
        held = self._held_out(regime, len(domain.axes), baseline, finer)
        domain = self._limited(domain, held.measures)
        domain = with_signatures(domain, regime, self.data.rows, self._rng())
        if isinstance(predictor, Labeller):
            predictor, answer = self._calibrated(predictor, held.answers[0])
            return Tested(Stage(predictor, None, domain), answer, held.accepted[0], held.baseline)

        raw, readings, target = held.answers, held.measures[0, GENERAL:], self.data.target
        value = np.maximum(raw[:, 0], self.floor, out=raw[:, 0])[0]
        half_width: Floats = np.empty(len(target))
        for out in self.folds:
            half_width[out] = self._interval(held, ~out, regime).half_width(*raw[0][:, out])
        if doubt := fit_doubt(predictor, domain, regime, self.data.rows, readings, self._rng()):
            half_width = doubt(half_width, readings)
        interval = self._interval(held, np.ones(len(target), bool), regime)
        stage = Stage(predictor, interval, domain, doubt=doubt)

        steady = STEADY_DEVIATIONS * np.sqrt(np.square(readings).mean(axis=1, keepdims=True))
        plain = np.where((np.abs(readings) <= steady).all(axis=0), held.finer, np.nan)
        answer, refined = (bounded(value, half_width, self.floor, each) for each in (None, plain))
        if rmse(refined[0], target) < WORTH_REFINING * rmse(value, target):
            stage, answer = replace(stage, finer=Finer(self._finer(self.data), steady)), refined
        return Tested(stage, answer, held.accepted[0], held.baseline)

    def _held_out(self, regime: Regime, axes: int, baseline: Fit | None, finer: bool) -> _HeldOut:
        data, answers, measures, domains = self.data, [], [], []
        peer, plain = np.full((2, len(data.rows)), np.nan)
        for number, out in enumerate(self.folds):
            fold, rng = (number, len(self.folds)), self._rng(number + 1)
            inside = regime.training(data[~out], rng, fold)
            predictor, domain = self._fitted(inside, data.rows[~out], regime, axes)
            trials = regime.trials(data.rows[out], rng, fold)
            answer = predictor if isinstance(predictor, Labeller) else predictor.with_disagreement
            answers.append(np.array([answer(rows) for rows in trials]))
            measures.append(np.array([domain.measures(rows) for rows in trials]))
            domains.append(domain)
            if finer:
                inside = data[~out]
                plain[out] = np.mean([each(trials[0]) for each in self._finer(inside)], axis=0)
            if baseline:
                same = baseline is self.fit and not finer
                other = predictor if same else baseline(inside, self._rng())
                peer[out] = np.maximum(other(trials[0]), self.floor)
        order = np.argsort(np.concatenate([np.flatnonzero(out) for out in self.folds]))
        raw, measured = (np.concatenate(parts, axis=2)[..., order] for parts in (answers, measures))
        accepted = np.empty((len(raw), len(order)), bool)
        for out, domain in zip(self.folds, domains, strict=True):
            domain = self._limited(domain, measured[..., ~out])
            accepted[:, out] = [domain.accepts(trial[:, out]) for trial in measured]
        return _HeldOut(raw, measured, accepted, peer, plain)

    def _finer(self, data: Dataset) -> tuple[Network, ...]:
        """Precise spectra are nearly linear in the target, so PLS joins the default method."""
        fits = (self.fit, fit_pls) if self.fit is fit_vtelm else (self.fit,)
        fitted = (fit(data, self._rng()) for fit in fits)
        return tuple(each for each in fitted if isinstance(each, Network))

    def _calibrated(self, labeller: Labeller, raw: Floats) -> tuple[Labeller, Floats]:
        """A new block or hole is as likely as any held-out one to be the worst of them all."""
        target, held, novelty = self.data.target, np.empty_like(raw), 1 / (self.independent + 1)
        for out in self.folds:
            confidence = fit_confidence(raw[:, ~out], target[~out])
            held[:, out] = tempered(raw[:, out], confidence, novelty)
        return replace(labeller, confidence=fit_confidence(raw, target), novelty=novelty), held

    def _fitted(
        self, data: Dataset, originals: Floats, regime: Regime, axes: int | None = None
    ) -> tuple[Network | Labeller, Domain]:
        predictor = self.fit(data, self._rng())
        some = data.stacked(MAX_ROWS)
        domain = place_domain(some.rows, some.groups, self._rng(), axes)
        if regime.nm is not None:
            domain = with_gauges(domain, data, originals, regime.nm, regime.absorbance, self._rng())
        self.step()
        return predictor, domain

    def _limited(self, domain: Domain, measured: Floats) -> Domain:
        samples = self.data.samples
        return allowing(limited(domain, measured, samples), measured[0, GENERAL:], samples)

    def _interval(self, held: _HeldOut, rows: Mask, regime: Regime) -> Interval:
        """For the rows as they are, and for those changed rows that the domain lets through."""
        raw, target, groups = held.answers, self.data.target, self.data.groups
        trials = [Errors(raw[0, 0, rows], raw[0, 1, rows], target[rows], groups[rows])]
        trial, row = np.nonzero(held.accepted[1:] & rows)
        if len(row) >= MIN_ROWS_OF_A_TRIAL:
            changed = raw[trial + 1, :, row]
            trials.append(Errors(changed[:, 0], changed[:, 1], target[row], groups[row]))
        interval = fit_interval(trials)
        return replace(interval, half_widths=regime.widening * interval.half_widths)

    def _rng(self, stream: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])
