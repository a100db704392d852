"""Commands for the day's work: campaigns, scans and their mistakes."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import summaries
from app.cli.common import (
    CampaignOption,
    JsonOption,
    assignments,
    given,
    pair,
    print_result,
    the_site,
)
from app.cli.filtering import with_filters
from app.cli.working import working
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.domain.campaign import Campaign
    from app.domain.filters import Filters
    from app.domain.measurement import Measurement
    from app.site import Site

commands = typer.Typer()
_PANEL = "Campaigns and scans"
Which = Annotated[str, typer.Argument(help="A sample's id in the campaign, or a measurement's.")]
Reason = Annotated[str, typer.Option(help="Kept in the measurement's history.")]
Details = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="FIELD=VALUE",
        help="sample_id, purpose, qc_of, hole, from_m, to_m, latitude, longitude or notes.",
    ),
]


@commands.command(rich_help_panel=_PANEL)
def campaign(
    name: Annotated[str | None, typer.Argument(help="Without one, all are listed.")] = None,
    create: Annotated[bool, typer.Option("--create")] = False,
    simulated: Annotated[bool, typer.Option("--simulated", help="With --create.")] = False,
    cutoff: Annotated[float | None, typer.Option(help="Percent copper.")] = None,
    repeats: int | None = None,
    max_reference_age: Annotated[float | None, typer.Option(help="Seconds.")] = None,
    cuts: Annotated[str | None, typer.Option(metavar="A,B")] = None,
    match: Annotated[str | None, typer.Option(metavar="LO,HI")] = None,
    panel: Annotated[Path | None, typer.Option(help="The white panel's certificate.")] = None,
    qc_interval: Annotated[int | None, typer.Option(help="Samples between checks.")] = None,
    standard: Annotated[list[str] | None, typer.Option(metavar="NAME=PCT")] = None,
    scale: Annotated[
        Literal["reflectance", "absorbance"] | None,
        typer.Option(help="Say what the stored spectra are. No value changes."),
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    archive: Annotated[
        bool | None, typer.Option("--archive/--reopen", help="Archived, it takes no new data.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Show, create or change a campaign."""
    from app.domain.campaign import STANDING_IDS, NewCampaign, SettingsEdit
    from app.domain.values import checked
    from app.ingest import scales
    from app.workspace import campaigns
    from drivers.formats.certificate import read_certificate

    if simulated and not create:
        raise typer.BadParameter("only a new campaign can be made simulated; add --create")
    changes = given(
        cutoff_pct=cutoff,
        repeats=repeats,
        max_reference_age_s=max_reference_age,
        cuts_nm=pair(cuts),
        match_nm=pair(match),
        panel=read_certificate(panel.name, panel.read_bytes()) if panel else None,
        qc_interval=qc_interval,
        standards=assignments(standard) or None,
    )
    writes = bool(create or changes or given(scale=scale, rename=rename, archive=archive))
    if name is None and writes:
        raise typer.BadParameter("name the campaign")
    with the_site(create=create or (writes and name in STANDING_IDS)) as site:
        if name is None:
            return print_result(campaigns.every(site), summaries.of_campaigns, json=json)
        if create:
            new = checked(NewCampaign, {"name": name, "simulated": simulated} | changes)
            campaigns.create(site, new, CLI)
            name = new.name
        elif changes:
            seen = site.campaign(name).settings.standards
            if standard:
                changes |= {"standards": seen | changes["standards"], "seen": {"standards": seen}}
            changed = campaigns.configure(site, name, checked(SettingsEdit, changes), CLI)
            if changes.keys() & {"cuts_nm", "match_nm", "panel"}:
                _offer_reprocessing(site, changed)
        if scale:
            scales.declare(site, name, scales.ScaleDeclaration(scale=scale), CLI)
        if archive is not None:
            campaigns.archive(site, name, archive, CLI)
        if rename is not None:
            asked = checked(campaigns.NewName, {"name": rename})
            name = campaigns.rename(site, name, asked, CLI).name
        return print_result(site.campaign(name), summaries.of_campaign, json=json)


