"""Commands that give the next calibration something to learn from."""

import sys
from typing import Annotated

import typer

from app.cli.common import CampaignOption, OutOption, print_table, the_site
from app.cli.working import working
from app.domain.events import CLI

commands = typer.Typer()
_PANEL = "Calibration"


@commands.command(rich_help_panel=_PANEL)
def rescans(
    campaign: CampaignOption = "default",
    mark: Annotated[
        str | None,
        typer.Option(metavar="CONDITION", help="Mark the newest scan of each --sample, as `wet`."),
    ] = None,
    sample: Annotated[list[str] | None, typer.Option(help="A sample's id. Repeatable.")] = None,
    out: OutOption = None,
) -> None:
    """Print, as CSV, which samples to scan again wet or on another instrument."""
    from app.calibration import rescans
    from app.domain.values import checked

    if bool(mark) != bool(sample):
        raise typer.BadParameter("--mark and --sample go together")
    with the_site(create=False) as site, working("Choosing samples"):
        if sample:
            asked = {"measurements": rescans.newest_of(site, campaign, sample), "condition": mark}
            rescans.mark(site, campaign, checked(rescans.Marking, asked), CLI)
        plan = rescans.plan(site, campaign)
    rows = [
        (
            bag.sample_id,
            bag.hole,
            "; ".join(s.name for s in plan.done if bag.sample_id in s.sample_ids),
        )
        for bag in plan.to_rescan
    ]
    print_table([("sample_id", "hole", "rescanned"), *rows], out)
    for own in plan.done:
        enough = "" if own.usable else ", which is too few to learn from"
        print(f"Samples rescanned {own.name}: {len(own.sample_ids)}{enough}", file=sys.stderr)
    if plan.unmarked:
        names = ", ".join(bag.sample_id for bag in plan.unmarked)
        print(f"Scanned again with no condition marked: {names}", file=sys.stderr)


@commands.command(rich_help_panel=_PANEL)
def confirm(
    label: Annotated[str, typer.Argument(help="What they are, such as rock; - takes it back.")],
    samples: Annotated[list[str], typer.Argument(help="The sample ids of sonar returns.")],
    campaign: CampaignOption = "default",
) -> None:
    """Say what sonar returns turned out to be, for `calibrate --target sonar` to learn from."""
    from app.calibration import labels
    from app.domain.values import checked

    told = dict.fromkeys(samples, None if label == "-" else label)
    with the_site(create=False) as site:
        stored = labels.confirm(site, campaign, checked(labels.Confirmation, {"labels": told}), CLI)
    print(*(f"{name}: {own or 'not confirmed'}" for name, own in stored.items()), sep="\n")
