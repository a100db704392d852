"""Commands that bring files in and write them out."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import hole_tables as tables
from app.cli import importing, reading
from app.cli.common import (
    CampaignOption,
    the_site,
    writing,
    writing_csv,
)
from app.cli.filtering import with_filters
from app.cli.working import working

if TYPE_CHECKING:
    from app.domain.filters import Filters

commands = typer.Typer()
commands.add_typer(importing.commands)
commands.add_typer(reading.commands)
_PANEL = "Files"


@commands.command(rich_help_panel=_PANEL)
@with_filters
def export(
    out: Annotated[Path, typer.Option(help="A .csv, .xlsx or .geojson file.")],
    spectra: Annotated[bool, typer.Option("--spectra", help="The spectra, as CSV.")] = False,
    training: Annotated[
        bool, typer.Option("--training", help="The assayed spectra, for `orelight train`.")
    ] = False,
    excel: Annotated[
        bool | None,
        typer.Option(
            help="Begin CSV with the byte-order mark that Excel needs for accents. By default "
            "only at a terminal, and only if the file has any."
        ),
    ] = None,
    intervals: tables.Intervals = False,
    composite: tables.Composite = None,
    bench: tables.Bench = None,
    floor: tables.Floor = None,
    assays_only: tables.AssaysOnly = False,
    collars: tables.Collars = False,
    surveys: tables.Surveys = False,
    *,
    filters: "Filters",
) -> None:
    """Write one row for each measurement that matches the filters, or a table of the holes."""
    from app.reporting import exports, hole_tables

    forms: dict[str, exports.Format] = {".csv": "csv", ".xlsx": "xlsx", ".geojson": "geojson"}
    if spectra or training:
        forms = {".csv": "training" if training else "spectra"}
    if out.suffix.lower() not in forms:
        raise typer.BadParameter(f"--out must end in {' or '.join(forms)}")
    form = forms[out.suffix.lower()]
    wanted = {"intervals": intervals, "composites": composite, "benches": bench}
    table = tables.table_asked(
        form, filters, floor, assays_only, collars=collars, surveys=surveys, **wanted
    )
    target = writing_csv(out, excel) if out.suffix.lower() == ".csv" else writing(out)
    with the_site(create=False) as site, working("Exporting"), target as file:
        if table:
            notes = hole_tables.export(site, filters.campaign, table, file)
        else:
            notes = exports.export(site, filters, form, file)
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {out}")


@commands.command(rich_help_panel=_PANEL)
def report(
    out: Annotated[Path, typer.Option(help="An .html file.")], campaign: CampaignOption = "default"
) -> None:
    """Write the printable report of the instrument, method, model and quality control."""
    from app.web.report import standalone_report

    with the_site(create=False) as site, working("Writing the report"), writing(out) as file:
        file.write(standalone_report(site, campaign).encode())
    print(f"Wrote {out}")
