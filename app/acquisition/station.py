"""The state that every screen shares: the instrument, and the measurement under way."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from app.change import changing
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.events import Actor
from app.domain.measurement import Measurement, Source
from app.domain.sample import Sample
from app.domain.stamps import new_id
from app.domain.values import Repeats
from app.errors import REFUSALS, ConflictError, NotFoundError, UnavailableError
from app.ingest import drift
from app.ingest.averaging import RawScan, measurement_of, reference_ids
from app.ingest.recording import record
from app.reporting import browsing
from app.reporting.browsing import Curve
from app.site import Site
from app.store import measurements
from drivers.reflectance.splice import splice

log = logging.getLogger(__name__)

T = TypeVar("T")
Phase = Literal["scanning", "paused", "saving", "done", "failed", "cancelled"]
RETRY_S = 1.0
_REMEMBERED = 20


class ScanRequest(Sample):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    repeats: Repeats | None = None


@dataclass(frozen=True)
class Acquisition:
    id: str
    """Also the id of the measurement that it becomes."""
    campaign: str
    sample_id: str
    state: Phase
    done: int
    total: int
    message: str | None = None
    measurement: Measurement | None = None


@dataclass(frozen=True)
class InstrumentState:
    kind: Literal["simulator", "serial", "folder", "none"]
    name: str
    connected: bool
    problem: str | None
    simulated: bool = False
    needs_reference: bool = True
    """False for a watched folder, whose files each carry their own."""
    reference_age_s: float | None = None
    reference_drift_pct: float | None = None
    """How much brighter the newest reference was than the one before."""
    acquisition: Acquisition | None = None
    """The one under way, or else the last."""


@dataclass(eq=False)
class Run:
    """One press of Scan. Only the station's thread changes it, apart from cancelling."""

    campaign: Campaign
    sample: Sample
    total: int
    author: str
    id: str = field(default_factory=new_id)
    phase: Phase = "scanning"
    message: str | None = None
    readings: list[RawScan] = field(default_factory=list)

    @property
    def active(self) -> bool:
        return self.phase in ("scanning", "paused", "saving")


class Station:
    """As it stands, an instrument that could not be set up. Each real kind extends it."""

    def __init__(self, site: Site, problem: str | None = None) -> None:
        self._site, self._problem = site, problem
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self._runs: dict[str, Run] = {}
        self._run: Run | None = None
        self._unowned: str | None = None
        self._outage: str | None = None
        self._drift_pct: float | None = None

    @contextmanager
    def attended(self) -> Iterator["Station"]:
        self._own()
        thread = threading.Thread(target=self._attend_forever, name="station", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            thread.join(timeout=5)

    def state(self) -> InstrumentState:
        state = self._instrument_state()
        if self._unowned:
            state = replace(state, connected=False, problem=self._unowned)
        try:
            last = self.acquisition(self._run.id) if self._run else None
        except UnavailableError as error:
            return replace(state, problem=state.problem or str(error))
        return replace(state, acquisition=last, reference_drift_pct=self._drift_pct)

    def examine(self) -> str:
        """Try the instrument once, without attending it, and say what was found."""
        raise UnavailableError(self._problem)

    def take_reference(self) -> None:
        raise UnavailableError(self._problem)

    def start(self, request: ScanRequest, actor: Actor) -> Acquisition:
        campaign = self._site.campaign(request.campaign)
        sample = Sample(**request.model_dump(exclude={"campaign", "repeats"}))
        with self._lock:
            if self._run and self._run.active:
                raise ConflictError(
                    f"The instrument is busy with {self._run.sample.sample_id!r}. "
                    "Wait for it, or cancel it.",
                    "instrument_busy",
                )
            if self._unowned:
                raise ConflictError(self._unowned, "instrument_busy")
            self._check_ready(campaign)
            self._run = run = Run(
                campaign, sample, request.repeats or campaign.settings.repeats, actor.name
            )
            self._runs = dict([*self._runs.items(), (run.id, run)][-_REMEMBERED:])
        return self.acquisition(run.id)

    def acquisition(self, id_: str) -> Acquisition:
        if run := self._runs.get(id_):
            with self._lock:
                shown = Acquisition(
                    run.id,
                    run.campaign.name,
                    run.sample.sample_id,
                    run.phase,
                    len(run.readings),
                    run.total,
                    (run.active and self._outage) or run.message,
                )
            if shown.state != "done":
                return shown
            return replace(shown, measurement=browsing.measurement(self._site, id_))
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
                run.phase, run.message = "cancelled", None
        return self.acquisition(id_)

    def _instrument_state(self) -> InstrumentState:
        return InstrumentState("none", self._site.settings.instrument, False, self._problem)

    def _check_ready(self, campaign: Campaign) -> None:
        raise UnavailableError(self._problem)

    def _attend(self) -> None:
        """Drive the instrument for a while. Called over and over while this process owns it."""
        self._stop.wait()

    def _attend_forever(self) -> None:
        while not self._stop.is_set():
            try:
                if self._own():
                    self._attend()
                    continue
            except Exception as error:
                _log_fault("The station failed", error)
                if self._run:
                    self._move(self._run, "failed", str(error))
            self._stop.wait(RETRY_S)

    def _own(self) -> bool:
        try:
            mine = self._site.database.claims.claim(f"instrument {self._site.settings.instrument}")
        except UnavailableError:
            return self._unowned is None  # Nobody else can take it over meanwhile.
        self._unowned = (
            None if mine else "Another Orelight process owns this instrument. Scan there."
        )
        return mine

    def _move(self, run: Run, phase: Phase, message: str | None = None) -> bool:
        """False if the run has ended, as when it was cancelled."""
        with self._lock:
            if active := run.active:
                run.phase, run.message = phase, message
            return active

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
        def store() -> None:
            new = measurement_of(
                self._site.campaign(run.campaign.name), run.sample, source, run.readings
            )
            with changing(self._site, Actor(run.author)) as change:
                campaign = change.campaign(run.campaign.name)
                # An earlier try may have been committed just as the connection was lost.
                if not measurements.get(change.connection, [run.id]) and not record(
                    change, campaign, [replace(new, id=run.id)]
                ):
                    raise ConflictError(
                        "These scans were imported meanwhile. Scan again.", "already_stored"
                    )

        if not self._move(run, "saving", run.message):
            return
        try:
            self._outlasting_outages(store)
        except Exception as error:
            _log_fault("A measurement was not stored", error)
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
            _log_fault("Scans were not corrected for drift", error)


def _log_fault(what: str, error: Exception) -> None:
    log.warning("%s: %s", what, error, exc_info=not isinstance(error, REFUSALS))
