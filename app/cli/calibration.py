"""Commands that close the loop from laboratory to model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    CampaignOption,
    JsonOption,
    given,
    print_result,
    the_site,
)
from app.cli.working import wait_for_job, working
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.domain.campaign import Campaign
    from app.site import Site
    from app.store.models import StoredModel

commands = typer.Typer()
_PANEL = "Calibration"
TargetOption = Annotated[
    str, typer.Option("--target", "--analyte", help="An analyte's symbol, or sonar.")
]
RescoreOption = Annotated[bool, typer.Option("--rescore", help="Then re-score what is stored.")]


@commands.command(rich_help_panel=_PANEL)
def calibrate(
    campaign: CampaignOption = "default",
    method: Annotated[str | None, typer.Option(help="By default vtelm, or socpnn-g.")] = None,
    target: TargetOption = "Cu",
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="HOLE", help="Only test on this hole. Repeatable.")
    ] = None,
) -> None:
    """Train a model on the campaign's assays or confirmed labels. It is not activated."""
    from app.calibration import training
    from app.domain.values import checked
    from app.reporting.validation import validated

    wanted = given(campaign=campaign, method=method, target=target, hold_out=hold_out)
    with the_site(create=False) as site:
        job = wait_for_job(
            site, training.start(site, checked(training.Calibrate, wanted), CLI), "Calibrating"
        )
        print(validated(site, str(job.model), site.campaign(campaign)).summary())
    print(f"\nModel: {job.model}")


@commands.command(rich_help_panel=_PANEL)
def screen(campaign: CampaignOption = "default", json: JsonOption = False) -> None:
    """Find which of the assayed analytes the spectra can predict. No model is stored."""
    from app.calibration import screening
    from app.domain.values import checked

    asked = checked(screening.Screen, {"campaign": campaign})
    with the_site(create=False) as site:
        wait_for_job(site, screening.start(site, asked, CLI), "Trying every analyte")
        print_result(screening.latest(site, campaign), lambda found: found.analytes, json=json)


@commands.command(rich_help_panel=_PANEL)
def validation(
    model: Annotated[str, typer.Argument(help="A stored model's id.")],
    campaign: CampaignOption = "default",
    cutoff: Annotated[
        float | None, typer.Option(min=0, help="In the model's unit. By default the campaign's.")
    ] = None,
) -> None:
    """Print a stored model's validation report."""
    from app.reporting.validation import validated

    with the_site(create=False) as site:
        print(validated(site, model, site.campaign(campaign), cutoff).summary())


@commands.command(rich_help_panel=_PANEL)
def models(
    upload: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Store this model file.")
    ] = None,
) -> None:
    """List the stored models, or store one."""
    from app.calibration import registry

    with the_site(create=bool(upload)) as site:
        if upload:
            print_result(registry.upload(site, upload.read_bytes(), upload.stem, CLI), _briefly)
        else:
            print_result(registry.every(site), lambda every: list(map(_briefly, every)))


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
            with working("Comparing"):
                compared = comparing.compare(site, campaign, model)
            return print_result(compared)
        print_result(activation.activate(site, campaign, asked, CLI), _active)
        return _finish_rescores(site, campaign) if rescore else None


@commands.command(rich_help_panel=_PANEL)
def rollback(
    campaign: CampaignOption = "default",
    target: TargetOption = "Cu",
    rescore: RescoreOption = False,
) -> None:
    """Go back to the model that was active before this one. A second rollback is refused."""
    from app.calibration import activation
    from app.domain.values import checked

    asked = checked(activation.Rollback, {"target": target, "rescore": rescore})
    with the_site(create=False) as site:
        print_result(activation.roll_back(site, campaign, asked, CLI), _active)
        if rescore:
            _finish_rescores(site, campaign)


@commands.command(rich_help_panel=_PANEL)
def deactivate(
    analyte: Annotated[str, typer.Argument(help="Its symbol, such as Mo.")],
    campaign: CampaignOption = "default",
) -> None:
    """Stop predicting an analyte other than copper. A rollback brings its model back."""
    from app.calibration import activation

    with the_site(create=False) as site:
        print_result(activation.deactivate(site, campaign, analyte, CLI), _active)


def _briefly(model: "StoredModel") -> dict[str, object]:
    figures, labels = model.card["figures"], model.card["labels"]
    score = f"{figures['accuracy']:.0%} right" if labels else f"R2 {figures['r2']:.2f}"
    return {"id": model.id, "name": model.name, "target": model.target, "validation": score}


def _active(campaign: "Campaign") -> list[object]:
    return list(campaign.targets.values())


def _finish_rescores(site: "Site", campaign: str) -> None:
    from app.jobs import following

    job = next(each for each in following.newest(site, campaign) if each.kind == "rescore")
    job = wait_for_job(site, job, "Re-scoring")
    print(f"Re-scored {job.done} measurements", file=sys.stderr)


@commands.command(rich_help_panel=_PANEL)
def reprocess(campaign: CampaignOption = "default") -> None:
    """Rebuild stored scans with the campaign's present cuts, matching and panel certificate."""
    from app.domain.values import checked
    from app.ingest import reprocessing

    asked = checked(reprocessing.Reprocess, {"campaign": campaign})
    with the_site(create=False) as site:
        wait_for_job(site, reprocessing.start(site, asked, CLI), "Reprocessing")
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
    with the_site(create=False) as site:
        job = wait_for_job(
            site, rescoring.start(site, checked(rescoring.Rescore, wanted), CLI), "Re-scoring"
        )
    print(f"Re-scored {job.done} measurements with model {job.model}")
