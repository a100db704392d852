"""Commands that import files, and that list, undo and regroup imports."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import (
    CampaignOption,
    JsonOption,
    ScaleOption,
    SheetOption,
    given,
    named_columns,
    print_json,
    print_result,
    site_to_fill,
    the_site,
)
from app.cli.working import working
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.ingest.import_report import ImportReport

commands = typer.Typer()
_PANEL = "Files"
_MOST_REMARKS = 20

GroupBy = Annotated[
    Literal["name"] | None, typer.Option(help="Average scans whose names differ only in a counter.")
]
Repeats = Annotated[int | None, typer.Option(help="Average each N scans of a series, in order.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the samples, and store nothing.")]
ImportId = Annotated[str, typer.Argument(help="As `orelight imports` lists it.")]


@commands.command("import", rich_help_panel=_PANEL)
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Instrument files, tables and folders.")],
    campaign: CampaignOption = "default",
    group_by: GroupBy = None,
    repeats: Repeats = None,
    dry_run: DryRun = False,
    scale: ScaleOption = None,
    sheet: SheetOption = None,
    feet: Annotated[bool, typer.Option("--feet", help="For depths that state no unit.")] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADING", help="Names a column outright, as in hole=BHID."),
    ] = None,
    condition: Annotated[
        str | None, typer.Option(help="These are rescans of known samples, such as wet.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Store and score files. A bad file is reported and the rest load."""
    from app.domain.values import checked
    from app.ingest.grouping import Grouping, files_at
    from app.ingest.import_options import ImportOptions
    from app.ingest.importing import import_files

    grouping = checked(Grouping, given(group_by=group_by, repeats=repeats))
    said = given(scale=scale, sheet=sheet, feet=feet, condition=condition)
    options = checked(ImportOptions, said | named_columns(column))
    with site_to_fill(campaign) as site, working("Reading the files"):
        work = (site, campaign, files_at(paths), grouping, CLI)
        report = import_files(*work, options=options, dry_run=dry_run)
    _finish(report, json)


@commands.command(rich_help_panel=_PANEL)
def imports(
    campaign: CampaignOption = "default",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 20,
    json: JsonOption = False,
) -> None:
    """List the newest imports."""
    from app.ingest import past_imports

    with the_site(create=False) as site:
        found = past_imports.newest(site, campaign, limit)
    shown = ("id", "at", "name", "measurements", "in_use", "failed", "undone")
    print_result(found, lambda all_: [{n: vars(e)[n] for n in shown} for e in all_], json=json)


@commands.command(rich_help_panel=_PANEL)
def undo_import(id: ImportId, json: JsonOption = False) -> None:
    """Void what an import stored, and put back what it replaced or filled in."""
    from app.ingest import past_imports

    with the_site(create=False) as site, working("Undoing the import"):
        undone = past_imports.undo(site, id, CLI)
    print_result(undone, json=json)


@commands.command(rich_help_panel=_PANEL)
def regroup(
    id: ImportId,
    group_by: GroupBy = None,
    repeats: Repeats = None,
    dry_run: DryRun = False,
    json: JsonOption = False,
) -> None:
    """Make an import's stored files into samples anew. With no option, each scan is one."""
    from app.domain.values import checked
    from app.ingest import past_imports
    from app.ingest.grouping import Grouping

    grouping = checked(Grouping, given(group_by=group_by, repeats=repeats))
    with the_site(create=False) as site, working("Regrouping"):
        report = past_imports.regroup(site, id, grouping, CLI, dry_run=dry_run)
    _finish(report, json)


def _finish(report: "ImportReport", json: bool) -> None:
    if json:
        print_json(report)
    else:
        _tell(report)
    raise typer.Exit(bool(report.failed))


def _tell(report: "ImportReport") -> None:
    """Programs read the last line, which is all that an import writes to standard output."""
    from app.cli.for_people import table

    shown = ("sample_id", "repeats", "hole", "from_m", "to_m", "file", "message")
    if report.dry_run:
        for line in table([{name: vars(each)[name] for name in shown} for each in report.made]):
            print(line)
    lines = [f"{e.sample_id}: {e.message}" for e in report.made if e.message and not report.dry_run]
    for label, remarks in (("", report.notes), ("Passed over ", report.passed_over)):
        lines += [f"{label}{each.file}: {each.message}" for each in remarks[:_MOST_REMARKS]]
        if len(remarks) > _MOST_REMARKS:
            lines.append(f"{label}{len(remarks) - _MOST_REMARKS:,} more, which --json lists.")
    for failure in report.failed:
        named = Path(failure.file).name in failure.error
        lines.append(failure.error if named else f"{failure.file}: {failure.error}")
    counts = f"Samples: {report.samples}. Measurements: {report.measurements}."
    counts += f" Unfit to grade: {report.unfit}." * bool(report.unfit)
    counts += f" Known samples given details: {report.filled_in}." * bool(report.filled_in)
    if report.dry_run:
        counts += " Nothing was stored."
    elif report.measurements or report.filled_in:
        counts += f" To undo: orelight undo-import {report.import_id}"
    print(*lines, counts, sep="\n", file=sys.stdout if report.dry_run else sys.stderr)
    print(
        f"{report.imported} {'to import' if report.dry_run else 'imported'}, "
        f"{report.duplicates} already stored, {len(report.failed)} failed"
    )
