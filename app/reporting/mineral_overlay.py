"""A spectrum beside the library spectra that are most like it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.geology import library
from app.reporting.browsing import Curve, curve_of
from app.site import Site
from app.store import campaigns, search, signals
from models.arrays import Floats
from models.minerals.overlay import best_matches, remove_continuum
from models.minerals.resampling import resample

View = Literal["reflectance", "continuum_removed", "continuum_removed_2000"]
_RANGES_NM = {"continuum_removed": (400, 2500), "continuum_removed_2000": (2000, 2450)}


@dataclass(frozen=True)
class LibraryCurve(Curve):
    name: str
    group: str
    source: str
    fit: float
    """The share of the signal's variance that this spectrum explains alone."""


@dataclass(frozen=True)
class Overlay:
    sample: Curve | None
    """`null` where no mineral can be read from it, as from a bad scan."""
    matches: list[LibraryCurve]


def overlay(site: Site, measurement_id: str, view: View) -> Overlay:
    with site.read() as connection:
        campaign = campaigns.get(connection, search.campaign_name(connection, measurement_id))
        signal = signals.get(connection, [measurement_id])[measurement_id]
        known = library.present(connection)
    if library.unfit(campaign, signal) or (grid := signal.wavelengths_nm) is None:
        return Overlay(None, [])
    values = signal.values.astype(np.float64)
    [level] = resample(grid, values)

    def shown(wavelengths_nm: Floats, curve: Floats) -> Curve:
        if view in _RANGES_NM:
            wavelengths_nm, curve = remove_continuum(wavelengths_nm, curve, _RANGES_NM[view])
        return curve_of(wavelengths_nm.astype(float), curve.astype(float).round(5))

    matches = []
    for each in best_matches(grid, values, known):
        # Pure powders are far brighter than rock.
        scaled = each.reflectance * np.nanmedian(level / each.reflectance)
        curve = vars(shown(each.wavelengths_nm, scaled))
        about = {"name": each.name, "group": each.group, "source": each.source, "fit": each.fit}
        matches.append(LibraryCurve(**curve, **about))  # type: ignore[arg-type]
    return Overlay(shown(grid, values), matches)
