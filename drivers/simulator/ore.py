"""Tables of simulated ore, as the emulator and the driver would have measured it."""

import numpy as np

from drivers.reflectance.splice import splice
from drivers.scan import Floats, Scan
from drivers.simulator.conditions import USUAL, Conditions
from drivers.simulator.detectors import DETECTOR_STARTS, WAVELENGTHS_NM, detect, draw_dark_error
from drivers.simulator.rocks import draw_rocks
from drivers.simulator.scene import DRIFT_PER_10_MIN, PANEL_REFLECTANCE, light

_REPEATS = 10
_ROWS_AT_ONCE = 128


def simulate(
    count: int, seed: int, conditions: Conditions = USUAL, richness: float = 1.0
) -> tuple[Floats, Floats, Floats]:
    """Wavelengths in nm (973), reflectance against the panel (count, 973), and percent copper.

    Each row is the mean of ten scans against its own reference, up to ten minutes old. A seed
    gives the same rocks under any conditions. A `richness` of 0 makes them barren.
    """
    rng = np.random.default_rng(seed)
    kept = _kept_channels()
    reflectance = np.empty((count, len(kept)))
    copper_pct = np.empty(count)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = min(_ROWS_AT_ONCE, count - start)
        rocks = draw_rocks(rows, rng, richness)
        dark_error = draw_dark_error(rng, rows)
        panel = detect(light(np.zeros(rows)) * PANEL_REFLECTANCE, dark_error, rng)
        drifted = light(DRIFT_PER_10_MIN * rng.uniform(-1, 1, rows))
        target = detect(drifted * conditions.seen(rocks), dark_error, rng, _REPEATS)
        reflectance[start : start + rows] = (target / panel)[:, kept]
        copper_pct[start : start + rows] = rocks.copper_pct
    return WAVELENGTHS_NM[kept], reflectance, copper_pct


def numbered(
    count: int, seed: int, conditions: Conditions = USUAL
) -> tuple[Floats, Floats, Floats]:
    """As `simulate`, but a row's rock doesn't depend on the count, so its number can name it."""
    wavelengths_nm, reflectance, copper_pct = simulate(
        count + -count % _ROWS_AT_ONCE, seed, conditions
    )
    return wavelengths_nm, reflectance[:count], copper_pct[:count]


def _kept_channels() -> list[int]:
    """Splicing a spectrum of channel numbers shows which channels survive the overlaps."""
    numbers = np.arange(len(WAVELENGTHS_NM), dtype=np.float64)
    scan = Scan("serial", "", WAVELENGTHS_NM, numbers, detector_starts=DETECTOR_STARTS)
    return [int(number) for number in splice(scan).reflectance]
