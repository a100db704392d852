"""Azimuth and dip. Databases disagree on the sign of a hole that points down."""

from statistics import median
from typing import Literal

from drivers.errors import FileFormatError, ask
from drivers.formats.cells import Row
from drivers.formats.details import Columns
from drivers.formats.headings import key
from drivers.formats.holes.listing import Found
from drivers.formats.numbers import to_number

DipSign = Literal["negative_down", "positive_down", "from_vertical"]

_MEANINGS: dict[DipSign, str] = {
    "negative_down": "A negative dip was taken to point down.",
    "positive_down": "A positive dip was taken to point down.",
    "from_vertical": "Dips were taken as angles from straight down.",
}


def dip_sign(found: Found, given: DipSign | None) -> tuple[DipSign, tuple[str, ...]]:
    """Most holes point down, which shows the convention. The note says which was taken."""
    if "dip" not in found.columns.at:
        return "negative_down", ()
    column = found.columns.at["dip"]
    numbers = (to_number(row.cell(column).rstrip("°º"), None, small=True) for row in found.rows)
    dips = [dip for dip in numbers if dip is not None and abs(dip) <= 180]
    if not dips:
        return "negative_down", ()
    sign = given or _shown(dips, found.header.names[column])
    upward = sum(_down(dip, sign) < 0 for dip in dips)
    return sign, (_MEANINGS[sign] + f" {upward} of the rows point up." * bool(upward),)


def direction(cells: Columns, row: Row, sign: DipSign) -> tuple[float, float] | None:
    """Azimuth, and dip below the horizontal. A vertical hole needs no azimuth."""
    azimuth, dip = cells.number(row, "azimuth"), cells.number(row, "dip")
    if dip is None:
        return None
    down = _down(dip, sign)
    if abs(down) > 90:
        raise FileFormatError(f"A dip of {dip:g} is past the vertical.")
    if azimuth is None and abs(down) < 90:
        raise FileFormatError("The hole is not vertical and has no azimuth.")
    if not -180 <= (azimuth or 0) <= 360:
        raise FileFormatError(f"An azimuth of {azimuth:g} is not a bearing.")
    return (azimuth or 0.0) % 360, down


def _shown(dips: list[float], heading: str) -> DipSign:
    negative, positive = sum(dip < 0 for dip in dips), sum(dip > 0 for dip in dips)
    if negative > positive:
        return "negative_down"
    # Oil and water wells measure their inclination from the vertical.
    if not negative and median(dips) > (45 if key(heading).startswith("inc") else 0):
        return "positive_down"
    raise ask(f"the values under {heading!r} don't show which way is down.", "dip", _MEANINGS)


def _down(dip: float, sign: DipSign) -> float:
    return {"negative_down": 0 - dip, "positive_down": dip, "from_vertical": 90 - dip}[sign]
