"""Map grids. Coordinates are kept in metres, also where the grid's own unit is the foot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from app.errors import InvalidError
from models.arrays import Floats

if TYPE_CHECKING:
    from pyproj import Transformer

FOOT_M = 0.3048
"""For every kind of foot, so that dividing by it gives back the number that was written."""
_MARGIN_DEG = 4.0  # A mine that straddles a zone's edge keeps to one zone.


@dataclass(frozen=True)
class Grid:
    name: str
    unit_m: float
    bounds_deg: Sequence[float]
    roughly: "Transformer"
    exactly: "Transformer | None"
    """None where no shift from its datum is known. Without one, places are up to 1 km out."""

    def to_degrees(self, x_m: ArrayLike, y_m: ArrayLike) -> tuple[Floats, Floats]:
        """Longitude and latitude in WGS 84, or NaN where they can't be told."""
        if self.exactly is None:
            return np.full(np.shape(x_m), np.nan), np.full(np.shape(y_m), np.nan)
        written = np.divide(x_m, self.unit_m).tolist(), np.divide(y_m, self.unit_m).tolist()
        longitudes, latitudes = self.exactly.transform(*written)
        return np.asarray(longitudes), np.asarray(latitudes)

    def covers(self, x_m: float, y_m: float) -> bool:
        longitude, latitude = map(
            float, self.roughly.transform(x_m / self.unit_m, y_m / self.unit_m)
        )
        west, south, east, north = self.bounds_deg
        span = ((east - west) % 360 or 360) + 2 * _MARGIN_DEG
        is_between = south - _MARGIN_DEG <= latitude <= north + _MARGIN_DEG
        return is_between and (longitude - west + _MARGIN_DEG) % 360 <= span


def is_in_feet(crs: str | None) -> bool:
    return crs is not None and grid_of(crs).unit_m != 1


def map_headings(crs: str | None) -> Sequence[str]:
    return "longitude", "latitude", *("easting_ft", "northing_ft") * is_in_feet(crs)


def on_a_map(
    crs: str | None, points_m: Sequence[Sequence[float | None]]
) -> list[Sequence[float | None]]:
    """For each x, y and z, the cells under `map_headings`. A local grid leaves them empty."""
    if not crs or not points_m:
        return [(None, None)] * len(points_m)
    x, y, _ = np.array(points_m, float).T
    columns = [each.round(8) for each in grid_of(crs).to_degrees(x, y)]
    columns += [(each / FOOT_M).round(3) for each in (x, y) * is_in_feet(crs)]
    rows = np.column_stack(columns).tolist()
    return [[cell if math.isfinite(cell) else None for cell in row] for row in rows]


@cache
def grid_of(crs: str) -> Grid:
    from pyproj import CRS, Transformer, network
    from pyproj.exceptions import ProjError

    network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        found = CRS(crs).to_2d()
        roughly = Transformer.from_crs(found, "EPSG:4326", always_xy=True)
    except ProjError:
        raise InvalidError(f"{crs} is not a known coordinate system.", "unknown_crs") from None
    factor = found.axis_info[0].unit_conversion_factor
    unit_m = FOOT_M if abs(factor - FOOT_M) < 1e-4 else 1.0
    runs_as_usual = {axis.direction for axis in found.axis_info} == {"east", "north"}
    if not (found.is_projected and runs_as_usual and abs(factor - unit_m) < 1e-4):
        raise InvalidError(
            f"{crs} ({found.name}) is not a grid of eastings and northings in metres or feet. "
            "Give the grid that the collars are in, such as a UTM zone, or none for a local grid.",
            "unusable_crs",
        )
    area = found.area_of_use  # An area that is not known is given as -1000 on every side.
    bounds = area.bounds if area and area.west >= -180 else (-180, -90, 180, 90)
    try:
        exactly = Transformer.from_crs(found, "EPSG:4326", always_xy=True, allow_ballpark=False)
    except ProjError:
        exactly = None
    return Grid(found.name, unit_m, bounds, roughly, exactly)
