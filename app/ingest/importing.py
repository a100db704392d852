"""Storing and scoring files, or showing what that would make."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import PureWindowsPath

from app import progress
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.domain.stamps import new_id
from app.errors import ConflictError
from app.ingest.candidates import Candidate
from app.ingest.grouping import Grouping, SourceFile, grouped
from app.ingest.import_options import ImportOptions
from app.ingest.import_reading import candidates_of
from app.ingest.import_report import ImportReport, Remark
from app.ingest.import_storing import FilesImported, RunningImport
from app.ingest.known_scans import KnownScans
from app.ingest.regrouping import Regrouping
from app.site import Site
from app.store import imports

_KEPT = "What was imported so far stays. Import the same files to go on, or undo the import."
_BYTES_PER_COMMIT = 8 * 2**20


def import_files(
    site: Site,
    campaign_name: str,
    sources: Iterable[SourceFile],
    grouping: Grouping,
    actor: Actor,
    *,
    options: ImportOptions = ImportOptions(),  # noqa: B008
    dry_run: bool = False,
    continuing: str | None = None,
    more_to_come: bool = False,
    regrouping: Regrouping | None = None,
) -> ImportReport:
    """`continuing` is the id of an import that these files are a further part of."""
    campaign, files = site.campaign(campaign_name), list(sources)
    campaign.require_open()
    report = ImportReport(import_id=None if dry_run else continuing or new_id(), dry_run=dry_run)
    report.passed_over += [
        Remark(each.name, each.passed_over) for each in files if each.passed_over
    ]
    report.notes += regrouping.notes() if regrouping else []
    given = grouping.model_dump(exclude_defaults=True) | options.model_dump(exclude_defaults=True)
    name = regrouping.name if regrouping else _name_of(files)
    start = FilesImported(report.import_id or "", 0, name=name, options=given)
    if continuing:
        start = _so_far(site, campaign, continuing)
    by_name = bool(grouping.group_by and not grouping.repeats)
    known = KnownScans(campaign, report, by_name, regrouping.measurements if regrouping else ())
    work, groups = RunningImport(site, actor, known, start), grouped(files, grouping)

    def found() -> Iterator[Candidate]:
        for done, group in enumerate(groups):
            for each in candidates_of(site, campaign, group, grouping, options, report):
                # One table may hold all the work, so the words count too.
                doing = f"{'Read' if dry_run else 'Imported'} {report.measurements:,} measurements"
                progress.tell(doing, done, len(groups) if len(groups) > 1 else 0)
                each.condition = options.condition
                yield from regrouping.carry_over(each, report) if regrouping else [each]

    for run in _in_commits(found()):
        work.take(run)
        if not dry_run:
            progress.may_stop(_KEPT)
    return report if dry_run else work.finish(more_to_come)


def _so_far(site: Site, campaign: Campaign, import_id: str) -> FilesImported:
    with site.read() as connection:
        stored = imports.get(connection, import_id)
        if stored.campaign != campaign.name or imports.undone(connection, [import_id]):
            raise ConflictError(
                "That import was undone, or is another campaign's. Start a new one.",
                "import_closed",
            )
    return FilesImported(import_id, **stored.detail)


def _name_of(files: list[SourceFile]) -> str:
    """The folder that holds them all, or else the first."""
    paths = [PureWindowsPath(each.name) for each in files]
    levels = zip(*(path.parts for path in paths), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    return shared[-1] if shared else f"{paths[0].name} and others" if paths else "No files"


def _in_commits(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    """Runs that are small enough to keep other writers waiting only a moment."""
    run, size = [], 0
    for each in candidates:
        run.append(each)
        for original, scan in (repeat.raw for repeat in each.repeats):
            size += 4096 + (scan.reflectance.nbytes if each.rows else len(original.content))
        if size >= _BYTES_PER_COMMIT:
            yield run
            run, size = [], 0
    if run:
        yield run
