"""Commands that bring files in and write them out."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.common import (
    CampaignOption,
    InputFile,
    JsonOption,
    given,
    print_json,
    progress_bar,
    the_site,
    writing,
)
from app.domain.events import CLI

commands = typer.Typer()
_PANEL = "Files"


@commands.command("import", rich_help_panel=_PANEL)
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Instrument files, tables and folders.")],
    campaign: CampaignOption = "default",
    group_by: Annotated[
        Literal["name"] | None, typer.Option(help="Average files that differ only in a counter.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(help="Average each N files of a series, in name order.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Store and score files. A bad file is reported and the rest load."""
    from app.domain.values import checked
    from app.ingest.grouping import Grouping, files_at
    from app.ingest.importing import import_files

    grouping = checked(Grouping, given(group_by=group_by, repeats=repeats))
    with the_site() as site, progress_bar("Importing") as progress:
        report = import_files(site, campaign, files_at(paths), grouping, CLI, progress)
    if json:
        print_json(report)
    else:
        for failure in report.failed:
            named = Path(failure.file).name in failure.error
            print(failure.error if named else f"{failure.file}: {failure.error}", file=sys.stderr)
        print(
            f"{report.imported} imported, {report.duplicates} already stored, "
            f"{len(report.failed)} failed"
        )
    raise typer.Exit(bool(report.failed))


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
def export(
    out: Annotated[Path, typer.Option(help="A .csv, .xlsx or .geojson file.")],
    campaign: CampaignOption = "default",
    spectra: Annotated[bool, typer.Option("--spectra", help="The spectra, as CSV.")] = False,
    training: Annotated[
        bool, typer.Option("--training", help="The assayed spectra, for `orelight train`.")
    ] = False,
) -> None:
    """Write one row for each measurement that is not voided."""
    from app.domain.filters import Filters
    from app.domain.values import checked
    from app.reporting import exports

    forms: dict[str, exports.Format] = {".csv": "csv", ".xlsx": "xlsx", ".geojson": "geojson"}
    if spectra or training:
        forms = {".csv": "training" if training else "spectra"}
    if out.suffix.lower() not in forms:
        raise typer.BadParameter(f"--out must end in {' or '.join(forms)}")
    filters = checked(Filters, {"campaign": campaign})
    with the_site(create=False) as site, writing(out) as file:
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
