"""Commands that load a laboratory's sheet, and mend one assay."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import (
    CampaignOption,
    InputFile,
    JsonOption,
    given,
    print_json,
    print_result,
    the_site,
)
from app.cli.laboratory import PANEL
from app.cli.working import working
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.calibration.assay_report import AssayReport

commands = typer.Typer()
_MOST_LINES = 200
_FATES = {"replaced": "replaced", "needs_replace": "kept", "limit_refused": "kept"}
_ROLES = {
    "grade": "grades",
    "other_method": "results by other methods",
    "repeat": "laboratory repeats",
    "xrf": "handheld readings",
}


@commands.command(rich_help_panel=PANEL)
def assays(
    file: InputFile,
    campaign: CampaignOption = "default",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Preview only.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite stored assays that differ.")
    ] = False,
    unit: Annotated[
        Literal["pct", "ppm"] | None, typer.Option(help="If the sheet states none; g/t is ppm.")
    ] = None,
    feet: Annotated[bool, typer.Option("--feet", help="Depths with no unit are feet.")] = False,
    handheld: Annotated[bool, typer.Option("--handheld", help="All is handheld XRF.")] = False,
    sheet: Annotated[str | None, typer.Option(help="Of a workbook.")] = None,
    decimal_mark: Literal[".", ","] | None = None,
    jumps: Annotated[
        Literal["accept"] | None, typer.Option(help="Values that jump are right.")
    ] = None,
    id_column: str | None = None,
    copper_column: str | None = None,
    hole_column: str | None = None,
    from_column: str | None = None,
    to_column: str | None = None,
    json: JsonOption = False,
) -> None:
    """Join every analyte of a laboratory's CSV or XLSX sheet to the samples."""
    from app.calibration.assays import AssayOptions, import_assays
    from app.domain.values import checked

    asked = given(dry_run=dry_run, replace=replace, unit=unit, feet=feet, handheld=handheld)
    asked |= given(sheet=sheet, decimal_mark=decimal_mark, jumps=jumps)
    asked |= given(id_column=id_column, copper_column=copper_column, hole_column=hole_column)
    options = checked(AssayOptions, asked | given(from_column=from_column, to_column=to_column))
    with the_site(create=not dry_run) as site, working("Joining the assays"):
        report = import_assays(site, campaign, file.name, file.read_bytes(), options, CLI)
    print_json(report) if json else print(*_told(report), sep="\n")


@commands.command(rich_help_panel=PANEL)
def assay(
    sample_id: str,
    campaign: CampaignOption = "default",
    correct: Annotated[str | None, typer.Option(help="The right value: 0.42, or <0.01.")] = None,
    unit: Annotated[Literal["pct", "ppm"] | None, typer.Option(help="Of that value.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take the assay back.")] = False,
    reason: str | None = None,
    analyte: Annotated[str, typer.Option(help="Whose grade to correct or withdraw.")] = "Cu",
    id_: Annotated[str | None, typer.Option("--id", help="Or else this very assay.")] = None,
    json: JsonOption = False,
) -> None:
    """Show a sample's assays with their history, or correct or withdraw one."""
    from app.calibration import assay_mending as mending
    from app.domain.values import checked

    if (correct is not None) + withdraw != (reason is not None):
        raise typer.BadParameter("give --reason with one of --correct and --withdraw")
    with the_site(create=False) as site:
        which = checked(mending.WhichSample, {"sample_id": sample_id})
        found = mending.of_sample(site, campaign, which)
        grades = [
            e for e in found.assays if (e.analyte, e.role, e.ended_at) == (analyte, "grade", None)
        ]
        meant = [each for each in found.assays if each.id == id_] if id_ else grades
        if reason is not None and len(meant) != 1:
            raise typer.BadParameter(
                f"{sample_id!r} has {len(meant)} such assays. List them, and name one with --id"
            )
        if withdraw:
            asked = checked(mending.Withdrawal, {"reason": reason})
            found = mending.withdraw(site, meant[0].id, asked, CLI)
        elif correct is not None:
            qualifier = correct[0] if correct.startswith(("<", ">")) else ""
            new = given(value=correct.removeprefix(qualifier), qualifier=qualifier, unit=unit)
            correction = checked(mending.AssayCorrection, new | {"reason": reason})
            found = mending.correct(site, meant[0].id, correction, CLI)
    shown = ("analyte", "written", "role", "method", "certificate", "ended_at", "id")
    rows = [{name: getattr(each, name) for name in shown} for each in found.assays]
    print_result(found, lambda _: rows, json=json)


