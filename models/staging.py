"""Which stages a model gets: one for its table, and one for each set of rescans."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats
from models.chebyshev import likeliest
from models.conditions.changes import is_absorbance, is_spectrum, overlaps
from models.conditions.gauges import MAX_ROWS, fit_router
from models.conditions.regimes import Regime
from models.conditions.transfer import fit_transfer
from models.figures import rmse
from models.methods.catalogue import REGRESSORS
from models.network import Projection
from models.stage import Stage
from models.validation import Plan, Tested


@dataclass(frozen=True, eq=False)
class Staged:
    stages: tuple[Stage, ...]
    router: Projection | None
    conditions: tuple[str, ...]  # a sentence a stage
    usual: Tested  # the first stage, which is that of the table's own condition


def usual_regime(rows: Floats, nm: Floats | None, signal: str) -> Regime:
    if nm is None or not is_spectrum(nm):
        return Regime()
    return Regime(nm, is_absorbance(rows, nm, signal))


def fit_stages(
    plan: Plan, regime: Regime, rescans: dict[str, tuple[Floats, Floats]], *, labelled: bool
) -> Staged:
    """`rescans` has each further condition's name, and its samples' spectra before and after."""
    baseline, target = None if labelled else REGRESSORS["pls"], plan.data.target
    usual = plan.tested(regime, baseline, finer=regime.absorbance and not labelled)
    regimes, stages, conditions = [regime], [usual.stage], [_hardened_against(regime)]
    for name, (before, after) in rescans.items():
        regimes.append(replace(regime, transfer=fit_transfer(before, after, regime.absorbance)))
        tested = plan.tested(regimes[-1])
        stages.append(tested.stage)
        result = (
            f"{np.mean(likeliest(tested.answer) == target):.0%} right"
            if labelled
            else f"RMSE {rmse(tested.answer[0], target):.3g}"
        )
        conditions.append(f"{name}: {result}, as estimated by holding out each rescan in turn.")
    router = None
    if rescans:
        rng, some = np.random.default_rng(plan.seed), plan.data[:: len(target) // MAX_ROWS + 1]
        router = fit_router([each.training(some, rng) for each in regimes], regime.absorbance)
    return Staged(tuple(stages), router, tuple(conditions), usual)


def _hardened_against(regime: Regime) -> str:
    if regime.nm is None:
        return "The conditions of its training rows only."
    steps = "steps of about 1% between detectors, " if overlaps(regime.nm) else ""
    light = "" if regime.absorbance else "a little stray light, "
    return (
        f"The conditions of its training rows, with wavelength shifts of about 1 nm, {steps}"
        f"{light}a slight tilt and a new panel."
    )
