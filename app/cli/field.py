"""Commands for the day's work: campaigns, scans and their mistakes."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import CampaignOption, given, pair, print_json, progress_bar, the_site
from app.domain.events import CLI
from app.errors import UnavailableError

if TYPE_CHECKING:
    from app.domain.campaign import Campaign
    from app.site import Site

commands = typer.Typer()
_PANEL = "Campaigns and scans"
Reason = Annotated[str, typer.Option(help="Kept in the measurement's history.")]
Details = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="FIELD=VALUE",
        help="sample_id, purpose, qc_of, hole, from_m, to_m, latitude, longitude or notes.",
    ),
]


def _assignments(texts: list[str] | None) -> dict[str, str | None]:
    parts = [text.partition("=") for text in texts or ()]
    for name, equals, _ in parts:
        if not equals:
            raise typer.BadParameter(f"{name!r} has no value; write {name}=VALUE")
    return {name: value or None for name, _, value in parts}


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
) -> None:
    """Show, create or change a campaign."""
    from app.domain.campaign import NewCampaign, SettingsEdit
    from app.domain.values import checked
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
        standards=_assignments(standard) or None,
    )
    if name is None and (create or changes):
        raise typer.BadParameter("name the campaign")
    with the_site(create=create or bool(changes)) as site:
        if name is None:
            print_json(campaigns.every(site))
        elif create:
            new = checked(NewCampaign, {"name": name, "simulated": simulated} | changes)
            print_json(campaigns.create(site, new, CLI))
        elif changes:
            seen = site.campaign(name).settings.standards
            if standard:
                changes |= {"standards": seen | changes["standards"], "seen": {"standards": seen}}
            changed = campaigns.configure(site, name, checked(SettingsEdit, changes), CLI)
            print_json(changed)
            if changes.keys() & {"cuts_nm", "match_nm", "panel"}:
                _offer_reprocessing(site, changed)
        else:
            print_json(site.campaign(name))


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
def scan(
    sample_id: str,
    campaign: CampaignOption = "default",
    repeats: int | None = None,
    details: Details = None,
) -> None:
    """Take a reference and measure one sample, while no server has the instrument."""
    from app.acquisition.choosing import station_for
    from app.acquisition.station import ScanRequest
    from app.domain.values import checked

    fields = {"sample_id": sample_id, "campaign": campaign, "repeats": repeats}
    order = checked(ScanRequest, _assignments(details) | fields)
    with the_site() as site, station_for(site).attended() as station:

        def ask(request: str) -> None:
            if not station.state().simulated:
                print(f"{request}, then press Enter.", file=sys.stderr)
                input()

        if station.state().needs_reference:
            ask("Put the white panel under the probe")
            station.take_reference()
            ask("Put the sample under the probe")
        run = station.start(order, CLI)
        with progress_bar("Scanning") as show:
            while run.state in ("scanning", "saving"):
                time.sleep(0.05)
                run = station.acquisition(run.id)
                show(run.done, run.total)
    if run.measurement is None:
        raise UnavailableError(run.message)
    print_json(run.measurement)


@commands.command(rich_help_panel=_PANEL)
def measurements(
    id: Annotated[str | None, typer.Argument(help="One measurement, in full.")] = None,
    campaign: CampaignOption = "default",
    search: Annotated[str | None, typer.Option(help="Part of an id, a hole or the notes.")] = None,
    status: str | None = None,
    decision: str | None = None,
    voided: Annotated[bool, typer.Option("--voided")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 20,
) -> None:
    """Print the newest measurements as JSON."""
    from app.domain.filters import Filters
    from app.domain.values import checked
    from app.reporting import browsing

    wanted = given(campaign=campaign, search=search, status=status, decision=decision)
    filters = checked(Filters, wanted | {"voided": voided})
    with the_site(create=False) as site:
        print_json(browsing.detail(site, id) if id else browsing.page(site, filters, limit))


@commands.command(rich_help_panel=_PANEL)
def correct(id: str, reason: Reason, details: Details = None) -> None:
    """Change a measurement's sample id or details."""
    from app.domain.values import checked
    from app.ingest import correcting

    correction = checked(correcting.Correction, _assignments(details) | {"reason": reason})
    with the_site() as site:
        print_json(correcting.correct(site, id, correction, CLI))


@commands.command(rich_help_panel=_PANEL)
def void(id: str, reason: Reason) -> None:
    """Take a measurement out of lists, exports and calibration. It is never deleted."""
    from app.domain.values import checked
    from app.ingest import correcting

    with the_site() as site:
        print_json(correcting.void(site, id, checked(correcting.Reasoned, {"reason": reason}), CLI))


@commands.command(rich_help_panel=_PANEL)
def unvoid(id: str, reason: Reason) -> None:
    """Bring a voided measurement back."""
    from app.domain.values import checked
    from app.ingest import correcting

    with the_site() as site:
        print_json(
            correcting.unvoid(site, id, checked(correcting.Reasoned, {"reason": reason}), CLI)
        )


@commands.command(rich_help_panel=_PANEL)
def move(
    id: str,
    reason: Reason,
    to_sample: Annotated[str | None, typer.Option(help="By default the id that it has.")] = None,
    to_campaign: Annotated[str | None, typer.Option(help="By default its own.")] = None,
) -> None:
    """Give one measurement to another sample or campaign. Assays stay where they are."""
    from app.domain.values import checked
    from app.ingest import correcting

    asked = checked(
        correcting.Move, given(reason=reason, sample_id=to_sample, campaign=to_campaign)
    )
    with the_site() as site:
        print_json(correcting.move(site, id, asked, CLI))


@commands.command(rich_help_panel=_PANEL)
def demo() -> None:
    """Fill the demo campaign with simulated drill holes, quality checks and assays."""
    from app.workspace.demo import fill

    with the_site() as site:
        made = fill(site, CLI)["measurements"]
        print(f"The demo campaign has {made} more simulated measurements.")
