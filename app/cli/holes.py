"""Commands for holes: loading them, and drawing logs and plans."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.common import (
    CampaignOption,
    JsonOption,
    given,
    named_columns,
    print_json,
    print_result,
    site_to_fill,
    the_site,
    writing,
)
from app.cli.working import working
from app.domain.events import CLI

commands = typer.Typer()
_PANEL = "Geology"

DrawingOption = Annotated[
    Path | None,
    typer.Option("--out", help="An .svg file. Without it the data are printed as JSON."),
]


@commands.command(rich_help_panel=_PANEL)
def holes(
    collars: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False)] = None,
    surveys: Annotated[Path | None, typer.Option(exists=True, dir_okay=False)] = None,
    campaign: CampaignOption = "default",
    feet: Annotated[bool, typer.Option("--feet", help="Where a heading states no unit.")] = False,
    crs: Annotated[str | None, typer.Option(help="EPSG:N, or local.")] = None,
    dip: Annotated[
        Literal["negative_down", "positive_down", "from_vertical"] | None,
        typer.Option(help="By default, most holes are taken to point down."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The collars' sheet in a workbook.")] = None,
    survey_sheet: str | None = None,
    column: Annotated[
        list[str] | None, typer.Option(help="ROLE=HEADING, such as x=LOCAL_E or survey_depth=AT.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Preview only.")] = False,
    json: JsonOption = False,
) -> None:
    """Load collars and down-hole surveys. A line at fault is reported, and the rest load."""
    from app.domain.values import checked
    from app.geology import collaring
    from app.geology.hole_files import File, HoleOptions

    told = given(crs=crs, dip=dip, sheet=sheet, survey_sheet=survey_sheet)
    options = checked(
        HoleOptions, told | named_columns(column) | {"feet": feet, "dry_run": dry_run}
    )
    first, second = (File(p.name, p.read_bytes()) if p else None for p in (collars, surveys))
    with site_to_fill(campaign) as site, working("Reading the holes"):
        report = collaring.load(site, campaign, first, second, options, CLI)
    if json:
        print_json(report)
    else:
        for each in report.problems:
            print(f"{each.file}, line {each.line}: {each.cause}", file=sys.stderr)
        print(*report.notes, sep="\n")
        if report.changed:
            print(f"Changed: {', '.join(report.changed)}.")
        print(
            f"{len(report.added)} new holes, {len(report.changed)} changed, {report.unchanged} "
            f"as they were; {report.surveys} surveys; {len(report.problems)} problems."
            + " Nothing was stored."
            * dry_run
        )
    raise typer.Exit(bool(report.problems))


@commands.command("remove-collar", rich_help_panel=_PANEL)
def remove_collar(hole: str, campaign: CampaignOption = "default") -> None:
    """Take away a hole's collar and surveys. Its samples stay."""
    from app.geology import collaring

    with the_site(create=False) as site:
        print(f"Hole {collaring.remove(site, campaign, hole, CLI).name} now has no collar.")


@commands.command(rich_help_panel=_PANEL)
def log(
    hole: Annotated[list[str], typer.Argument(help="Several stand side by side.")],
    out: DrawingOption = None,
    campaign: CampaignOption = "default",
    from_m: Annotated[float | None, typer.Option("--from", help="A depth in metres.")] = None,
    to_m: Annotated[float | None, typer.Option("--to")] = None,
    top_pct: Annotated[float | None, typer.Option(help="The end of the grade axis.")] = None,
    scalar: Annotated[str | None, typer.Option(help="Shown with several holes.")] = None,
) -> None:
    """Draw a down-hole log of grades, decisions, minerals and scalars."""
    from app.domain.values import checked
    from app.reporting.hole_log import LogRequest, compile_logs, sheets

    told = given(hole=hole, from_m=from_m, to_m=to_m, top_pct=top_pct, scalar=scalar)
    asked = checked(LogRequest, told)
    with the_site(create=False) as site:
        with working("Drawing the logs"):
            logs = compile_logs(site, campaign, asked)
        if out:
            return _write(out, sheets(site.campaign(campaign), logs, asked)[0])
    return print_json(logs)


@commands.command(rich_help_panel=_PANEL)
def plan(
    out: DrawingOption = None,
    campaign: CampaignOption = "default",
    floor: Annotated[float | None, typer.Option(help="The bench's elevation in metres.")] = None,
    height: Annotated[float, typer.Option(help="From the floor up, in metres.")] = 10,
    by: Literal["decision", "grade"] = "decision",
    hole: Annotated[str | None, typer.Option(help="Part of the holes' names.")] = None,
    west: float | None = None,
    east: float | None = None,
    south: float | None = None,
    north: float | None = None,
) -> None:
    """Draw a plan of a bench, or of any range of elevation."""
    from app.domain.values import checked
    from app.reporting.plan import PlanRequest, compile_plan, plan_svg

    area = given(west=west, east=east, south=south, north=north)
    asked = checked(PlanRequest, given(floor_m=floor, height_m=height, by=by, hole=hole) | area)
    with the_site(create=False) as site:
        with working("Drawing the plan"):
            found = compile_plan(site, campaign, asked)
        if not found.samples:
            print("No sample with a collar or a position lies in that range.", file=sys.stderr)
        if out:
            return _write(out, plan_svg(site.campaign(campaign), found, by))
    return print_json(found)


@commands.command("choose-scan", rich_help_panel=_PANEL)
def choose_scan(
    measurement: Annotated[str, typer.Argument(help="A measurement's id.")],
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the usual rule.")] = False,
) -> None:
    """Make one scan stand for its sample in logs, plans and tables."""
    from app.geology.intervals import Choice, choose
    from app.reporting import browsing

    with the_site(create=False) as site:
        key = browsing.measurement(site, measurement).sample_key
        print_result(
            choose(site, key, Choice(measurement=None if undo else measurement), CLI).interval
        )


def _write(out: Path, drawing: str) -> None:
    if out.suffix.lower() != ".svg":
        raise typer.BadParameter("--out must end in .svg")
    with writing(out) as file:
        file.write(drawing.encode())
    print(f"Wrote {out}")
