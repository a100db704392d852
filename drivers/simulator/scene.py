"""What the emulator looks at: drifting sunlight on a white panel or on a rock."""

from enum import Enum, auto

import numpy as np

from drivers.clock import Clock
from drivers.scan import Floats
from drivers.simulator.conditions import USUAL, Conditions
from drivers.simulator.detectors import WAVELENGTHS_NM
from drivers.simulator.optics import fitted, hapke_reflectance, sunlight
from drivers.simulator.rocks import Rocks, draw_rocks
from drivers.svc.sample_key import BLANK_KEYS, sample_key

DRIFT_PER_10_MIN = 0.01
_DRIFT_TURNS_AFTER_S = 1800.0
_DEEPEST_AIR = 3.5
"""High, dry air and stray light leave about 3% of the light in the water bands."""

# Smoothly capped, so that shallow bands keep their depth.
_AIR_DEPTH = _DEEPEST_AIR * np.tanh(fitted()["air"].depth(WAVELENGTHS_NM) / _DEEPEST_AIR)
_WHITE_RADIANCE = sunlight(WAVELENGTHS_NM, _AIR_DEPTH) / np.pi * 1e6
PANEL_REFLECTANCE = hapke_reflectance(np.exp(-fitted()["panel"].depth(WAVELENGTHS_NM)))


class SceneFault(Enum):
    PANEL_LEFT = auto()
    NO_LIGHT = auto()
    SATURATION = auto()
    PROBE_SLIPPED = auto()
    """The probe half misses the rock. Injected for one scan, it makes one bad repeat."""


def light(change: float | Floats) -> Floats:
    """The radiance of a perfect white, `change` brighter than at the start, one row a change.

    Haze and vapour vary together, so the water bands change a little more.
    """
    radiance: Floats = _WHITE_RADIANCE * np.exp(np.multiply.outer(change, 1 + 0.1 * _AIR_DEPTH))
    return radiance


def _rock(key: int) -> Rocks:
    return draw_rocks(1, np.random.default_rng(key), richness=float(key not in BLANK_KEYS))


def grade_of(sample_id: str) -> float:
    """The true copper grade, in percent, of the rock that the emulator shows for that id."""
    return float(_rock(sample_key(sample_id)).copper_pct[0])


def reflectance_of(sample_id: str, wavelengths_nm: Floats) -> Floats:
    """That rock's true, absolute reflectance."""
    return _rock(sample_key(sample_id)).reflectance(wavelengths_nm).ravel()


class Scene:
    def __init__(
        self,
        clock: Clock,
        drift_per_10_min: float = DRIFT_PER_10_MIN,
        conditions: Conditions = USUAL,
    ) -> None:
        self.conditions = conditions
        """They may be changed between samples."""
        self._clock = clock
        self._started_s = clock.uptime_s()
        self._drift_per_s = drift_per_10_min / 600
        self._faults: list[SceneFault | None] = []
        self.place(0)

    def place(self, key: int) -> None:
        """Put the rock with that `sample_key` under the probe."""
        self._reflectance = self.conditions.seen(_rock(key))[0]

    def inject(self, fault: SceneFault, scans: int = 1, after: int = 0) -> None:
        """Spoil `scans` scans, references included, once `after` good ones have passed."""
        self._faults = [*[None] * after, *[fault] * scans]

    def radiance(self, *, of_panel: bool) -> Floats:
        """What one scan sees now."""
        fault = self._faults.pop(0) if self._faults else None
        white = light(self._light_change())
        sees_panel = of_panel or fault is SceneFault.PANEL_LEFT
        radiance: Floats = white * (PANEL_REFLECTANCE if sees_panel else self._reflectance)
        match fault:
            case SceneFault.NO_LIGHT:
                return 0 * radiance
            case SceneFault.SATURATION:
                return radiance + 5 * white
            case SceneFault.PROBE_SLIPPED:
                return 0.5 * radiance
            case _:
                return radiance

    def _light_change(self) -> float:
        """A triangle wave: the drift keeps its rate, yet the light stays within bounds for ever."""
        elapsed_s = self._clock.uptime_s() - self._started_s
        turn_s = _DRIFT_TURNS_AFTER_S
        return self._drift_per_s * (abs((elapsed_s - turn_s) % (4 * turn_s) - 2 * turn_s) - turn_s)
