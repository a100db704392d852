"""Gauges: linear readings of how far a spectrum has shifted, stepped, blurred or been wetted.

A distance from the training rows treats all directions alike, so it misses changes that are small
beside the differences between rocks. A gauge looks for one change, and sees a far smaller one.
"""

from dataclasses import replace

import numpy as np

from models.arrays import Floats
from models.conditions.changes import USUAL, Spectra, overlaps, wetting
from models.dataset import Dataset
from models.domain import GENERAL, Domain
from models.methods.ridge import tuned_ridge
from models.methods.views import View, log_floor, smoothing
from models.network import Projection

REASONS = {
    "shift": "shifted",
    "stretch": "shifted",
    "first_step": "detector_step",
    "second_step": "detector_step",
    "tilt": "tilted",
    "blur": "resolution",
    "offset": "stray_light",
}
MAX_ROWS = 250
POINTS = 150
PENALTIES = np.logspace(-8, -1, 8)
WET_PENALTIES = np.array([1e-3])  # a tuned one would fit the details of made-up water
GROSS = 3.0  # the changes that gauges learn from, in usual changes
WATER_NM = (1450.0, 2000.0)  # the second is a shoulder, which sunlight reaches
TOLERATED = 2.1  # usual changes: hardening holds about this far
DEVIATIONS = 4.0  # of unchanged rows' readings
WET_DEVIATIONS = 2.3  # tighter, since nothing hardens a model against water
WET_QUANTILE = 0.975
# A row in doubt does better in a rescans' stage, which knows degrees of change, than in the first.
LEAN = 0.2
LEAST_WETTING = 0.15  # about 1% more depth in the band at 1930 nm


def gauged_changes(nm: Floats, absorbance: bool) -> list[str]:
    """In the order of their gauges. That of water, where there is one, follows them."""
    names = [name for name in REASONS if "step" not in name or name in overlaps(nm)]
    return [name for name in names if name != "offset" or not absorbance]


def with_gauges(
    domain: Domain,
    data: Dataset,
    originals: Floats,
    nm: Floats,
    absorbance: bool,
    rng: np.random.Generator,
) -> Domain:
    """Each reads in usual changes, or in wettings.

    Its limits allow what hardening covers, and what unchanged rows read when they are left out.
    `originals` are the rows without any rescans' change. The wet gauge learns from these, since
    rescans that are unequally wet would teach it to overlook water.
    """
    some = rng.permutation(len(data.rows))[:MAX_ROWS]
    data = data[some]
    spectra, count = Spectra(data.rows.astype(np.float32), nm, absorbance), len(data.rows)
    view = _view(data, absorbance)
    own, amounts = view(spectra.rows), spectra.draw_amounts(rng, GROSS)
    names = gauged_changes(nm, absorbance)
    sizes = [np.r_[np.zeros(count), amounts[name][:, 0] / USUAL[name]] for name in names]
    x = np.vstack([own, view(spectra.changed(amounts, rng))])
    fits = tuned_ridge(x, sizes, np.tile(data.groups, 2), PENALTIES)
    reasons = [REASONS[name] for name in names]
    if not absorbance and any(np.abs(nm - water_nm).min() < 25 for water_nm in WATER_NM):
        plain = replace(spectra, rows=originals[some].astype(np.float32))
        dry = [plain.rows, plain.changed(plain.draw_amounts(rng), rng)]
        wet = [plain.brightened(rows, wetting(nm, count, rng)) for rows in dry]
        x = np.vstack([view(rows) for rows in dry + wet])
        is_wet = np.repeat([0.0, 1.0], 2 * count)
        fits += tuned_ridge(x, [is_wet], np.tile(data.groups, 4), WET_PENALTIES)
        reasons.append("wet")
    gauges = view.projection(own.mean(axis=0), np.array([fit.weights for fit in fits]))
    is_water = np.array(reasons)[:, None] == "wet"
    low = np.vstack([domain.low, np.where(is_water, -1, -TOLERATED)], dtype=np.float32)
    high = np.vstack([domain.high, np.where(is_water, LEAST_WETTING, TOLERATED)], dtype=np.float32)
    domain = replace(domain, low=low, high=high, gauges=gauges, reasons=tuple(reasons))
    readings = np.array([fit.held_out[0, :count] for fit in fits])
    return allowing(domain, readings - readings.mean(axis=1, keepdims=True), data.samples)


def allowing(domain: Domain, readings: Floats, samples: int) -> Domain:
    """Widen the gauges' limits to take in the readings, gauges × rows, of unchanged rows."""
    if domain.gauges is None:
        return domain
    deviation = np.sqrt(np.square(readings).mean(axis=1)) * (1 + 2 / samples)
    # Real rocks have longer tails than a normal curve, so the readings' own tails count too.
    limit = np.maximum(DEVIATIONS * deviation, 1.3 * np.quantile(np.abs(readings), 0.995, axis=1))
    wet = np.maximum(WET_DEVIATIONS * deviation, np.quantile(readings, WET_QUANTILE, axis=1))
    upper = np.where(np.array(domain.reasons) == "wet", wet, limit)
    low, high = domain.low.copy(), domain.high.copy()
    low[GENERAL:, 0] = np.minimum(low[GENERAL:, 0], -limit)
    high[GENERAL:, 0] = np.maximum(high[GENERAL:, 0], upper)
    return replace(domain, low=low, high=high)


def fit_router(conditions: list[Dataset], absorbance: bool) -> Projection:
    """One score a condition, highest for the one that a row was most likely measured under."""
    parts = [data.stacked(MAX_ROWS) for data in conditions]
    view = _view(parts[0], absorbance)
    x = view(np.vstack([part.rows for part in parts]))
    which = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
    groups = np.concatenate([part.groups for part in parts])
    fits = tuned_ridge(x, list(np.eye(len(parts))[:, which]), groups, PENALTIES)
    router = view.projection(x.mean(axis=0), np.array([fit.weights for fit in fits]))
    router.offset[0] += LEAN
    return router


def _view(data: Dataset, absorbance: bool) -> View:
    """Logarithms, in which a gain adds the same to a dark rock as to a bright one."""
    assert data.bands is not None
    floor = None if absorbance else log_floor(data.rows)
    return View(floor, False, smoothing(data.bands, POINTS)[0])
