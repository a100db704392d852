"""Which way a hole runs at each depth."""

from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.formats.cells import Row
from drivers.formats.holes.direction import DipSign, dip_sign, direction
from drivers.formats.holes.listing import Kind, Listing, find_table
from drivers.formats.source import reading

_SURVEYS = Kind(
    "survey",
    ("hole", "depth", "from", "depth_unit", "azimuth", "dip"),
    needs=(("hole", "depth", "azimuth", "dip"), ("hole", "from", "azimuth", "dip")),
)


@dataclass(frozen=True)
class Survey:
    line: int
    hole: str
    depth_m: float
    """As written, so it may lie past the end of the hole."""
    azimuth_deg: float
    dip_down_deg: float
    """Below the horizontal, so 90 is straight down."""


def read_surveys(
    name: str,
    data: bytes,
    *,
    feet: bool = False,
    dip: DipSign | None = None,
    sheet: str | None = None,
    **columns: str | None,
) -> Listing[Survey]:
    """In the file's order. `columns` names any column outright, as in `depth_column="AT"`."""
    with reading(name, data):
        found = find_table(data, _SURVEYS, feet, sheet, columns)
        cells = found.columns
        sign, notes = dip_sign(found, dip)

        def entry(row: Row) -> Survey:
            hole, angles = cells.text(row, "hole"), direction(cells, row, sign)
            depth = cells.metres(row, "depth" if "depth" in cells.at else "from")
            if hole is None or depth is None or angles is None:
                raise FileFormatError("A survey needs a hole, a depth, an azimuth and a dip.")
            if depth < 0:
                raise FileFormatError("The depth is negative.")
            return Survey(row.line, hole, depth, *angles)

        return found.listing(entry, *notes)
