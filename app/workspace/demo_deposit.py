"""The demo's imagined deposit: inclined holes through a dipping lens, and one in altered rock."""

import numpy as np

from app.domain.hole import Hole
from drivers.scan import Floats
from models.minerals.library import shipped
from models.minerals.resampling import BANDS_NM

ORE_HOLES, PER_HOLE, INTERVAL_M = 6, 40, 2
ALTERED_HOLE = "SIM-7"
_SPACING_M = 55.6
# From the top down: the number of intervals, the mineral, what it grades into, and any iron oxide.
_ZONES = (
    (5, "kaolinite", "kaolinite", "goethite"),
    (5, "alunite", "kaolinite", "hematite"),
    (8, "illite", "muscovite", None),
    (7, "chlorite", "epidote", None),
    (5, "calcite", "chlorite", None),
)


def holes() -> list[Hole]:
    """They flatten and swing to the right as they go down, as drilled holes tend to."""
    return [
        Hole(
            f"SIM-{number + 1}",
            round(1000 + _SPACING_M * (number % 3), 1),
            round(5000 + _SPACING_M * (number // 3), 1),
            502.0 - number % 3 + number // 3,
            80.0 if number < ORE_HOLES else 60.0,
            tuple((30.0 * n, 88.0 + number + 2 * n, 60.0 - 1.5 * n) for n in range(3)),
        )
        for number in range(ORE_HOLES + 1)
    ]


def zoned_order(grades_pct: Floats, rng: np.random.Generator) -> list[int]:
    """For each interval, which of the rocks it is: the nearer to the lens, the richer."""
    middles_m = INTERVAL_M * (np.arange(PER_HOLE) + 0.5)
    x, y, z = np.concatenate([hole.at(middles_m) for hole in holes()[:ORE_HOLES]]).T
    from_lens_m = np.abs(z - 466 - 0.25 * (x - 1075) + 0.1 * (y - 5025))
    nearness = -from_lens_m + rng.normal(0, 2, len(x))
    order: list[int] = np.argsort(grades_pct)[nearness.argsort().argsort()].tolist()
    return order


def altered_rock(wavelengths_nm: Floats, rng: np.random.Generator) -> Floats:
    """Spectra down the altered hole, mixed from the mineral library."""

    def logs(name: str) -> Floats:
        row = shipped().reflectance[shipped().names.index(name)]
        known = ~np.isnan(row)
        found = np.interp(wavelengths_nm, BANDS_NM[known], np.log(row[known]))
        return np.asarray(found - np.median(found))

    rows = []
    for count, upper, lower, oxide in _ZONES:
        for share in np.linspace(0.9, 0.3, count):
            mixed = rng.uniform(0.5, 0.8) * (share * logs(upper) + (1 - share) * logs(lower))
            rows.append(mixed + (share * _stain(wavelengths_nm, oxide) if oxide else 0))
    return np.asarray(0.35 * np.exp(rows) * rng.normal(1, 0.002, np.shape(rows)))


def _stain(wavelengths_nm: Floats, oxide: str) -> Floats:
    """An edge in the visible, and a band near 900 nm."""
    edge_nm, band_nm = {"goethite": (515, 930), "hematite": (580, 870)}[oxide]
    edge = 0.5 * (np.tanh((wavelengths_nm - edge_nm) / 35) - 1)
    edge += 0.0012 * (wavelengths_nm.clip(550, 760) - 760)
    return np.asarray(edge - 0.35 * np.exp(-0.5 * ((wavelengths_nm - band_nm) / 90) ** 2))
