"""Commands that close the loop from laboratory to model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app import limits
from app.cli.common import CampaignOption, given, print_json, the_site, wait_for_job
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.site import Site

commands = typer.Typer()
_PANEL = "Calibration"
RescoreOption = Annotated[bool, typer.Option("--rescore", help="Then re-score what is stored.")]


@commands.command(rich_help_panel=_PANEL)
def lab_list(
    count: Annotated[int, typer.Option(min=1, max=limits.LAB_SAMPLES)] = 40,
    campaign: CampaignOption = "default",
) -> None:
    """Print, as CSV, which samples to send to the laboratory."""
    from app.calibration.lab_list import choose
    from app.csv_text import csv_line

    with the_site(create=False) as site:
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
        job = wait_for_job(site, training.start(site, order, CLI))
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

    with the_site(create=bool(upload)) as site:
        if upload:
            print_json(registry.upload(site, upload.read_bytes(), upload.stem, CLI))
        else:
            print_json(registry.every(site))


@commands.command(rich_help_panel=_PANEL)
def activate(
    model: Annotated[str, typer.Argument(help="A stored model's id.")],
    campaign: CampaignOption = "default",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show which decisions it would change.")
    ] = False,
    rescore: RescoreOption = False,
) -> None:
    """Make a model the campaign's own. Re-score to apply it to what is stored."""
    from app.calibration import activation, comparing
    from app.domain.values import checked

    asked = checked(activation.Activation, {"model": model, "rescore": rescore})
    with the_site(create=not dry_run) as site:
        if dry_run:
            return print_json(comparing.compare(site, campaign, model))
        print_json(activation.activate(site, campaign, asked, CLI))
        return _finish_rescores(site, campaign) if rescore else None


@commands.command(rich_help_panel=_PANEL)
def rollback(
    campaign: CampaignOption = "default",
    target: Annotated[str, typer.Option(help="An analyte's symbol, or sonar.")] = "Cu",
    rescore: RescoreOption = False,
) -> None:
    """Go back to the model that was active before this one. A second rollback is refused."""
    from app.calibration import activation
    from app.domain.values import checked

    asked = checked(activation.Rollback, {"target": target, "rescore": rescore})
    with the_site() as site:
        print_json(activation.roll_back(site, campaign, asked, CLI))
        if rescore:
            _finish_rescores(site, campaign)


def _finish_rescores(site: "Site", campaign: str) -> None:
    from app.jobs import following

    job = next(each for each in following.newest(site, campaign) if each.kind == "rescore")
    print(f"Re-scored {wait_for_job(site, job).done} measurements", file=sys.stderr)


@commands.command(rich_help_panel=_PANEL)
def reprocess(campaign: CampaignOption = "default") -> None:
    """Rebuild stored scans with the campaign's present cuts, matching and panel certificate."""
    from app.domain.values import checked
    from app.ingest import reprocessing

    asked = checked(reprocessing.Reprocess, {"campaign": campaign})
    with the_site() as site:
        wait_for_job(site, reprocessing.start(site, asked, CLI))
    print(f"All scans stored in {campaign} now have its present settings.")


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
        job = wait_for_job(site, rescoring.start(site, checked(rescoring.Rescore, wanted), CLI))
    print(f"Re-scored {job.done} measurements with model {job.model}")


@commands.command(rich_help_panel=_PANEL)
def quality(campaign: CampaignOption = "default") -> None:
    """Print, as JSON, how the active model does against the laboratory and the checks."""
    from app.calibration.quality import assess

    with the_site(create=False) as site:
        print_json(assess(site, site.campaign(campaign)))
