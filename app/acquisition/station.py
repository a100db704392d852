"""The state that every screen shares: the instrument, and the measurement under way."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self

from app.acquisition import bags, journal
from app.acquisition.presses import RETRY_S, Presses, log_fault
from app.acquisition.state import Acquisition, InstrumentState, Run, ScanRequest
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.errors import ConflictError, NotFoundError, UnavailableError
from app.site import Site


class Station:
    """As it stands, an instrument that could not be set up. Each real kind extends it.

    Only one process at a time attends the instrument of one `identity`.
    """

    def __init__(self, site: Site, identity: str, problem: str | None = None) -> None:
        self._site, self._identity, self._problem = site, identity, problem
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._attend_forever, name="station", daemon=True)
        self.presses = Presses(site, identity, self._stop)
        self._recovered = False
        self._unowned: str | None = None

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
        state = replace(self.instrument_state(), reference_drift_pct=self.presses.drift_pct)
        if self._unowned:
            state = replace(state, connected=False, problem=self._unowned)
        run = self.presses.last
        try:
            return replace(state, acquisition=self.presses.acquisition(run.id) if run else None)
        except NotFoundError:  # A restore has taken the last measurement away.
            return state
        except UnavailableError as error:
            return replace(state, problem=state.problem or str(error))

    def instrument_state(self) -> InstrumentState:
        """What needs no database."""
        return InstrumentState("none", self._identity, False, self._problem)

    @property
    def last_campaign(self) -> str | None:
        return run.campaign.name if (run := self.presses.last) else None

    def examine(self) -> str:
        """Try the instrument once, without attending it, and say what was found."""
        raise UnavailableError(self._problem, "instrument_unavailable")

    def take_reference(self) -> None:
        raise UnavailableError(self._problem, "instrument_unavailable")

    def refuse_if_busy(self) -> None:
        if run := self.presses.active:
            raise ConflictError(
                f"The instrument is busy with {run.sample.sample_id!r}. Wait for it, or cancel it.",
                "instrument_busy",
            )

    def start(self, request: ScanRequest, actor: Actor) -> Acquisition:
        with self.presses.lock:
            # A barcode that was read twice changes nothing.
            same = self.presses.under_way(request) if request.guided else None
            run = same or self._begin(request, actor)
        return self.presses.acquisition(run.id)

    def cancel(self, id_: str) -> Acquisition:
        with self.presses.lock:
            if (run := self.presses.get(id_)) and run.phase in ("scanning", "paused"):
                self.presses.move(run, "cancelled")
        return self.presses.acquisition(id_)

    def _begin(self, request: ScanRequest, actor: Actor) -> Run:
        campaign = self._site.campaign(request.campaign)
        campaign.require_open()
        with self.presses.lock:
            self.refuse_if_busy()
            if not self._take_over():
                raise ConflictError(self._unowned, "instrument_busy")
            self._check_ready(campaign)
            with self._site.write() as connection:
                sample = bags.to_scan(connection, campaign, request)
                total = request.repeats or campaign.settings.repeats
                run = Run(campaign, sample, total, actor.name, request.condition)
                journal.keep(connection, self._identity, run)
            self.presses.remember(run)
        return run

    def _check_ready(self, campaign: Campaign) -> None:
        raise UnavailableError(self._problem, "instrument_unavailable")

    def _attend(self) -> None:
        """Drive the instrument for a while. Called over and over while this process owns it."""
        self._stop.wait()

    def _pick_up(self) -> None:
        """Read what the last owner left, before anyone is told the state."""
        with self._site.read() as connection:
            runs = journal.unfinished(connection, self._identity)
        for run in runs:
            self.presses.remember(run)
            if run.active:
                self._recover(run)

    def _recover(self, run: Run) -> None:
        """Deal with the press that was under way when Orelight last stopped."""
        self.presses.move(
            run, "failed", "Orelight was restarted during this scan, so it has no result."
        )

    def _attend_forever(self) -> None:
        while not self._stop.is_set():
            try:
                if self._take_over():
                    self._attend()
                    continue
            except Exception as error:
                log_fault("The station failed", error)
                if run := self.presses.active:
                    self.presses.move(run, "failed", str(error))
            self._stop.wait(RETRY_S)

    def _own(self) -> bool:
        if self._stop.is_set():  # A claim made after `close` would never be given up.
            self._unowned = "The instrument has been changed, or Orelight is stopping."
            return False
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
        with self.presses.lock:
            if (mine := self._own()) and not self._recovered:
                self._pick_up()
                self._recovered = True
            return mine
