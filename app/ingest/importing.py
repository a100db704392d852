"""Storing and scoring files. A bad file is reported and the rest still load."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.domain.sample import Sample
from app.domain.values import checked
from app.errors import ConflictError, InvalidError
from app.ingest import drift, tables
from app.ingest.grouping import Group, Grouping, Offer, grouped
from app.ingest.recording import Draft, Reading, draft_of, reading_of, score_drafts, store
from app.runs import in_runs
from app.site import Site
from app.store import events, scans
from app.store.claims import serialise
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
    offers: Iterable[Offer],
    grouping: Grouping,
    actor: Actor,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ImportReport:
    campaign, report = site.campaign(campaign_name), ImportReport()
    groups = grouped(offers, grouping)
    recent: deque[Reading] = deque(maxlen=_SCANS_AT_HAND)

    def drafts() -> Iterator[Draft]:
        for done, group in enumerate(groups):
            progress(done, len(groups))
            if group.problem:
                report.failed += [Failure(offer.name, group.problem) for offer in group.files]
            else:
                yield from _drafts(site, campaign, group, report, recent)

    repeats = max((len(group.files) for group in groups if not group.problem), default=1)
    for run in in_runs(drafts(), _FILES_PER_COMMIT // repeats or 1):
        stored, reference_ids = store_new(site, campaign, run)
        imported = sum(len(draft.originals) for draft in stored)
        report.imported += imported
        report.duplicates += sum(len(draft.originals) for draft in run) - imported
        drift.correct_around(site, reference_ids, {own.file_id: scan for own, scan in recent})
    with site.write() as connection:
        counts = vars(report) | {"failed": len(report.failed)}
        events.add(connection, campaign.id, actor, "files_imported", campaign.name, **counts)
    progress(len(groups), len(groups))
    return report


def store_new(
    site: Site, campaign: Campaign, drafts: Sequence[Draft]
) -> tuple[list[Draft], set[str]]:
    """Store the drafts whose scans are new to the campaign. Returns those and their references."""
    present = site.campaign(campaign.name)  # A model may be activated during a long import.
    scored, new = score_drafts(site, [replace(draft, campaign=present) for draft in drafts]), []
    with site.write() as connection:
        serialise(connection, f"importing {campaign.id}")
        digests = [[original.digest for original in draft.originals] for draft in drafts]
        known = scans.known(connection, campaign.id, [each for own in digests for each in own])
        for entry, own in zip(scored, digests, strict=True):
            if known.isdisjoint(own):
                new.append(entry)
                known.update(own)
        return [entry.draft for entry in new], store(connection, new)


def refuse_real_files(campaign: Campaign) -> None:
    if campaign.simulated:
        raise ConflictError(
            f"Campaign {campaign.name!r} is simulated, so it takes nothing from a real "
            "instrument. Choose a real campaign, such as 'default'."
        )


def _drafts(
    site: Site, campaign: Campaign, group: Group, report: ImportReport, recent: deque[Reading]
) -> Iterator[Draft]:
    readings: list[Reading] = []
    for offer in group.files:
        try:
            content = offer.read()
            found = read_file(offer.name, content)
            if isinstance(found, Scan):
                refuse_real_files(campaign)
                readings.append(reading_of(offer.name, content, found))
                continue
            for row in tables.drafts_of(campaign, offer.name, content, found):
                if isinstance(row, Draft):
                    yield row
                else:
                    report.failed.append(Failure(offer.name, str(row)))
        except _BAD_FILE as error:
            report.failed.append(Failure(offer.name, str(error)))
    if len(readings) > 1:
        # One repeat that is already stored, or about to be, must not take the others with it.
        unique = {reading.original.digest: reading for reading in readings}
        with site.read() as connection:
            known = scans.known(connection, campaign.id, unique)
        known.update(reading.original.digest for reading in recent)
        fresh = [reading for digest, reading in unique.items() if digest not in known]
        report.duplicates += len(readings) - len(fresh)
        readings = fresh
    if readings:
        try:
            sample = checked(Sample, {"sample_id": group.sample_id})
            draft = draft_of(campaign, sample, "file", readings)
            recent.extend(readings)
            yield draft
        except _BAD_FILE as error:
            report.failed += [Failure(reading.original.name, str(error)) for reading in readings]
