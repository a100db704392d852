"""Listing imports, undoing them and grouping their repeats anew. Nothing is deleted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from app.calibration import grading
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.errors import ConflictError
from app.ingest import import_details, regrouping, relabelling, scales
from app.ingest.grouping import Grouping, SourceFile
from app.ingest.import_options import ImportOptions
from app.ingest.import_report import ImportReport
from app.ingest.import_storing import REPLACED
from app.ingest.importing import import_files
from app.ingest.tables import PARTNER_FIELD
from app.runs import in_runs
from app.site import Site
from app.store import imports, measurements, results, samples, scans, signals
from app.store.database import Connection

_UNDONE = "Its import was undone."


@dataclass(frozen=True)
class PastImport:
    id: str
    at: str
    author: str
    name: str
    imported: int
    duplicates: int
    failed: int
    finished: bool
    measurements: int
    in_use: int
    """Those of its measurements that are not voided."""
    undone: bool
    options: dict[str, Any]


@dataclass(frozen=True)
class ImportUndone(Event):
    voided: int
    restored: int
    """Measurements that it had replaced."""
    details_taken_back: int


def newest(site: Site, campaign_name: str, limit: int) -> list[PastImport]:
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        found = imports.newest(connection, campaign.id, limit)
        ids = [each.id for each in found]
        in_use, undone = imports.in_use(connection, ids), imports.undone(connection, ids)
    return [
        PastImport(id_, at, author, in_use=in_use.get(id_, 0), undone=id_ in undone, **detail)
        for id_, _, at, author, detail in found
    ]


def undo(site: Site, import_id: str, actor: Actor) -> ImportUndone:
    """Void what an import stored, and put back what it replaced or filled in."""
    with changing(site, actor) as change:
        connection = change.connection
        campaign = change.campaign(imports.get(connection, import_id).campaign)
        if imports.undone(connection, [import_id]):
            raise ConflictError("This import is already undone.", "already_undone")
        reasons = imports.void_reasons(connection, campaign.id, import_id)
        _refuse_if_replaced(connection, reasons.values())
        live = [id_ for id_, reason in reasons.items() if reason is None]
        taken_back = import_details.take_back(change, campaign, import_id)
        measurements.change(connection, live, void_reason=_UNDONE)
        replaced = imports.voided_for(connection, campaign.id, REPLACED + import_id)
        undone = imports.undone(connection, set(replaced.values()))
        wanted = sorted(id_ for id_, own in replaced.items() if own not in undone)
        restored = sum(_restore(change, campaign, ids) for ids in in_runs(wanted, 1000))
        event = ImportUndone(import_id, len(live), restored, taken_back)
        change.record(campaign, event)
        return change.answer(event)


def _refuse_if_replaced(connection: Connection, void_reasons: Iterable[str | None]) -> None:
    """The import would read as undone while its scans stayed in use."""
    later = {why.removeprefix(REPLACED) for why in void_reasons if why and why.startswith(REPLACED)}
    if standing := later - imports.undone(connection, later):
        last = imports.get(connection, max(standing))
        raise ConflictError(
            f"The later import {last.detail['name']!r} ({last.id}) regrouped these scans or added "
            "repeats to them. Undo that one first.",
            "replaced_since",
        )


def regroup(
    site: Site, import_id: str, grouping: Grouping, actor: Actor, *, dry_run: bool = False
) -> ImportReport:
    """Import its stored files again in place of its measurements, as a new import."""
    with site.read() as connection:
        stored = imports.get(connection, import_id)
        campaign = site.campaign(stored.campaign)
        reasons = imports.void_reasons(connection, campaign.id, import_id)
        # Those that were replaced too, so that a regrouping which was cut short can be finished.
        voided = [i for i, why in reasons.items() if why and why.startswith((_UNDONE, REPLACED))]
        live = [id_ for id_, why in reasons.items() if not why]
        name = f"{stored.detail['name'].removesuffix(', regrouped')}, regrouped"
        planned = regrouping.plan(connection, campaign, name, voided, live)
        sources = _files_of(site, connection, sorted(reasons))
    if not planned.digests:
        why = " Those whose ids were corrected stay as they are." * bool(planned.renamed)
        raise ConflictError(
            f"This import has no measurements to regroup.{why}", "nothing_to_regroup"
        )
    kept = {n: v for n, v in stored.detail["options"].items() if n not in Grouping.model_fields}
    run = partial(
        import_files,
        *(site, stored.campaign, sources, grouping, actor),
        options=ImportOptions(**kept),
        regrouping=planned,
    )
    preview = run(dry_run=True)
    if dry_run:
        return preview
    if lost := len(planned.digests) - preview.imported - preview.duplicates:
        cause = preview.failed[-1].error if preview.failed else ""
        raise ConflictError(
            f"Nothing was changed, since {lost:,} scans would be in no sample. {cause}",
            "cannot_regroup",
        )
    if not preview.imported:
        raise ConflictError(
            "A later import holds all these scans now. Regroup that one.", "nothing_to_regroup"
        )
    return run()


def _files_of(site: Site, connection: Connection, ids: list[str]) -> list[SourceFile]:
    """The files that these measurements came from."""

    def content(file_id: str) -> bytes:
        with site.read() as own:
            return scans.contents(own, [file_id])[file_id]

    def partner(fields: dict[str, str], name: str) -> bytes | None:
        file_id = fields.get(PARTNER_FIELD + name)
        return content(file_id) if file_id else None

    sources = {}
    for scan in (scan for run in in_runs(ids, 2000) for scan in scans.of(connection, run)):
        sources[scan.name, scan.file_id] = SourceFile(
            scan.name, partial(content, scan.file_id), partial(partner, scan.fields)
        )
    return list(sources.values())


def _restore(change: Change, campaign: Campaign, ids: list[str]) -> int:
    """Unless a later import has their scans. They get the active models' results."""
    connection, digests = change.connection, defaultdict(set)
    for scan in scans.of(connection, ids):
        digests[scan.measurement_id].add(scan.digest)
    known = scans.known(connection, campaign.id, set().union(*digests.values()))
    ids = [id_ for id_ in ids if known.isdisjoint(digests[id_])]
    scales.hold_stored(change, campaign, ids, campaign.scale)
    measurements.change(connection, ids, void_reason=None)
    rows, stored = measurements.get(connection, ids), signals.get(connection, ids)
    for key in {row.sample_key for row in rows.values()}:
        relabelling.reunite(change, campaign, samples.get(connection, key))
    graded = grading.grade(change.site, campaign, [(rows[id_].kind, stored[id_]) for id_ in ids])
    results.hide(connection, ids)
    grading.show(connection, [(id_, rows[id_].revision) for id_ in ids], graded)
    return len(ids)
