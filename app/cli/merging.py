"""Commands for dated backups, merges and their conflicts."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import InputFile, JsonOption, print_json, the_site
from app.cli.working import working
from app.domain.events import CLI

if TYPE_CHECKING:
    from app.domain.conflict import Conflict
    from app.workspace.merging.merge import MergeReport

commands = typer.Typer()
_PANEL = "Backups and merging"


@commands.command(rich_help_panel=_PANEL)
def merge(
    backup: InputFile,
    setup_only: Annotated[
        bool, typer.Option("--setup-only", help="Only models, settings, holes and the register.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what it would do, and change nothing.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Add another database's backup to this one. Merging it twice changes nothing."""
    from app.workspace.merging.merge import MergeOptions, merge

    options = MergeOptions(setup_only=setup_only, dry_run=dry_run)
    with the_site(create=not dry_run) as site, working("Merging"):
        report = merge(site, backup, options, CLI)
    print_json(report) if json else print(*_told(report), sep="\n")


@commands.command(rich_help_panel=_PANEL)
def conflicts(
    settled: Annotated[bool, typer.Option("--settled", help="Those already settled.")] = False,
    limit: Annotated[int, typer.Option(min=1)] = 200,
    json: JsonOption = False,
) -> None:
    """List what merges decided by rule, for a person to settle."""
    from app.workspace.merging import settling

    with the_site(create=False) as site:
        found = settling.listed(site, settled=settled, limit=limit)
    if json:
        return print_json(found)
    return print(*map(_conflict, found.items), f"Open conflicts: {found.open:,}", sep="\n")


@commands.command(rich_help_panel=_PANEL)
def settle(
    conflict: Annotated[str, typer.Argument(help="Its id, from `orelight conflicts`.")],
    choice: Literal["kept", "other"],
    sample_id: Annotated[
        str | None, typer.Option(help="With `other`, a new id for a sample that shares one.")
    ] = None,
) -> None:
    """Settle a conflict: leave what the merge kept, or take the other."""
    from app.domain.values import checked
    from app.workspace.merging import settling

    asked = checked(settling.Settlement, {"choice": choice, "sample_id": sample_id})
    with the_site(create=False) as site:
        print(f"Settled: {settling.settle(site, conflict, asked, CLI).subject}")


@commands.command(rich_help_panel=_PANEL)
def backups(
    folder: Annotated[
        Path | None, typer.Option(help="Keep dated backups here, and make the first now.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Make one now.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Make no more.")] = False,
) -> None:
    """Show or choose where the service keeps dated backups by itself."""
    from app.workspace import dated_backups

    if off and (folder or now):
        raise typer.BadParameter("--off goes with no other option")
    with the_site(create=bool(folder)) as site:
        if folder or off:
            dated_backups.choose(site, folder and folder.expanduser().absolute(), CLI)
        if folder or now:
            with working("Backing up"):
                file = dated_backups.make(site)
            print(f"Backed up to {file}")
        print(f"Backups: {dated_backups.examine(site)}.")


def _told(report: "MergeReport") -> Iterable[str]:
    if not report.stored:
        yield "A dry run: nothing was changed. A merge would end like this."
    if not report.brought_news:
        yield "The backup has nothing new."
    for verb in ("added", "changed", "joined"):
        if counts := getattr(report, verb):
            told = (f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
            yield f"{verb.capitalize()}: {', '.join(told)}"
    yield from map(_conflict, report.conflicts)
    if report.open_conflicts:
        yield (
            f"Open conflicts: {report.open_conflicts:,}, of them new: {report.new_conflicts:,}. "
            "`orelight conflicts` lists them, and `orelight settle` settles one."
        )
    for name, count in report.to_rescore.items():
        yield (
            f"Not yet graded by the active model in {name}: {count:,}. "
            f'Run `orelight rescore --campaign "{name}"`.'
        )


def _conflict(each: "Conflict") -> str:
    where = f" in {each.campaign}" if each.campaign else ""
    lines = [
        f"{each.subject}{where}. {each.message}",
        f"kept   {each.kept}",
        f"other  {each.other}",
    ]
    if each.settled_by:
        lines.append(f"{each.settled_by} chose: {each.choice}")
    return "\n  ".join([*lines, f"id     {each.id}"])
