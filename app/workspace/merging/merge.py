"""Adding another database's backup to this one, whole or not at all."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from app import progress
from app.change import Change
from app.checks import holding
from app.domain.conflict import Conflict
from app.domain.events import Actor, Event
from app.domain.values import Value
from app.geology import library
from app.site import Site
from app.store import campaigns, conflicts, copying, holds
from app.store.database import Connection
from app.store.merging import adding, mending
from app.store.merging.ledger import Ledger
from app.workspace import backups
from app.workspace.merging.wording import describe
from models.minerals.identify import version

CONFLICTS_SHOWN = 50
_COUNTED = (
    "campaigns",
    "holes",
    "samples",
    "measurements",
    "scans",
    "assays",
    "dispatches",
    "models",
    "events",
)


class MergeOptions(Value):
    setup_only: bool = Field(False, description="Only models, settings, holes and the register")
    dry_run: bool = Field(False, description="Say what it would do, and change nothing")


@dataclass(frozen=True)
class MergeReport:
    stored: bool
    brought_news: bool
    """False if this database already had all that the backup has."""
    added: dict[str, int]
    changed: dict[str, int]
    joined: dict[str, int]
    """Things that both sides had stored on their own, and that are now one."""
    new_conflicts: int
    open_conflicts: int
    conflicts: list[Conflict]
    """The first of those that are open."""
    to_rescore: dict[str, int]
    """By campaign, the measurements whose result on show is not the active model's."""


@dataclass(frozen=True)
class BackupMerged(Event):
    setup_only: bool
    added: dict[str, int]
    conflicts: int


class _RehearsedError(Exception):
    """Rolls a dry run back."""


def merge(
    site: Site,
    file: Path,
    options: MergeOptions,
    actor: Actor,
    name: str | None = None,
) -> MergeReport:
    """A dry run does all the same work, so what it says is what a merge would do."""
    with (
        backups.opened(file, site.settings.folder()) as backup,
        backup.rebuild() as theirs,
        suppress(_RehearsedError),
        site.database.rebuild() as ours,
    ):
        before = copying.count_rows(ours, _COUNTED)
        ledger = adding.add_all(ours, theirs, options.setup_only)
        ledger.added["minerals"] -= mending.leave_one_naming(
            ours, lambda: version(library.present(ours))
        )
        _review_holds(site.within(ours), ours, theirs)
        report = _report(ours, ledger, before, stored=not options.dry_run)
        if options.dry_run:
            raise _RehearsedError
        if report.brought_news:
            event = BackupMerged(
                name or file.name, options.setup_only, report.added, report.new_conflicts
            )
            Change(site, ours, actor).record(None, event)
        progress.committing()
    return report


def _review_holds(site: Site, ours: Connection, theirs: Connection) -> None:
    """A hold on an earlier model lasts while its results are on show, so it comes with them."""
    given = {each.id: each.holds for each in campaigns.every(theirs)}
    for campaign in campaigns.every(ours):
        both = {each.id: each for each in (*given.get(campaign.id, ()), *campaign.holds)}
        holds.put(ours, campaign.id, tuple(both[id_] for id_ in sorted(both)))
        holding.review(site, ours, campaign.name)


def _report(
    connection: Connection, ledger: Ledger, before: dict[str, int], stored: bool
) -> MergeReport:
    after = copying.count_rows(connection, _COUNTED)
    after["events"] -= ledger.merges  # The record of earlier merges is no news.
    outdated = {c.name: mending.count_outdated(connection, c) for c in campaigns.every(connection)}
    first = conflicts.listed(connection, False, CONFLICTS_SHOWN, 0)
    return MergeReport(
        stored=stored,
        brought_news=ledger.brought_news,
        added=_some({name: after[name] - before[name] for name in _COUNTED}),
        changed=_some({name: len(keys) for name, keys in ledger.changed.items()}),
        joined=_some(ledger.joined),
        new_conflicts=ledger.added["conflicts"],
        open_conflicts=conflicts.count_open(connection),
        conflicts=[describe(connection, each) for each in first],
        to_rescore=_some(outdated),
    )


def _some(counts: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in counts.items() if count > 0}
