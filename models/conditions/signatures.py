"""Learn how each change moves all the gauges, so that a refusal can name the right one."""

from dataclasses import replace

import numpy as np

from models.arrays import Floats
from models.conditions.changes import USUAL, Spectra
from models.conditions.gauges import GROSS, MAX_ROWS, REASONS, gauged_changes
from models.conditions.regimes import Regime
from models.domain import GENERAL, Domain, Signatures

# Standard deviations of readings, as shares of their limits.
ROCK = 0.2
ROCK_ON_THE_WET_GAUGE = 0.32  # its limit is tighter
# How far a real change strays from a made-up one, as a share of its size.
CHANGE = 0.05
WATER = 0.3


def with_signatures(
    domain: Domain, regime: Regime, rows: Floats, rng: np.random.Generator
) -> Domain:
    """The domain's limits must be final, since they are the unit of the readings."""
    if domain.gauges is None or regime.nm is None:
        return domain
    spectra = Spectra(regime.some(rows, MAX_ROWS), regime.nm, regime.absorbance)
    changed = [_gross(spectra, name, rng) for name in gauged_changes(regime.nm, regime.absorbance)]
    is_water = np.array(domain.reasons) == "wet"
    if is_water.any():
        changed.append(regime.wetted(spectra.rows, rng))
    moves = np.array([domain.gauges(each) for each in changed]) - domain.gauges(spectra.rows)
    moves /= domain.high[GENERAL:]
    moves /= np.maximum(moves.mean(axis=2).diagonal(), 1e-3)[:, None, None]
    covariances = moves @ moves.mT / len(spectra.rows)
    covariances += np.where(is_water, WATER, CHANGE)[:, None, None] ** 2 * np.eye(len(moves))
    rock = np.where(is_water, ROCK_ON_THE_WET_GAUGE, ROCK)
    variances, axes = np.linalg.eigh(covariances / np.outer(rock, rock))
    parts = (axes.mT / rock, variances[..., None])
    return replace(domain, signatures=Signatures(*(part.astype(np.float32) for part in parts)))


def _gross(spectra: Spectra, name: str, rng: np.random.Generator) -> Floats:
    amounts = {each: np.zeros((len(spectra.rows), 1), np.float32) for each in USUAL}
    amounts[name] += GROSS * USUAL[name]
    if REASONS[name] == "shifted":  # a spectrum put back on its grid is also a little smoothed
        amounts["blur"] += GROSS * USUAL["blur"] * rng.random(amounts["blur"].shape)
    return spectra.changed(amounts, rng)