@commands.command(rich_help_panel=PANEL)
def certificates(
    campaign: CampaignOption = "default",
    withdraw: Annotated[str | None, typer.Option(help="The certificate to take back.")] = None,
    file_id: Annotated[str | None, typer.Option(help="If several sheets have its name.")] = None,
    reason: str | None = None,
    json: JsonOption = False,
) -> None:
    """List the certificates whose assays stand, or withdraw a whole one."""
    from app.calibration import certificates as stored
    from app.domain.values import checked

    if (withdraw is None) != (reason is None):
        raise typer.BadParameter("give --withdraw and --reason together")
    with the_site(create=False) as site:
        if withdraw is None:
            found = stored.every(site, campaign)
            print_result(found, lambda _: [vars(each) for each in found], json=json)
            return
        asked = given(certificate=withdraw, file_id=file_id, reason=reason)
        with working("Withdrawing the certificate"):
            gone = stored.withdraw(
                site, campaign, checked(stored.CertificateWithdrawal, asked), CLI
            )
    print_json(gone) if json else print(
        f"Withdrew {gone.results} assays of {gone.samples} samples."
    )


def _told(report: "AssayReport") -> Iterator[str]:
    from app.domain.assay import Assay

    ids = f"Ids from {report.id_column!r}" if report.id_column else "Samples by hole and depths"
    yield ids + (
        f", copper from {report.copper_column!r} ({report.unit})" if report.copper_column else ""
    )
    if others := [f"{e.analyte} ({e.unit})" for e in report.analytes if e.analyte != "Cu"]:
        yield f"Other analytes: {', '.join(others)}"
    if report.passed_over:
        yield f"Columns passed over: {', '.join(report.passed_over)}"
    yield from report.notes
    units = {each.analyte: each.shown_in for each in report.analytes}
    matched = [
        f"line {e.line}: {e.lab_id} is {e.sample_id}"
        + ("" if e.copper_pct is None else f", {Assay(e.copper_pct, e.qualifier).written()}")
        for e in ([] if report.stored else report.matched)
    ]
    differing = [
        f"line {e.line}: {e.sample_id} {e.analyte}: "
        f"old {Assay(e.old_pct, e.old_qualifier).written(units[e.analyte])} ({_FATES[e.fate]}), "
        f"new {Assay(e.new_pct, e.new_qualifier).written(units[e.analyte])}"
        for e in report.differences
    ]
    for kind, lines in {
        "matched": matched,
        "unmatched": [f"line {e.line}: {e.lab_id}: {e.reason}" for e in report.unmatched],
        "conflicting": [f"line {e.line}: {e.lab_id}: {e.reason}" for e in report.conflicting],
        "unread": [f"line {e.line}: {e.sample_id} {e.analyte}: {e.reason}" for e in report.unread],
        "differs": differing,
    }.items():
        yield from (f"{kind}, {line}" for line in lines[:_MOST_LINES])
        if len(lines) > _MOST_LINES:
            yield f"{kind}: {len(lines) - _MOST_LINES} more lines, which --json lists"
    if report.new:
        yield "New " + ", ".join(f"{_ROLES[role]}: {count}" for role, count in report.new.items())
    yield from (f"{each.certificate}: {each.summary}" for each in report.verdicts)
    yield from (f"Warning: {warning}" for warning in report.warnings)
    yield (
        f"{len(report.matched)} matched, {len(report.unmatched)} unmatched, "
        f"{len(report.conflicting)} conflicting. "
        + ("The matched lines are stored." if report.stored else "Nothing was stored.")
    )
