"""How much wider an interval must be for a row that shows signs of water or of stray light.

Both look like a change in the rock itself. So hardening against them costs accuracy, and a gauge
can't refuse a little of either without refusing good rows too.
"""

import numpy as np

from models.arrays import Floats
from models.conditions.changes import USUAL
from models.conditions.gauges import LEAST_WETTING
from models.conditions.regimes import Regime
from models.domain import GENERAL, MAX_ROWS, Domain
from models.figures import rmse
from models.network import Network
from models.stage import Doubt

DRY_DEVIATIONS = 0.5  # of unchanged rows' readings
DAMP = 4.0  # times what made-up water does: the gauge reads real damp low, and real damp does more
CLEAN_DEVIATIONS = 1.0
STRAY = 2.0  # times the error that an offset causes, as a half-width is about twice an error
LEAST_READ = 0.5  # of an offset: a gauge that reads less of it is mostly reading the rock


def fit_doubt(
    network: Network,
    domain: Domain,
    regime: Regime,
    rows: Floats,
    readings: Floats,
    rng: np.random.Generator,
) -> Doubt | None:
    """From how far each change moves the value. `readings` are gauges × the rows when held out."""
    rows = regime.some(rows, MAX_ROWS)
    value, picks, signs = network(rows), np.eye(len(domain.reasons)), []
    for gauge, reason in enumerate(domain.reasons):
        deviation = float(readings[gauge].std())
        if reason == "wet":
            moved = rmse(network(regime.wetted(rows, rng)), value)
            dry = max(DRY_DEVIATIONS * deviation, LEAST_WETTING / 2)
            signs.append((picks[gauge], [dry], DAMP * moved))
        elif reason == "stray_light":
            raised = rows + USUAL["offset"] * np.abs(rows).mean()
            read = (domain.measures(raised) - domain.measures(rows))[GENERAL + gauge].mean()
            moved = rmse(network(raised), value) / max(read, LEAST_READ)
            clean = CLEAN_DEVIATIONS * deviation
            signs += [(way * picks[gauge], [clean], STRAY * moved) for way in (1, -1)]
    parts = [np.array(part, np.float32) for part in zip(*signs, strict=True)]
    return Doubt(*parts) if parts else None
