"""Commands that bring files in and write them out."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import importing, reading
from app.cli.common import (
    CampaignOption,
    InputFile,
    JsonOption,
    given,
    print_json,
    the_site,
    writing,
    writing_csv,
)
from app.cli.filtering import with_filters
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.domain.filters import Filters

commands = typer.Typer()
commands.add_typer(importing.commands)
commands.add_typer(reading.commands)
_PANEL = "Files"


@commands.command(rich_help_panel=_PANEL)
def assays(
    file: InputFile,
    campaign: CampaignOption = "default",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Preview only.")] = False,
    unit: Annotated[
        Literal["pct", "ppm"] | None, typer.Option(help="If the sheet states none; g/t is ppm.")
    ] = None,
    id_column: str | None = None,
    copper_column: str | None = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite stored assays that differ.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Join a laboratory's CSV or XLSX sheet to the scanned samples."""
    from app.calibration.assays import AssayOptions, import_assays
    from app.domain.values import checked

    columns = given(unit=unit, id_column=id_column, copper_column=copper_column)
    options = checked(AssayOptions, {"dry_run": dry_run, "replace": replace} | columns)
    with the_site(create=not dry_run) as site:
        report = import_assays(site, campaign, file.name, file.read_bytes(), options, CLI)
    if json:
        return print_json(report)
    print(f"Ids from {report.id_column!r}, copper from {report.copper_column!r} ({report.unit})")
    for note in report.notes:
        print(note)
    for line in report.matched if dry_run else ():
        grade = f"{line.qualifier}{line.copper_pct:g}%"
        print(f"matched, line {line.line}: {line.lab_id} is {line.sample_id}, {grade}")
    for kind, lines in (("unmatched", report.unmatched), ("conflicting", report.conflicting)):
        for line in lines:
            print(f"{kind}, line {line.line}: {line.lab_id}: {line.reason}")
    return print(
        f"{len(report.matched)} matched, {len(report.unmatched)} unmatched, "
        f"{len(report.conflicting)} conflicting. "
        + ("Nothing was stored." if dry_run else "The matched lines are stored.")
    )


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
    *,
    filters: "Filters",
) -> None:
    """Write one row for each measurement that matches the filters."""
    from app.reporting import exports

    forms: dict[str, exports.Format] = {".csv": "csv", ".xlsx": "xlsx", ".geojson": "geojson"}
    if spectra or training:
        forms = {".csv": "training" if training else "spectra"}
    if out.suffix.lower() not in forms:
        raise typer.BadParameter(f"--out must end in {' or '.join(forms)}")
    target = writing_csv(out, excel) if out.suffix.lower() == ".csv" else writing(out)
    with the_site(create=False) as site, target as file:
        notes = exports.export(site, filters, forms[out.suffix.lower()], file)
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {out}")


@commands.command(rich_help_panel=_PANEL)
def report(
    out: Annotated[Path, typer.Option(help="An .html file.")], campaign: CampaignOption = "default"
) -> None:
    """Write the printable report of the instrument, method, model and quality control."""
    from app.web.report import standalone_report

    with the_site(create=False) as site, writing(out) as file:
        file.write(standalone_report(site, campaign).encode())
    print(f"Wrote {out}")
