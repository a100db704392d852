"""The state that every screen shares: the instrument, and the measurement under way."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self, TypeVar

from app.acquisition import bags, journal, storing
from app.acquisition.state import Acquisition, InstrumentState, Phase, Run, ScanRequest
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.domain.measurement import Source
from app.domain.spelling import fold
from app.errors import REFUSALS, ConflictError, NotFoundError, UnavailableError
from app.ingest import drift
from app.ingest.averaging import reference_ids
from app.reporting import browsing
from app.reporting.browsing import Curve
from app.site import Site
from drivers.reflectance.splice import splice

log = logging.getLogger(__name__)

T = TypeVar("T")
RETRY_S = 1.0
_REMEMBERED = 20


class Station:
    """As it stands, an instrument that could not be set up. Each real kind extends it.

    Only one process at a time attends the instrument of one `identity`.
    """

    def __init__(self, site: Site, identity: str, problem: str | None = None) -> None:
        self._site, self._identity, self._problem = site, identity, problem
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._attend_forever, name="station", daemon=True)
        self._runs: dict[str, Run] = {}
        self._run: Run | None = None
        self._recovered = False
        self._unowned: str | None = None
        self._outage: str | None = None
        self._drift_pct: float | None = None

    def open(self) -> None:
        with suppress(UnavailableError):  # The thread tries again.
            self._take_over()
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(timeout=5)
        self._site.database.claims.release(f"instrument {self._identity}")

    @contextmanager
    def attended(self) -> Iterator[Self]:
        self.open()
        try:
            yield self
        finally:
            self.close()

    def state(self) -> InstrumentState:
        state = replace(self.instrument_state(), reference_drift_pct=self._drift_pct)
        if self._unowned:
            state = replace(state, connected=False, problem=self._unowned)
        try:
            return replace(state, acquisition=self.acquisition(self._run.id) if self._run else None)
        except NotFoundError:  # A restore has taken the last measurement away.
            return state
        except UnavailableError as error:
            return replace(state, problem=state.problem or str(error))

    def instrument_state(self) -> InstrumentState:
        """What needs no database."""
        return InstrumentState("none", self._identity, False, self._problem)

    @property
    def last_campaign(self) -> str | None:
        return self._run.campaign.name if self._run else None

    def examine(self) -> str:
        """Try the instrument once, without attending it, and say what was found."""
        raise UnavailableError(self._problem)

    def take_reference(self) -> None:
        raise UnavailableError(self._problem)

    def refuse_if_busy(self) -> None:
        if self._run and self._run.active:
            raise ConflictError(
                f"The instrument is busy with {self._run.sample.sample_id!r}. "
                "Wait for it, or cancel it.",
                "instrument_busy",
            )

    def start(self, request: ScanRequest, actor: Actor) -> Acquisition:
        campaign = self._site.campaign(request.campaign)
        campaign.require_open()
        with self._lock:
            if request.guided and (same := self._under_way(request)):
                return self.acquisition(same.id)  # A barcode that was read twice.
            self.refuse_if_busy()
            if not self._take_over():
                raise ConflictError(self._unowned, "instrument_busy")
            self._check_ready(campaign)
            with self._site.write() as connection:
                sample = bags.to_scan(connection, campaign, request)
                total = request.repeats or campaign.settings.repeats
                run = Run(campaign, sample, total, actor.name, request.condition)
                journal.keep(connection, self._identity, run)
            self._remember(run)
        return self.acquisition(run.id)

    def acquisition(self, id_: str) -> Acquisition:
        if run := self._runs.get(id_):
            with self._lock:
                phase, message = run.phase, (run.active and self._outage) or run.message
            made = browsing.measurement(self._site, id_) if phase == "done" else None
            progress = (phase, len(run.readings), run.total, message)
            return Acquisition(
                id_, run.campaign.name, run.sample.sample_id, *progress, made, run.sample
            )
        found = browsing.detail(self._site, id_)
        count, made = len(found.scans), browsing.measurement(self._site, id_)
        return Acquisition(id_, found.campaign, found.sample_id, "done", count, count, None, made)

    def repeats(self, id_: str, after: int) -> list[Curve]:
        """The single scans so far, for a live plot."""
        if id_ not in self._runs:
            raise NotFoundError(f"There is no recent acquisition with the id {id_!r}.")
        spliced = (splice(reading.scan) for reading in self._runs[id_].readings[after:])
        return [browsing.curve_of(one.wavelengths_nm, one.reflectance.round(5)) for one in spliced]

    def cancel(self, id_: str) -> Acquisition:
        with self._lock:
            if (run := self._runs.get(id_)) and run.phase in ("scanning", "paused"):
                self._move(run, "cancelled")
        return self.acquisition(id_)

    def _check_ready(self, campaign: Campaign) -> None:
        raise UnavailableError(self._problem)

    def _attend(self) -> None:
        """Drive the instrument for a while. Called over and over while this process owns it."""
        self._stop.wait()

    def _recover(self, run: Run) -> None:
        """Deal with the press that was under way when Orelight last stopped."""
        self._move(run, "failed", "Orelight was restarted during this scan, so it has no result.")

    def _attend_forever(self) -> None:
        while not self._stop.is_set():
            try:
                if self._take_over():
                    self._attend()
                    continue
            except Exception as error:
                log_fault("The station failed", error)
                if self._run:
                    self._move(self._run, "failed", str(error))
            self._stop.wait(RETRY_S)

    def _own(self) -> bool:
        try:
            mine = self._site.database.claims.claim(f"instrument {self._identity}")
        except UnavailableError:
            return self._unowned is None  # Nobody else can take it over meanwhile.
        self._unowned = (
            None if mine else "Another Orelight process owns this instrument. Scan there."
        )
        return mine

    def _take_over(self) -> bool:
        """Own the instrument, and go on from where its last owner stopped."""
        with self._lock:
            if (mine := self._own()) and not self._recovered:
                with self._site.read() as connection:
                    runs = journal.unfinished(connection, self._identity)
                for run in runs:
                    self._remember(run)
                    if run.active:
                        self._recover(run)
                self._recovered = True
            return mine

    def _remember(self, run: Run) -> None:
        self._runs = dict([*self._runs.items(), (run.id, run)][-_REMEMBERED:])
        self._run = run

    def _under_way(self, request: ScanRequest) -> Run | None:
        run = self._run
        if run and run.active and run.campaign.name == request.campaign:
            return run if fold(run.sample.sample_id) == fold(request.sample_id) else None
        return None

    def _move(self, run: Run, phase: Phase, message: str | None = None) -> bool:
        """False if the run has ended, as when it was cancelled."""
        with self._lock:
            if active := run.active:
                run.phase, run.message = phase, message
                if phase in ("failed", "cancelled"):
                    self._keep(run)
            return active

    def _keep(self, run: Run) -> None:
        """Without this, a restart only tells of an interruption that was already known."""
        try:
            with self._site.write() as connection:
                journal.keep(connection, self._identity, run)
        except Exception as error:
            log_fault("A scan's progress was not kept", error)

    def _outlasting_outages(self, step: Callable[[], T]) -> T:
        """Wait for the database however long it is away: the rock may be gone by now."""
        while True:
            try:
                result, self._outage = step(), None
                return result
            except UnavailableError as error:
                self._outage = f"{error}. The scans are held; leave Orelight running."
                if self._stop.wait(RETRY_S):
                    raise

    def _save(self, run: Run, source: Source) -> None:
        if not self._move(run, "saving", run.message):
            return
        try:
            self._outlasting_outages(lambda: storing.store(self._site, self._identity, run, source))
        except Exception as error:
            log_fault("A measurement was not stored", error)
            self._move(run, "failed", str(error))
        else:
            self._move(run, "done", run.message)
            # A reference taken mid-sequence already brackets the first repeats.
            self._correct_drift(reference_ids(run.readings))

    def _correct_drift(self, ids: set[str]) -> None:
        """What is stored stands without the correction, so a failure here stops nothing."""
        try:
            if ids:
                self._drift_pct = drift.newest_pct(self._site, ids)
                drift.correct_around(self._site, ids)
        except Exception as error:
            log_fault("Scans were not corrected for drift", error)


def log_fault(what: str, error: Exception) -> None:
    log.warning("%s: %s", what, error, exc_info=not isinstance(error, REFUSALS))
