"""The command that shows one file, with no database."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.common import InputFile, JsonOption, ScaleOption, SheetOption, pair, print_result
from app.errors import InvalidError

if TYPE_CHECKING:
    from drivers.formats.table import Table
    from drivers.scan import Scan

commands = typer.Typer()


@commands.command(rich_help_panel="Without a database")
def read(
    file: InputFile,
    cuts: Annotated[
        str | None, typer.Option(metavar="A,B", help="Join detectors at these nm.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="LO,HI", help="Match the first two detectors in this range."),
    ] = None,
    scale: ScaleOption = None,
    sheet: SheetOption = None,
    json: JsonOption = False,
) -> None:
    """Show one instrument file, or a table of one spectrum. Piped, it prints JSON."""
    from app.ingest.grouping import files_at
    from drivers.formats.reading import read_spectra
    from drivers.reflectance.splice import splice
    from drivers.scan import Scan

    (source,) = files_at([file])
    found = read_spectra(file.name, source.read(), scale=scale, sheet=sheet, partner=source.partner)
    scan = found if isinstance(found, Scan) else _only_spectrum(file, found)
    spliced = splice(scan, pair(cuts), pair(match))
    content = {
        "format": scan.format,
        "instrument": scan.instrument,
        "taken_at": scan.taken_at,
        "reference_taken_at": scan.reference_taken_at,
        "latitude": scan.latitude,
        "longitude": scan.longitude,
        "notes": scan.notes + spliced.notes,
        "header": scan.header,
        "scale": "reflectance" if isinstance(found, Scan) else found[0].scale,
        "wavelengths_nm": spliced.wavelengths_nm.tolist(),
        "reflectance": spliced.reflectance.tolist(),
    }
    print_result(content, _in_brief, json=json)


def _only_spectrum(file: Path, tables: tuple["Table", ...]) -> "Scan":
    from drivers.scan import Scan

    table, *others = tables
    if others or len(table.ids) != 1 or table.wavelengths_nm is None:
        raise InvalidError(f"{file.name} is a table, not one spectrum. Use import or predict.")
    notes = table.notes + table.left_out
    return Scan("table", "", table.wavelengths_nm, table.values[0], notes=notes)


def _in_brief(content: dict[str, Any]) -> dict[str, Any]:
    grid, values = content["wavelengths_nm"], content["reflectance"]
    some = range(0, len(grid), 1 + len(grid) // 10)
    return content | {
        "header": dict(content["header"]),
        "wavelengths_nm": f"{len(grid):,} bands from {grid[0]:g} to {grid[-1]:g}",
        "reflectance": [{"nm": grid[band], "value": values[band]} for band in some],
    }
