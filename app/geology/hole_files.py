"""Reading a table of collars and a table of surveys, as the user asks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import Field, StringConstraints

from app.domain.values import Name, Value
from app.geology.grids import Grid
from drivers.errors import ChoiceNeededError
from drivers.formats.holes.collars import Collar, read_collars
from drivers.formats.holes.direction import DipSign
from drivers.formats.holes.listing import Listing
from drivers.formats.holes.surveys import Survey, read_surveys

Entry = TypeVar("Entry")

LOCAL = "LOCAL"
_OF_SURVEYS = "survey_"
Crs = Annotated[str, StringConstraints(to_upper=True, pattern=r"^(?i:local|(EPSG:)?[0-9]{4,6})$")]


class File(NamedTuple):
    name: str
    content: bytes


class HoleOptions(Value):
    dry_run: bool = False
    feet: bool = Field(False, description="Lengths are in feet where a heading states no unit")
    crs: Crs | None = Field(None, description="`EPSG:N` or `local`; by default the campaign's")
    dip: DipSign | None = Field(None, description="By default, most holes are taken to point down")
    sheet: Name | None = None
    hole_column: Name | None = None
    x_column: Name | None = None
    y_column: Name | None = None
    z_column: Name | None = None
    length_column: Name | None = None
    depth_column: Name | None = None
    depth_unit_column: Name | None = None
    azimuth_column: Name | None = None
    dip_column: Name | None = None
    survey_sheet: Name | None = None
    survey_hole_column: Name | None = None
    survey_depth_column: Name | None = None
    survey_from_column: Name | None = None
    survey_depth_unit_column: Name | None = None
    survey_azimuth_column: Name | None = None
    survey_dip_column: Name | None = None


def collars_in(file: File, options: HoleOptions, grid: Grid | None) -> Listing[Collar]:
    """A stated grid gives the unit of eastings and northings, whatever the depths are in."""
    found = _read(read_collars, file, options, "")
    if grid is None or (grid.unit_m != 1) == options.feet:
        return found
    other = _read(read_collars, file, options.model_copy(update={"feet": not options.feet}), "")
    places = {each.line: each for each in other.rows}
    rows = [replace(e, x_m=places[e.line].x_m, y_m=places[e.line].y_m) for e in found.rows]
    unit = "metres" if grid.unit_m == 1 else "feet"
    note = f"Eastings and northings were taken in {unit}, the unit of {grid.name}."
    return replace(found, rows=tuple(rows), notes=(*found.notes, note))


def surveys_in(file: File, options: HoleOptions) -> Listing[Survey]:
    try:
        return _read(read_surveys, file, options, _OF_SURVEYS)
    except ChoiceNeededError as error:
        if error.option == "dip":
            raise
        message = str(error).replace(" Give the ", " Give the survey ", 1)
        raise ChoiceNeededError(message, _OF_SURVEYS + error.option, error.choices) from None


def _read(
    read: Callable[..., Listing[Entry]], file: File, options: HoleOptions, prefix: str
) -> Listing[Entry]:
    own: dict[str, Any] = {
        name.removeprefix(prefix): value
        for name, value in options.model_dump(exclude_none=True).items()
        if name.endswith(("sheet", "_column")) and name.startswith(_OF_SURVEYS) == bool(prefix)
    }
    return read(*file, feet=options.feet, dip=options.dip, **own)
