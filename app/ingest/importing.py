"""Storing and scoring files. A bad file is reported and the rest still load."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, FilesImported
from app.domain.sample import Sample
from app.domain.stamps import new_id
from app.domain.values import checked
from app.errors import ConflictError, InvalidError
from app.ingest import drift, tables
from app.ingest.averaging import RawScan, measurement_of, raw_scan, reference_ids
from app.ingest.grouping import Group, Grouping, SourceFile, grouped
from app.ingest.recording import NewMeasurement, record, refuse_real_scans
from app.runs import in_runs
from app.site import Site
from app.store import scans
from drivers.errors import FileFormatError
from drivers.formats.reading import read_file
from drivers.scan import Scan

_FILES_PER_COMMIT = 100
_SCANS_AT_HAND = 500
_BAD_FILE = (FileFormatError, InvalidError, ConflictError, OSError)


@dataclass(frozen=True)
class Failure:
    file: str
    error: str


@dataclass
class ImportReport:
    """Counts scans or rows, not measurements."""

    imported: int = 0
    duplicates: int = 0
    failed: list[Failure] = field(default_factory=list)


def import_files(
    site: Site,
    campaign_name: str,
    sources: Iterable[SourceFile],
    grouping: Grouping,
    actor: Actor,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ImportReport:
    campaign, report, import_id = site.campaign(campaign_name), ImportReport(), new_id()
    groups = grouped(sources, grouping)
    recent: deque[RawScan] = deque(maxlen=_SCANS_AT_HAND)
    # Of files that are already stored too, since a kill may have come before their correction.
    references: set[str] = set()

    def found() -> Iterator[NewMeasurement]:
        for done, group in enumerate(groups):
            progress(done, len(groups))
            if group.problem:
                report.failed += [Failure(source.name, group.problem) for source in group.files]
            else:
                yield from _measurements(site, campaign, group, report, recent, references)

    def account(change: Change, finished: bool) -> None:
        counts = (report.imported, report.duplicates, len(report.failed), finished)
        change.record(
            change.campaign(campaign.name), FilesImported(campaign.name, *counts), import_id
        )

    def correct_drift() -> None:
        drift.correct_around(site, references, {own.file_id: scan for own, scan in recent})
        references.clear()

    repeats = max((len(group.files) for group in groups if not group.problem), default=1)
    for run in in_runs(found(), _FILES_PER_COMMIT // repeats or 1):
        with changing(site, actor) as change:
            new = [replace(each, import_id=import_id) for each in run]
            stored = record(change, change.campaign(campaign.name), new)
            imported = sum(len(each.originals) for each in stored)
            report.imported += imported
            report.duplicates += sum(len(each.originals) for each in run) - imported
            account(change, finished=False)
        correct_drift()
    correct_drift()
    progress(len(groups), len(groups))
    with changing(site, actor) as change:
        account(change, finished=True)
        return change.answer(report)


def _measurements(
    site: Site,
    campaign: Campaign,
    group: Group,
    report: ImportReport,
    recent: deque[RawScan],
    references: set[str],
) -> Iterator[NewMeasurement]:
    repeats: list[RawScan] = []
    for source in group.files:
        try:
            content = source.read()
            found = read_file(source.name, content)
            if isinstance(found, Scan):
                refuse_real_scans(campaign)
                repeats.append(raw_scan(source.name, content, found))
                continue
            for row in tables.measurements_in(source.name, content, found):
                if isinstance(row, NewMeasurement):
                    yield row
                else:
                    report.failed.append(Failure(source.name, str(row)))
        except _BAD_FILE as error:
            report.failed.append(Failure(source.name, str(error)))
    references |= reference_ids(repeats)
    if len(repeats) > 1:
        # One repeat that is already stored, or about to be, must not take the others with it.
        unique = {each.original.digest: each for each in repeats}
        with site.read() as connection:
            known = scans.known(connection, campaign.id, unique)
        known.update(each.original.digest for each in recent)
        fresh = [each for digest, each in unique.items() if digest not in known]
        report.duplicates += len(repeats) - len(fresh)
        repeats = fresh
    if repeats:
        try:
            sample = checked(Sample, {"sample_id": group.sample_id})
            new = measurement_of(campaign, sample, "file", repeats)
            recent.extend(repeats)
            yield new
        except _BAD_FILE as error:
            report.failed += [Failure(each.original.name, str(error)) for each in repeats]
