"""A station's recent presses of Scan, and how each moves on until it is stored."""

import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from app.acquisition import journal, storing
from app.acquisition.state import Acquisition, Phase, Run, ScanRequest
from app.domain.measurement import Source
from app.domain.spelling import fold
from app.errors import REFUSALS, NotFoundError, UnavailableError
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


class Presses:
    def __init__(self, site: Site, station: str, stop: threading.Event) -> None:
        self._site, self._station, self._stop = site, station, stop
        self.lock = threading.RLock()
        self._runs: dict[str, Run] = {}
        self.last: Run | None = None
        self.outage: str | None = None
        """Why scans are being held, while the database is away."""
        self.drift_pct: float | None = None

    @property
    def active(self) -> Run | None:
        run = self.last
        return run if run and run.active else None

    def get(self, id_: str) -> Run | None:
        return self._runs.get(id_)

    def remember(self, run: Run) -> None:
        self._runs = dict([*self._runs.items(), (run.id, run)][-_REMEMBERED:])
        self.last = run

    def under_way(self, request: ScanRequest) -> Run | None:
        """The active run, if it is of this very sample."""
        if (run := self.active) and run.campaign.name == request.campaign:
            return run if fold(run.sample.sample_id) == fold(request.sample_id) else None
        return None

    def acquisition(self, id_: str) -> Acquisition:
        if run := self.get(id_):
            with self.lock:
                phase, message = run.phase, (run.active and self.outage) or run.message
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
        if (run := self.get(id_)) is None:
            raise NotFoundError(f"There is no recent acquisition with the id {id_!r}.")
        spliced = (splice(reading.scan) for reading in run.readings[after:])
        return [browsing.curve_of(one.wavelengths_nm, one.reflectance.round(5)) for one in spliced]

    def move(self, run: Run, phase: Phase, message: str | None = None) -> bool:
        """False if the run has ended, as when it was cancelled."""
        with self.lock:
            if active := run.active:
                run.phase, run.message = phase, message
                if phase in ("failed", "cancelled"):
                    self.keep(run)
            return active

    def keep(self, run: Run) -> None:
        """Without this, a restart only tells of an interruption that was already known."""
        try:
            with self._site.write() as connection:
                journal.keep(connection, self._station, run)
        except Exception as error:
            log_fault("A scan's progress was not kept", error)

    def save(self, run: Run, source: Source) -> None:
        if not self.move(run, "saving", run.message):
            return
        try:
            self.outlasting_outages(lambda: storing.store(self._site, self._station, run, source))
        except UnavailableError as error:  # Orelight is stopping, and its next start goes on.
            log_fault("A measurement is not stored yet", error)
        except Exception as error:
            log_fault("A measurement was not stored", error)
            self.move(run, "failed", str(error))
        else:
            self.move(run, "done", run.message)
            # A reference taken mid-sequence already brackets the first repeats.
            self.correct_drift(reference_ids(run.readings))

    def outlasting_outages(self, step: Callable[[], T]) -> T:
        """Wait for the database however long it is away: the rock may be gone by now."""
        while True:
            try:
                result, self.outage = step(), None
                return result
            except UnavailableError as error:
                self.outage = f"{error}. The scans are held, and will be stored once it is back."
                if self._stop.wait(RETRY_S):
                    raise

    def correct_drift(self, ids: set[str]) -> None:
        """What is stored stands without the correction, so a failure here stops nothing."""
        try:
            if ids:
                self.drift_pct = drift.newest_pct(self._site, ids)
                drift.correct_around(self._site, ids)
        except Exception as error:
            log_fault("Scans were not corrected for drift", error)


def log_fault(what: str, error: Exception) -> None:
    log.warning("%s: %s", what, error, exc_info=not isinstance(error, REFUSALS))
