"""Commands that send samples to the laboratory, and say whether the model still holds."""

import sys
from typing import Annotated

import typer

from app import limits
from app.cli.common import (
    CampaignOption,
    JsonOption,
    OutOption,
    given,
    print_result,
    print_table,
    the_site,
)
from app.cli.working import working
from app.domain.events import CLI

commands = typer.Typer()
PANEL = "Laboratory"
CountOption = Annotated[
    int, typer.Option(min=0, max=limits.LAB_SAMPLES, help="To span the spectra, and at random.")
]
MarkedOption = Annotated[
    bool, typer.Option("--send-to-lab", help="Add every sample that is marked send_to_lab.")
]


@commands.command(rich_help_panel=PANEL)
def lab_list(
    count: CountOption = 40,
    campaign: CampaignOption = "default",
    send_to_lab: MarkedOption = False,
    out: OutOption = None,
) -> None:
    """Print, as CSV, which samples to send to the laboratory. `dispatch` keeps the list."""
    from app.calibration.lab_list import ListOptions, choose

    with the_site(create=False) as site, working("Choosing samples"):
        picks = choose(site, campaign, ListOptions(count=count, send_to_lab=send_to_lab))
    print_table([("sample_id", "why"), *((pick.sample_id, pick.why) for pick in picks)], out)


@commands.command(rich_help_panel=PANEL)
def dispatch(
    count: CountOption = 40,
    campaign: CampaignOption = "default",
    send_to_lab: MarkedOption = False,
    add: Annotated[list[str] | None, typer.Option(help="A sample's id. May be repeated.")] = None,
    name: Annotated[str | None, typer.Option(help="By default the day, with a number.")] = None,
    out: OutOption = None,
) -> None:
    """Choose samples as `lab-list` does, keep the list as sent, and print it as CSV."""
    from app.calibration import dispatching
    from app.calibration.lab_list import ListOptions, choose
    from app.domain.values import checked
    from app.errors import ConflictError

    with the_site(create=False) as site:
        with working("Choosing samples"):
            picks = choose(site, campaign, ListOptions(count=count, send_to_lab=send_to_lab))
        if not (packed := [*map(vars, picks), *({"sample_id": id_} for id_ in add or ())]):
            raise ConflictError("No sample is left to send: each has an assay, or awaits one.")
        asked = checked(dispatching.NewDispatch, given(name=name, samples=packed))
        sent = dispatching.send(site, campaign, asked, CLI)
        print(f"Kept as dispatch {sent.name}, of {sent.samples} samples.", file=sys.stderr)
        print_table(dispatching.packing_rows(sent, site.campaign(campaign)), out)


@commands.command(rich_help_panel=PANEL)
def dispatches(
    name: Annotated[str | None, typer.Argument(help="Print this one's samples, as CSV.")] = None,
    campaign: CampaignOption = "default",
    cancel: Annotated[bool, typer.Option("--cancel", help="Stop waiting for its assays.")] = False,
    out: OutOption = None,
    json: JsonOption = False,
) -> None:
    """List what was sent to the laboratory, and how much has come back."""
    from app.calibration import dispatching

    if name is None and (cancel or out):
        raise typer.BadParameter("--cancel and --out need a dispatch's name")
    shown = ("name", "state", "samples", "assayed", "created_at", "author")
    with the_site(create=False) as site:
        if name is None:
            every = dispatching.every(site, campaign)
            rows = [{field: getattr(each, field) for field in shown} for each in every]
            return print_result(every, lambda _: rows, json=json)
        if cancel:
            found = dispatching.cancel(site, campaign, name, CLI)
            return print(f"Cancelled. {found.samples - found.assayed} samples can be chosen again.")
        found = dispatching.get(site, campaign, name)
        if json:
            return print_result(found, json=True)
        return print_table(dispatching.packing_rows(found, site.campaign(campaign)), out)


@commands.command(rich_help_panel=PANEL)
def quality(campaign: CampaignOption = "default", json: JsonOption = False) -> None:
    """Say how the active models do against the laboratory and the checks."""
    from app.calibration.quality import assess

    with the_site(create=False) as site, working("Judging the models"):
        found = assess(site, site.campaign(campaign))
    lines: dict[str, object] = {"model": found.model}
    for own in (found, *found.analytes.values()):
        analyte = own.analyte
        for which, tested in (("unseen", own.accuracy), ("fair test", own.fair_test)):
            if tested:
                words = f"{len(tested.points)} samples, {tested.coverage:.0%} in their interval"
                if tested.bias_pct is not None and tested.rmse_pct is not None:
                    bias, rmse = map(analyte.amount, (tested.bias_pct, tested.rmse_pct))
                    words += f", bias {bias}, RMSE {rmse}"
                lines[f"{analyte.symbol} {which}"] = words
        for chart in own.charts:
            lines[f"{analyte.symbol} {chart.name}"] = "in control" if chart.in_control else "FAILED"
    lines |= {f"warning {n}": words for n, words in enumerate(found.warnings, start=1)}
    print_result(found, lambda _: lines, json=json)


@commands.command(rich_help_panel=PANEL)
def holds(
    campaign: CampaignOption = "default",
    release: Annotated[str | None, typer.Option(help="The id of a hold to override.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why its grades can be believed.")] = None,
    json: JsonOption = False,
) -> None:
    """List the failed checks and drift that send samples to the laboratory, or override one."""
    from app.calibration import releasing
    from app.domain.values import checked

    if (release is None) != (reason is None):
        raise typer.BadParameter("--release and --reason go together")
    with the_site(create=False) as site:
        if release is None:
            found = releasing.holds(site, campaign)
        else:
            asked = checked(releasing.Release, {"reason": reason})
            found = releasing.release(site, campaign, release, asked, CLI)
    rows = [{"id": hold.id, "scans": hold.scans, "message": hold.message} for hold in found.holds]
    print_result(found, lambda _: rows, json=json)
