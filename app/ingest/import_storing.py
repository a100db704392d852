"""Storing an import a run at a time, each with its account in the audit trail."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from app.calibration import grading
from app.calibration.grading import Outcomes
from app.change import Change, changing
from app.domain import events
from app.domain.campaign import Campaign, Scale
from app.domain.events import Actor
from app.domain.result import SPOILT
from app.domain.sample import joined
from app.domain.target import MAIN_TARGET
from app.errors import ConflictError
from app.ingest import drift, import_details, scales
from app.ingest.averaging import Following, RawScan, reference_ids
from app.ingest.candidates import Candidate
from app.ingest.import_reading import BAD_FILE
from app.ingest.import_report import ImportReport, Made, Remark
from app.ingest.known_scans import KnownScans
from app.ingest.recording import NewMeasurement, store
from app.site import Site
from app.store import imports, measurements, samples, scans
from app.store.database import Connection

REPLACED = "Replaced by import "
"""With an import's id, the reason for voiding what it regrouped or added repeats to."""
_RESUMED = "This goes on with an import that was cut short, and the two count as one."
_SCANS_AT_HAND = 500

Ready = list[tuple[Candidate, NewMeasurement]]


@dataclass(frozen=True)
class FilesImported(events.FilesImported):
    """Its id and its subject are the import's id."""

    name: str = ""
    measurements: int = 0
    options: dict[str, Any] = field(default_factory=dict)


