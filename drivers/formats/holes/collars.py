"""Where each hole begins."""

from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.formats.cells import Row
from drivers.formats.holes.direction import DipSign, dip_sign, direction
from drivers.formats.holes.listing import Kind, Listing, find_table
from drivers.formats.source import reading

_COLLARS = Kind(
    "collar",
    ("hole", "x", "y", "z", "length", "depth", "depth_unit", "azimuth", "dip"),
    needs=(("hole", "x", "y", "z"),),
)


@dataclass(frozen=True)
class Collar:
    line: int
    hole: str
    x_m: float
    y_m: float
    z_m: float
    length_m: float | None
    azimuth_deg: float | None
    dip_down_deg: float | None
    """Below the horizontal, so 90 is straight down. It and the azimuth are None together."""


def read_collars(
    name: str,
    data: bytes,
    *,
    feet: bool = False,
    dip: DipSign | None = None,
    sheet: str | None = None,
    **columns: str | None,
) -> Listing[Collar]:
    """`columns` names any column outright, as in `x_column="LOCAL_E"`."""
    with reading(name, data):
        found = find_table(data, _COLLARS, feet, sheet, columns)
        cells = found.columns
        sign, notes = dip_sign(found, dip)
        seen: dict[str, Collar] = {}

        def entry(row: Row) -> Collar:
            hole, (x, y, z) = cells.text(row, "hole"), (cells.metres(row, axis) for axis in "xyz")
            if hole is None or x is None or y is None or z is None:
                raise FileFormatError("A collar needs a hole, an easting, a northing and a height.")
            if hole in seen:
                raise FileFormatError(f"Hole {hole} is already on line {seen[hole].line}.")
            length = cells.metres(row, "length") or cells.metres(row, "depth")
            if length is not None and length < 0:
                raise FileFormatError("The hole's length is negative.")
            angles = direction(cells, row, sign) or (None, None)
            seen[hole] = Collar(row.line, hole, x, y, z, length or None, *angles)
            return seen[hole]

        return found.listing(entry, *notes)
