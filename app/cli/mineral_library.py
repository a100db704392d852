"""The site's own reference spectra, and naming stored scans again."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import CampaignOption, JsonOption, given, print_json, the_site
from app.cli.working import wait_for_job
from app.domain.events import CLI

commands = typer.Typer()
_PANEL = "Geology"


@commands.command("mineral-library", rich_help_panel=_PANEL)
def mineral_library(
    add: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file of spectra to add.")
    ] = None,
    add_measurement: Annotated[
        str | None, typer.Option(help="The id of a stored measurement to add.")
    ] = None,
    group: Annotated[str | None, typer.Option(help="Its group, such as white_mica.")] = None,
    name: Annotated[str | None, typer.Option(help="Its mineral; by default its id.")] = None,
    scale: Annotated[str | None, typer.Option(help="If the file doesn't show it.")] = None,
    sheet: Annotated[str | None, typer.Option(help="One sheet of a workbook.")] = None,
    remove: Annotated[str | None, typer.Option(help="The id of a reference.")] = None,
    json: JsonOption = False,
) -> None:
    """List, add or remove the site's own reference spectra."""
    from app.domain.values import checked
    from app.geology import library

    naming, reading = given(group=group, name=name), given(scale=scale, sheet=sheet)
    changes = [each for each in (add, add_measurement, remove) if each]
    if len(changes) > 1 or (naming and not (add or add_measurement)) or (reading and not add):
        raise typer.BadParameter("give one of --add, --add-measurement and --remove, or no option")
    with the_site(create=bool(add)) as site:
        if add:
            asked = checked(library.FromFile, naming | reading)
            library.add_file(site, add.name, add.read_bytes(), asked, CLI)
        if add_measurement:
            told = checked(library.FromMeasurement, naming | {"measurement": add_measurement})
            library.add_measurement(site, told, CLI)
        if remove:
            library.remove(site, remove, CLI)
        references = library.every(site)
    if json:
        return print_json(references)
    for each in references:
        print(f"{each.id}  {each.group:<11} {each.name}")
    advice = " `orelight name-minerals` applies them to stored scans." * bool(changes)
    return print(f"References of this site: {len(references)}.{advice}")


@commands.command("name-minerals", rich_help_panel=_PANEL)
def name_minerals(campaign: CampaignOption = "default") -> None:
    """Name the minerals of the stored spectra again, with the present library."""
    from app.domain.values import checked
    from app.geology import renaming

    with the_site(create=False) as site:
        asked = checked(renaming.Rename, {"campaign": campaign})
        job = wait_for_job(site, renaming.start(site, asked, CLI), "Naming the minerals")
        answers = renaming.overview(site, campaign).answers
    for answer, count in answers.items():
        print(f"{answer}: {count}")
    print(f"Worked through {job.total} spectra.")