class RunningImport:
    def __init__(self, site: Site, actor: Actor, known: KnownScans, start: FilesImported) -> None:
        self._site, self._actor, self._known, self._start = site, actor, known, start
        self._campaign, self._report = known.campaign, known.report
        self._counted = Counter[str]()
        self._recent: deque[RawScan] = deque(maxlen=_SCANS_AT_HAND)
        self._names: set[str] = set()
        self._scale: Scale | None = None
        self._off_scale: set[tuple[str, Scale]] = set()

    @property
    def _id(self) -> str:
        return self._start.subject

    def take(self, run: list[Candidate]) -> None:
        with self._site.read() as connection:
            fresh = self._on_one_scale(connection, self._known.sift(connection, run))
            run = [each for each in run if (each.file, each.scale) not in self._off_scale]
            self._question_rescans(connection, [each for each in fresh if each.condition])
            if self._report.dry_run:
                planned = import_details.plan(connection, self._campaign, run)
                import_details.tell(planned, run, self._report)
                self._tell(connection, self._campaign, self._measured(fresh, {}))
                return
            if not self._has_stored():
                self._resume(connection)
        ready = self._measured(fresh, drift.following(self._site, _scans_of(fresh)))
        with changing(self._site, self._actor) as change:
            self._store(change, run, ready)
            if self._has_stored():
                self._account(change, finished=False)
        # Of files that were already stored too, since a kill may have come before their correction.
        raw = _scans_of(run + [each for each in fresh if each.replaces])
        self._recent.extend(raw)
        at_hand = {own.file_id: scan for own, scan in self._recent}
        drift.correct_around(self._site, reference_ids(raw), at_hand)

    def finish(self, more_to_come: bool) -> ImportReport:
        with changing(self._site, self._actor) as change:
            self._account(change, finished=not more_to_come)
            # It may have replaced a check, or found that a stored scan is one.
            change.review_holds(self._campaign)
            return change.answer(self._report)

    def _has_stored(self) -> bool:
        return bool(self._start.measurements or self._report.measurements or self._report.filled_in)

    def _resume(self, connection: Connection) -> None:
        """Files of an import that was cut short go on with it, so that one undo takes all back."""
        met = imports.that_stored(connection, self._known.met)
        undone = imports.undone(connection, [each.id for each in met])
        for each in met:
            earlier = FilesImported(each.id, **each.detail)
            if (
                not (earlier.finished or each.id in undone)
                and earlier.options == self._start.options
            ):
                self._start, self._report.import_id = earlier, each.id
                self._report.notes.append(Remark(earlier.name, _RESUMED))
                return

    def _on_one_scale(self, connection: Connection, run: list[Candidate]) -> list[Candidate]:
        offered = [each.scale for each in run if each.scale]
        if offered and not self._scale:
            self._scale = scales.in_force(connection, self._campaign, offered) or offered[0]
        for each in run:
            if each.scale and self._scale and each.scale != self._scale:
                if (each.file, each.scale) not in self._off_scale:
                    cause = scales.refusal(self._campaign, self._scale, each.scale)
                    self._report.fail(each.file, cause)
                self._off_scale.add((each.file, each.scale))
        return [each for each in run if each.scale in (None, self._scale)]

    def _question_rescans(self, connection: Connection, rescans: list[Candidate]) -> None:
        names = {each.sample.sample_id: each.file for each in rescans}
        known = samples.named(connection, self._campaign.id, names) if names else {}
        self._report.notes += [
            Remark(file, f"{name} is marked as a rescan, but no sample has this id yet.")
            for name, file in names.items()
            if name not in known
        ]

    def _measured(self, fresh: list[Candidate], following: Following) -> Ready:
        ready = []
        for each in fresh:
            try:
                new = each.measured(self._campaign, following)
                ready.append((each, replace(new, import_id=self._id)))
            except BAD_FILE as error:
                for repeat in each.repeats:
                    self._report.fail(repeat.raw.original.name, error)
        return ready

    def _store(self, change: Change, run: list[Candidate], ready: Ready) -> None:
        connection, campaign = change.connection, change.campaign(self._campaign.name)
        campaign.require_open()
        planned = import_details.plan(connection, campaign, run)
        import_details.tell(planned, run, self._report)
        import_details.fill_in(change, campaign, planned, self._id)

        # Another import may have stored some of them since they were sifted.
        digests = (original.digest for _, new in ready for original in new.originals)
        holders, fresh = imports.holders(connection, campaign.id, digests), []
        for each, new in ready:
            if {holders.get(own.digest) for own in new.originals} <= {
                None,
                *each.replaces,
            }:
                fresh.append((each, new))
            else:
                self._report.duplicates += each.added
        store(change, campaign, [new for _, new in fresh], self._tell(connection, campaign, fresh))
        candidates = [each for each, _ in fresh]
        import_details.locate(change, campaign, candidates)
        if partners := {i: c for e in candidates if e.rows for i, c in e.rows.partners.items()}:
            scans.add_files(connection, partners)
        # Last, so that their samples stay on record for the measurements that take their place.
        if replaced := [id_ for each in candidates for id_ in each.replaces]:
            measurements.change(connection, replaced, void_reason=REPLACED + self._id)

    def _tell(self, connection: Connection, campaign: Campaign, ready: Ready) -> Sequence[Outcomes]:
        graded = grading.grade(self._site, campaign, [(new.kind, new.signal) for _, new in ready])
        known = samples.named(connection, campaign.id, (new.sample.sample_id for _, new in ready))
        for (each, new), outcomes in zip(ready, graded, strict=True):
            outcome, told = outcomes[MAIN_TARGET[new.kind]], new.sample
            unfit = outcome.status in SPOILT
            # A file says nothing of its hole, but the register may.
            fitting = (joined(sample, told) for sample in reversed(known[told.sample_id]))
            bag = next(filter(None, fitting), told)
            what = (told.sample_id, len(each.repeats), each.file, bag.hole, bag.from_m, bag.to_m)
            why = (outcome.reason, outcome.message or outcome.reason if unfit else None)
            self._report.add(Made(*what, outcome.status, *why, bool(each.replaces)))
            self._report.imported += each.added
            self._names.add(told.sample_id)
        self._report.samples = len(self._names)
        return graded

    def _account(self, change: Change, finished: bool) -> None:
        """Adds to what is on record, since another run may be adding to the same import."""
        report, campaign = self._report, change.campaign(self._campaign.name)
        if imports.undone(change.connection, [self._id]):
            raise ConflictError(
                "This import was undone while it ran, so it has stopped.", "import_closed"
            )
        counts = Counter(
            imported=report.imported,
            duplicates=report.duplicates,
            failed=len(report.failed),
            measurements=report.measurements,
        )
        stored = imports.find(change.connection, self._id)
        detail = stored.detail if stored else asdict(self._start)
        totals = {name: detail[name] + counts[name] - self._counted[name] for name in counts}
        event = replace(self._start, **totals, finished=finished)
        change.record(campaign, event, self._id)
        self._counted = counts


def _scans_of(candidates: list[Candidate]) -> list[RawScan]:
    """Those from an instrument."""
    return [repeat.raw for each in candidates if not each.rows for repeat in each.repeats]
