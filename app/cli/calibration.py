"""Commands that close the loop from laboratory to model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app import limits
from app.cli.common import CampaignOption, given, print_json, see_through, the_site

commands = typer.Typer()
_PANEL = "Calibration"


@commands.command(rich_help_panel=_PANEL)
def lab_list(
    count: Annotated[int, typer.Option(min=1, max=limits.LAB_SAMPLES)] = 40,
    campaign: CampaignOption = "default",
) -> None:
    """Print, as CSV, which samples to send to the laboratory."""
    from app.calibration.lab_list import choose
    from app.csv_text import csv_line

    with the_site() as site:
        picks = [(pick.sample_id, pick.why) for pick in choose(site, campaign, count)]
    sys.stdout.buffer.writelines(map(csv_line, [("sample_id", "why"), *picks]))


@commands.command(rich_help_panel=_PANEL)
def calibrate(campaign: CampaignOption = "default", method: str = "vtelm") -> None:
    """Train a copper model on the campaign's assays. It is not activated."""
    from app.calibration import training
    from app.domain.values import checked
    from models.report import summary

    order = checked(training.Calibrate, {"campaign": campaign, "method": method})
    with the_site() as site:
        job = see_through(site, training.start(site, order, "cli"))
        print(summary(site.model(str(job.model))), job.message or "", sep="\n")
    print(f"Model: {job.model}")


@commands.command(rich_help_panel=_PANEL)
def models(
    upload: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Store this model file.")
    ] = None,
) -> None:
    """Print the stored models as JSON, or store one."""
    from app.calibration import registry

    with the_site() as site:
        if upload:
            print_json(registry.upload(site, upload.read_bytes(), upload.stem, "cli"))
        else:
            print_json(registry.every(site))


@commands.command(rich_help_panel=_PANEL)
def activate(
    model: Annotated[str, typer.Argument(help="A stored model's id.")],
    campaign: CampaignOption = "default",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show which decisions it would change.")
    ] = False,
) -> None:
    """Make a model the campaign's own. Re-score to apply it to what is stored."""
    from app.calibration import comparing
    from app.workspace import campaigns

    with the_site() as site:
        if dry_run:
            print_json(comparing.compare(site, campaign, model))
        else:
            print_json(campaigns.activate(site, campaign, model, "cli"))


@commands.command(rich_help_panel=_PANEL)
def rollback(campaign: CampaignOption = "default") -> None:
    """Activate the copper model that was active before this one."""
    from app.workspace import campaigns

    with the_site() as site:
        print_json(campaigns.roll_back(site, campaign, "cli"))


@commands.command(rich_help_panel=_PANEL)
def rescore(
    campaign: CampaignOption = "default",
    model: Annotated[str | None, typer.Option(help="By default the active models.")] = None,
    status: Annotated[str | None, typer.Option(help="Only results with this status.")] = None,
    since: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD")] = None,
    until: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD")] = None,
) -> None:
    """Score stored measurements again. Their earlier results are kept."""
    from app.calibration import rescoring
    from app.domain.values import checked

    wanted = given(campaign=campaign, model=model, status=status, since=since, until=until)
    with the_site() as site:
        job = see_through(site, rescoring.start(site, checked(rescoring.Rescore, wanted), "cli"))
    print(f"Re-scored {job.done} measurements with model {job.model}")


@commands.command(rich_help_panel=_PANEL)
def quality(campaign: CampaignOption = "default") -> None:
    """Print, as JSON, how the active model does against the laboratory and the checks."""
    from app.calibration.quality import assess

    with the_site() as site:
        print_json(assess(site, site.campaign(campaign)))
