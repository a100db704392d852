"""Curves for a plot: the library spectra most like a spectrum, and continuum removal."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.minerals.continuum import upper_hull
from models.minerals.identify import identify
from models.minerals.library import NEEDED, Library, shipped
from models.minerals.noise import prepare
from models.minerals.resampling import BANDS_NM, span
from models.minerals.unmixing import INFRARED, likeness


@dataclass(frozen=True, eq=False)
class Match:
    name: str
    group: str
    source: str
    fit: float
    """The share of the signal's variance that this spectrum explains alone."""
    wavelengths_nm: Floats
    reflectance: Floats
    """NaN in gaps."""


def best_matches(
    wavelengths_nm: Floats, reflectance: Floats, library: Library | None = None, count: int = 3
) -> list[Match]:
    """The best spectrum of each of `count` minerals: those that were named, then the likest."""
    library = library or shipped()
    [row] = prepare(wavelengths_nm, reflectance)
    [answer] = identify(wavelengths_nm, reflectance, library)
    fits = np.zeros(len(library.names))
    if not np.isnan(row[NEEDED]).any():
        fits = likeness(row, library, INFRARED).clip(0, 1) ** 2
    best: dict[str, int] = {}
    for index in np.argsort(-fits, kind="stable").tolist():
        best.setdefault(library.names[index], index)
    named = [name for name in (answer.mineral_1, answer.mineral_2) if name]
    others = [name for name, index in best.items() if name not in named and fits[index] > 0]
    return [
        Match(
            library.names[index],
            library.groups[index],
            library.sources[index],
            round(float(fits[index]), 3),
            BANDS_NM,
            library.reflectance[index].copy(),
        )
        for index in map(best.__getitem__, (named + others)[:count])
    ]


def remove_continuum(
    wavelengths_nm: Floats, reflectance: Floats, range_nm: tuple[float, float] = (400, 2500)
) -> tuple[Floats, Floats]:
    """Wavelengths every 4 nm, and one spectrum divided by its upper hull over that range.

    Gaps and bands of plain noise are NaN, so that no spike holds up the hull.
    """
    bands = span(*range_nm)
    [row] = prepare(wavelengths_nm, reflectance)[:, bands]
    if (known := ~np.isnan(row)).any():
        row[known] /= upper_hull(BANDS_NM[bands][known], row[known, None], 0, known.sum())[:, 0]
    return BANDS_NM[bands], row
