"""Commands for the bags: planning them, and scanning one."""

import sys
import time
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from app import progress
from app.cli import summaries
from app.cli.common import (
    CampaignOption,
    InputFile,
    InstrumentOption,
    JsonOption,
    ProfileOption,
    SheetOption,
    assignments,
    given,
    named_columns,
    print_json,
    print_result,
    site_to_fill,
    the_site,
)
from app.cli.working import working
from app.domain.events import CLI
from app.errors import UnavailableError

if TYPE_CHECKING:
    from app.ingest.registering import RegisterReport

commands = typer.Typer()
_PANEL = "Campaigns and scans"
_LINES_SHOWN = 20
_HEADINGS = {
    "unreadable": "Rows that can't be read",
    "negative_depth": "Negative depths",
    "repeated_id": "Repeated ids",
    "conflict": "Conflicts with stored samples",
    "gap": "Gaps",
    "overlap": "Overlaps",
    "check": "Quality checks with nothing to compare",
}


@commands.command(rich_help_panel=_PANEL)
def samples(
    file: InputFile,
    campaign: CampaignOption = "default",
    feet: Annotated[bool, typer.Option("--feet", help="Where a heading states no unit.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Store nothing.")] = False,
    sheet: SheetOption = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADING", help="Names a column outright, as in id=Bag."),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Load a sample register: ids, holes, depths, purposes, positions and notes."""
    from app.domain.values import checked
    from app.ingest import registering
    from app.ingest.grouping import printable

    fields = {"feet": feet, "dry_run": dry_run, "sheet": sheet} | named_columns(column)
    options = checked(registering.RegisterOptions, fields)
    with site_to_fill(campaign) as site, working("Reading the register"):
        name = printable(file.name)
        report = registering.load(site, campaign, name, file.read_bytes(), options, CLI)
    if json:
        print_json(report)
    else:
        _tell(report)
    raise typer.Exit(bool(report.left_out))


@commands.command(rich_help_panel=_PANEL)
def scan(
    sample_id: str,
    campaign: CampaignOption = "default",
    repeats: int | None = None,
    details: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="FIELD=VALUE",
            help="purpose, qc_of, hole, from_m, to_m, latitude, longitude or notes.",
        ),
    ] = None,
    condition: Annotated[str | None, typer.Option(help="Marks a rescan, as in wet.")] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Scan although the register says otherwise.")
    ] = False,
    instrument: InstrumentOption = None,
    serial_profile: ProfileOption = None,
    json: JsonOption = False,
) -> None:
    """Take a reference and measure one sample, while no server has the instrument."""
    from app.acquisition.choosing import station_for
    from app.acquisition.state import ScanRequest
    from app.domain.values import checked

    fields = given(sample_id=sample_id, campaign=campaign, repeats=repeats, condition=condition)
    order = checked(ScanRequest, assignments(details) | fields | {"confirmed": confirm})
    with (
        the_site(instrument=instrument, serial_profile=serial_profile) as site,
        station_for(site).attended() as station,
    ):

        def ask(request: str) -> None:
            if (state := station.state()).kind == "serial" and not state.simulated:
                print(f"{request}, then press Enter.", file=sys.stderr)
                input()

        if station.state().needs_reference:
            ask("Put the white panel under the probe")
            station.take_reference()
            ask("Put the sample under the probe")
        run = station.start(order, CLI)
        try:
            with working("Scanning"):
                progress.may_stop("Any files that had arrived are put aside under its id.")
                while run.state in ("scanning", "saving"):
                    time.sleep(0.05)
                    run = station.presses.acquisition(run.id)
                    progress.tell("Scanning", run.done, run.total)
        finally:
            station.cancel(run.id)  # Or the next start would still be waiting for this sample.
    if run.measurement is None:
        raise UnavailableError(run.message)
    print_result(run.measurement, summaries.of_measurement, json=json)


def _tell(report: "RegisterReport") -> None:
    print(
        f"{'Loaded' if report.stored else 'Preview; nothing is stored'}: "
        f"{report.added} new samples, {report.changed} changed, {report.unchanged} unchanged, "
        f"{report.left_out} rows left out."
    )
    if report.passed_over:
        print(f"Columns passed over: {', '.join(report.passed_over)}.")
    for note in report.notes:
        print(note)
    sections = defaultdict(list)
    for change in report.scanned_changes:
        told = (
            f"{name} {'empty' if change.before[name] is None else change.before[name]} to {value}"
            for name, value in change.after.items()
        )
        sections["Changes to scanned samples"].append(f"{change.sample_id}: {', '.join(told)}")
    for each in report.findings:
        row = ", ".join(filter(None, (f"Line {each.line}", each.sample_id)))
        fate = " Left out." if each.left_out else ""
        sections[_HEADINGS[each.kind]].append(f"{row}: {each.message}{fate}")
    for heading, lines in sections.items():
        print(f"\n{heading} ({len(lines)})", *lines[:_LINES_SHOWN], sep="\n  ")
        if len(lines) > _LINES_SHOWN:
            print(f"  and {len(lines) - _LINES_SHOWN} more, which --json lists.")
