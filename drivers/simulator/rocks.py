"""Rocks from an imagined massive sulphide deposit in serpentinite: their minerals and spectra."""

from dataclasses import dataclass

import numpy as np

from drivers.scan import Floats
from drivers.simulator.optics import Absorption, fitted, hapke_reflectance

CHALCOPYRITE_COPPER = 0.346
MALACHITE_COPPER = 0.575


@dataclass(frozen=True)
class Mineral:
    name: str
    density_g_cm3: float
    grain_size: float
    """Relative to the host rock's grains. Fine grains show more surface for their weight."""
    opaque: bool = False


MINERALS = (
    Mineral("chalcopyrite", 4.2, 0.4, opaque=True),
    Mineral("pyrite", 5.0, 1.0, opaque=True),
    Mineral("pyrrhotite", 4.6, 1.0, opaque=True),
    Mineral("sphalerite", 4.0, 1.0),
    Mineral("magnetite", 5.2, 1.0, opaque=True),
    Mineral("malachite", 3.9, 0.15),
    Mineral("goethite", 4.3, 0.4),
    Mineral("serpentine", 2.6, 1.0),
    Mineral("chlorite", 2.9, 1.0),
    Mineral("calcite", 2.7, 1.0),
    Mineral("quartz", 2.65, 1.0),
)
# The overtones of liquid water, at about the depth that a damp surface shows.
_WATER = Absorption((0.0, 2.5, -5.5), ((1450, 50, 0.04), (1935, 60, 0.12)))
_SOAKED_MOISTURE = 5.0
_SOAKED_DARKENING = 0.25  # a film of water traps light at every wavelength


@dataclass(frozen=True, eq=False)
class Rocks:
    """Every array has one row a rock."""

    weight_fractions: dict[str, Floats]
    grain_size: Floats
    """Relative to the specimens that the minerals were fitted to."""
    moisture: Floats
    """From 0, dry, to 1, damp."""
    brightness: Floats
    """How the face's tilt and roughness scale the whole spectrum."""

    @property
    def copper_pct(self) -> Floats:
        return 100 * (
            CHALCOPYRITE_COPPER * self.weight_fractions["chalcopyrite"]
            + MALACHITE_COPPER * self.weight_fractions["malachite"]
        )

    def reflectance(self, wavelengths_nm: Floats, wetness: float = 0.0) -> Floats:
        """Albedos mix in proportion to the surface that each mineral's grains show.

        `wetness`, up to 1, adds water beyond the rock's own moisture.
        """
        albedo = np.zeros((len(self.grain_size), len(wavelengths_nm)))
        total_surface = np.zeros_like(self.grain_size)
        # Light goes further in larger grains, unless they are opaque.
        path = np.sqrt(self.grain_size)[:, None]
        for mineral in MINERALS:
            depth = fitted()[mineral.name].depth(wavelengths_nm)
            weight = self.weight_fractions[mineral.name]
            surface = weight / (mineral.density_g_cm3 * mineral.grain_size)
            albedo += surface[:, None] * np.exp(-depth if mineral.opaque else -depth * path)
            total_surface += surface
        albedo /= total_surface[:, None]
        water = self.moisture + wetness * _SOAKED_MOISTURE * np.sqrt(self.grain_size)
        albedo *= np.exp(-water[:, None] * _WATER.depth(wavelengths_nm))
        film = 1 - wetness * _SOAKED_DARKENING
        return film * self.brightness[:, None] * hapke_reflectance(albedo)


def draw_rocks(count: int, rng: np.random.Generator, richness: float = 1.0) -> Rocks:
    """Copper comes with the other sulphides, and weathering turns a part of it into malachite.

    `richness` scales the copper and what comes with it. At 0 the rock is barren.
    """

    def between(low: float, high: float) -> Floats:
        return low + (high - low) * rng.beta(2, 2, count)

    copper = richness * (0.001 + 0.029 * rng.beta(1.2, 1.8, count))
    oxidised = between(0.05, 0.25)
    iron_sulphides = between(0.02, 0.08) + copper * between(8, 14)
    pyrrhotite_share = between(0.1, 0.4)
    weights = {
        "chalcopyrite": copper * (1 - oxidised) / CHALCOPYRITE_COPPER,
        "malachite": copper * oxidised / MALACHITE_COPPER,
        "pyrite": iron_sulphides * (1 - pyrrhotite_share),
        "pyrrhotite": iron_sulphides * pyrrhotite_share,
        "goethite": iron_sulphides * oxidised * between(0.2, 0.5),
        "sphalerite": copper * between(0.3, 1.5),
        "magnetite": between(0.01, 0.07),
    }
    host = 1 - sum(weights.values())
    weights["chlorite"] = host * between(0.05, 0.3)
    weights["calcite"] = host * between(0.0, 0.15)
    weights["quartz"] = host * between(0.0, 0.12)
    weights["serpentine"] = host - weights["chlorite"] - weights["calcite"] - weights["quartz"]
    return Rocks(weights, np.exp(between(-0.7, 0.7)), between(0, 1), between(0.88, 1.12))