def _offer_reprocessing(site: "Site", campaign: "Campaign") -> None:
    from app.ingest.reprocessing import recipes_in_use

    with site.read() as connection:
        others = [use for use in recipes_in_use(connection, campaign) if not use.present]
    if others:
        print(
            f"{sum(use.measurements for use in others)} stored measurements were processed with "
            f'other settings. `orelight reprocess --campaign "{campaign.name}"` applies these.',
            file=sys.stderr,
        )


@commands.command(rich_help_panel=_PANEL)
@with_filters
def measurements(
    id: Annotated[str | None, typer.Argument(help="A sample's or a measurement's id.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 20,
    json: JsonOption = False,
    *,
    filters: "Filters",
) -> None:
    """List the newest measurements, or show one in full. Piped, it prints JSON."""
    from app.reporting import browsing

    with the_site(create=False) as site:
        if id:
            found = browsing.detail(site, browsing.identify(site, id, filters))
            return print_result(found, summaries.of_detail, json=json)
        with working("Listing"):
            page = browsing.page(site, filters, limit)
    return print_result(page, summaries.of_page, json=json)


@commands.command(rich_help_panel=_PANEL)
def correct(
    id: Which, reason: Reason, details: Details = None, campaign: CampaignOption = "default"
) -> None:
    """Change a measurement's sample id or details."""
    from app.domain.values import checked
    from app.ingest import correcting

    if not details:
        raise typer.BadParameter("say what to change, as in --set hole=DH-1")
    asked = checked(correcting.Correction, assignments(details) | {"reason": reason})
    _mend(correcting.correct, id, campaign, asked)


@commands.command(rich_help_panel=_PANEL)
def void(id: Which, reason: Reason, campaign: CampaignOption = "default") -> None:
    """Take a measurement out of lists, exports and calibration. It is never deleted."""
    from app.domain.values import checked
    from app.ingest import correcting

    _mend(correcting.void, id, campaign, checked(correcting.Reasoned, {"reason": reason}))


@commands.command(rich_help_panel=_PANEL)
def unvoid(id: Which, reason: Reason, campaign: CampaignOption = "default") -> None:
    """Bring a voided measurement back."""
    from app.domain.values import checked
    from app.ingest import correcting

    asked = checked(correcting.Reasoned, {"reason": reason})
    _mend(correcting.unvoid, id, campaign, asked, voided=True)


@commands.command(rich_help_panel=_PANEL)
def move(
    id: Which,
    reason: Reason,
    to_sample: Annotated[str | None, typer.Option(help="By default the id that it has.")] = None,
    to_campaign: Annotated[str | None, typer.Option(help="By default its own.")] = None,
    campaign: CampaignOption = "default",
) -> None:
    """Give one measurement to another sample or campaign. Assays stay where they are."""
    from app.domain.values import checked
    from app.ingest import correcting

    if to_sample is None and to_campaign is None:
        raise typer.BadParameter("give --to-sample, --to-campaign or both")
    wanted = given(reason=reason, sample_id=to_sample, campaign=to_campaign)
    _mend(correcting.move, id, campaign, checked(correcting.Move, wanted))


def _mend(
    how: Callable[..., "Measurement"], id_: str, campaign: str, asked: object, voided: bool = False
) -> None:
    from app.domain.filters import Filters
    from app.domain.values import checked
    from app.reporting import browsing

    filters = checked(Filters, {"campaign": campaign, "voided": voided})
    with the_site(create=False) as site:
        mended = how(site, browsing.identify(site, id_, filters), asked, CLI)
    print_result(mended, summaries.of_measurement)


@commands.command(rich_help_panel=_PANEL)
def demo() -> None:
    """Fill the demo campaign with simulated drill holes, quality checks and assays."""
    from app.workspace.demo import fill

    with the_site() as site, working("Filling the demo"):
        made = fill(site, CLI)["measurements"]
    print(f"The demo campaign has {made} more simulated measurements.")
