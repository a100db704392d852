"""Measuring through the serial driver, with a real instrument or the simulator."""

import platform
import threading
import time
from contextlib import closing

from app.acquisition import practice
from app.acquisition.held_scans import HeldScans
from app.acquisition.presses import RETRY_S, log_fault
from app.acquisition.state import InstrumentState, Run
from app.acquisition.station import Station
from app.domain.campaign import Campaign
from app.errors import ConflictError, UnavailableError
from app.ingest.averaging import processing_of, raw_scan
from app.ingest.recording import refuse_real_scans
from app.site import Site
from app.store import references
from drivers.errors import InstrumentError, ReferenceNeededError
from drivers.formats.packed import pack
from drivers.reflectance.measurement import combine
from drivers.scan import Scan
from drivers.svc.instrument import SerialInstrument

_TRIES_PER_SCAN = 3
_LINK_CHECK_S = 2.0
_GLANCE_S = 0.02
_PUT_IT_BACK = "Put the sample back under the probe as it lay, or cancel and scan it anew."


class SerialStation(Station):
    def __init__(self, site: Site, instrument: SerialInstrument, port: str | None = None) -> None:
        """`port` is the identity of the port. Only the simulator has none."""
        super().__init__(site, port or f"simulator on {platform.node()}")
        self._instrument, self._has_port = instrument, port is not None
        self._cut_off: Run | None = None
        """The last run that a fault on the link ended."""
        self._port = threading.Lock()
        self._referencing = False
        self._held = HeldScans(site.settings, self._identity)

    def examine(self) -> str:
        if not self._own():
            return "in use by a running Orelight; its Scan page shows the state"
        with closing(self._instrument) as instrument:
            instrument.connect()
            return f"{instrument.name} answers{' (simulated)' if instrument.simulated else ''}"

    def take_reference(self) -> None:
        with self.presses.lock:
            scanning = (run := self.presses.active) and run.phase != "paused"
            if self._unowned or self._referencing or scanning:
                raise ConflictError(
                    self._unowned or "The instrument is busy. Wait, or cancel.", "instrument_busy"
                )
            self._referencing = True
        try:
            with self._port:
                reference = self._instrument.take_reference()
            self._problem = None
        finally:
            self._referencing = False
        with self._site.write() as connection:
            ids = {*filter(None, references.add(connection, [reference]))}
        self.presses.correct_drift(ids)

    def instrument_state(self) -> InstrumentState:
        instrument = self._instrument
        return InstrumentState(
            "serial" if self._has_port else "simulator",
            instrument.name,
            instrument.connected,
            self._problem,
            instrument.simulated,
            reference_age_s=instrument.reference_age_s,
        )

    def _check_ready(self, campaign: Campaign) -> None:
        if self._problem:
            raise UnavailableError(self._problem, "instrument_unavailable")
        self._check_campaign(campaign)
        if self._referencing:
            raise ConflictError(
                "The instrument is busy taking a white reference.", "instrument_busy"
            )
        if not self._has_reference(campaign):
            raise ReferenceNeededError(
                f"There is no white reference from the last "
                f"{campaign.settings.max_reference_age_s:g} s. "
                "Put the white panel under the probe and take a reference."
            )
        self._held.make_room()

    def _check_campaign(self, campaign: Campaign) -> None:
        if not self._instrument.simulated:
            refuse_real_scans(campaign)
        elif not campaign.simulated:
            raise ConflictError(
                f"The instrument is simulated and campaign {campaign.name!r} is real. Scan into a "
                "simulated campaign, such as 'demo', or choose another instrument.",
                "simulated_instrument",
            )

    def _has_reference(self, campaign: Campaign) -> bool:
        age_s = self._instrument.reference_age_s
        return age_s is not None and age_s <= campaign.settings.max_reference_age_s

    def _recover(self, run: Run) -> None:
        run.readings = self._held.of(run)
        if run.readings:
            self.presses.move(run, "saving", "Its scans were kept while Orelight was restarted.")
        else:
            super()._recover(run)

    def _attend(self) -> None:
        if (run := self.presses.active) and run.phase == "saving":  # From before a restart.
            self.presses.save(run, "serial")
        with self._port:
            try:
                self._instrument.connect()
                self._problem = None
                if self._cut_off:
                    self._cut_off.message = "The link to the instrument broke, and is back."
            except InstrumentError as error:
                self._problem = str(error)
        until_s = time.monotonic() + _LINK_CHECK_S
        while time.monotonic() < until_s and not self._stop.wait(_GLANCE_S):
            if run := self.presses.active:
                self._measure(run)
        if self._stop.is_set():
            with self._port:
                self._instrument.close()

    def _measure(self, run: Run) -> None:
        faults, panel_in_place = 0, False
        name = practice.rock_for(run) if self._instrument.simulated else run.sample.sample_id
        while run.active and len(run.readings) < run.total:
            if self._stop.is_set():
                return
            try:
                with self._port:
                    scan = self._instrument.take_scan(
                        name, run.campaign.settings.max_reference_age_s
                    )
            except ReferenceNeededError as error:
                self._pause(run, str(error))
                panel_in_place = True
                continue
            except InstrumentError:
                if (faults := faults + 1) == _TRIES_PER_SCAN:
                    self._cut_off = run
                    raise
                self._stop.wait(RETRY_S / 2)
                continue
            self._check_campaign(run.campaign)
            if panel_in_place and not _shows_the_sample(run, scan):
                self.presses.move(run, "paused", _PUT_IT_BACK)
                self._stop.wait(RETRY_S)
            elif self.presses.move(run, "scanning"):
                run.readings.append(raw_scan(f"scan {len(run.readings) + 1}", pack(scan), scan))
                faults, panel_in_place = 0, False
        try:
            if run.active:
                self._held.keep(run)
        except OSError as error:
            log_fault("Scans are held in memory only", error)
        self.presses.save(run, "serial")

    def _pause(self, run: Run, message: str) -> None:
        while self.presses.move(run, "paused", message) and not self._stop.wait(_GLANCE_S):
            if self._has_reference(run.campaign) and not self._referencing:
                return


def _shows_the_sample(run: Run, scan: Scan) -> bool:
    """After a new reference the probe sees the panel, and then perhaps the ground."""
    settings = run.campaign.settings
    processing = processing_of(settings.recipe, settings.max_reference_age_s, "serial")
    together = combine([*(each.scan for each in run.readings), scan], processing)
    return together.status is None and together.used[-1]
