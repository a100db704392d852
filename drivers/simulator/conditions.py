"""How the simulated rock and instrument can differ from those that a model was calibrated on."""

from dataclasses import dataclass

import numpy as np

from drivers.scan import Floats
from drivers.simulator.detectors import DETECTOR_STARTS, WAVELENGTHS_NM
from drivers.simulator.rocks import Rocks

_DETECTOR = np.searchsorted(DETECTOR_STARTS, np.arange(len(WAVELENGTHS_NM)), side="right") - 1
# The second unit, detector by detector: its wavelength scale and its view of the rock are a
# little off, and it lets in some stray light.
_SECOND_SHIFT_NM = np.array([1.5, -3.0, 2.5])[_DETECTOR]
_SECOND_GAIN = np.array([1.03, 0.98, 1.01])[_DETECTOR] * (1 + 0.012 * np.sin(WAVELENGTHS_NM / 130))
_SECOND_STRAY_LIGHT = 0.004


@dataclass(frozen=True)
class Conditions:
    wetness: float = 0.0
    """From 0, as rock usually comes, to 1, soaked."""
    shift_nm: float = 0.0
    """Each channel sees this much farther than the wavelength that it reports."""
    second_instrument: bool = False

    def seen(self, rocks: Rocks) -> Floats:
        """The rocks' reflectance as each of the instrument's channels sees it."""
        true_nm = WAVELENGTHS_NM + self.shift_nm
        if not self.second_instrument:
            return rocks.reflectance(true_nm, self.wetness)
        reflectance = rocks.reflectance(true_nm + _SECOND_SHIFT_NM, self.wetness)
        seen: Floats = reflectance * _SECOND_GAIN + _SECOND_STRAY_LIGHT
        return seen


USUAL = Conditions()
