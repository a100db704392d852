"""Measuring through the folder in which the vendor's program saves each scan."""

import logging
import os
from functools import partial
from pathlib import Path

from app.acquisition.station import InstrumentState, Run, Station
from app.change import changing
from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign
from app.domain.events import Actor, FilesImported
from app.domain.sample import Sample
from app.errors import ConflictError, UnavailableError
from app.ingest.averaging import RawScan, measurement_of, raw_scan, reference_ids
from app.ingest.grouping import own_name, printable
from app.ingest.recording import record, refuse_real_scans
from app.site import Site
from app.store import scans, search
from drivers.formats.names import is_panel, sample_name
from drivers.svc.folder import Arrival, WatchedFolder

log = logging.getLogger(__name__)


class FolderStation(Station):
    """The folder is the safety net: whatever was not stored is found there at the next start."""

    def __init__(self, site: Site, path: Path) -> None:
        super().__init__(site)
        self._path = path.absolute()
        self._folder = WatchedFolder(self._path)
        self._received: set[str] = set()
        self._there_at_press: dict[str, set[str]] = {}
        self._collecting: Run | None = None
        self._last_name: str | None = None
        """What the previous sample's files were called."""

    def examine(self) -> str:
        return f"the watched folder {self._path} holds {len(list(self._path.iterdir()))} entries"

    def take_reference(self) -> None:
        raise ConflictError(
            "With a watched folder, take the reference in the instrument's own program. "
            "Each file carries the reference that it was scanned against.",
            "reference_in_files",
        )

    def _instrument_state(self) -> InstrumentState:
        away = self._folder.problem
        return InstrumentState(
            "folder", str(self._path), not away, away or self._problem, needs_reference=False
        )

    def _check_ready(self, campaign: Campaign) -> None:
        refuse_real_scans(campaign)
        if self._folder.problem:
            raise UnavailableError(self._folder.problem)
        # Told by a listing, since neither a share's clock nor a copied file's time can be trusted.
        self._there_at_press = {folder: set(names) for folder, _, names in os.walk(self._path)}
        self._problem = None

    def _attend(self) -> None:
        # After a fault, look at the whole folder again.
        self._folder = WatchedFolder(self._path)
        for arrivals in self._folder.arrivals(self._stop):
            if not self._own():
                return
            self._receive(arrivals)

    def _receive(self, arrivals: list[Arrival]) -> None:
        singles = self._release()
        for arrival in arrivals:
            if arrival.scan is None:
                self._report(str(arrival.error))
                continue
            reading = raw_scan(printable(arrival.path.name), arrival.data, arrival.scan)
            if run := self._run_that_asked(arrival):
                singles += self._release() + self._collect(run, reading)
            else:
                singles.append(reading)
        self._store_singly(singles)

    def _run_that_asked(self, arrival: Arrival) -> Run | None:
        """A file begun before Scan was pressed shows another rock, unless it was written anew."""
        path = str(arrival.path)
        rewritten = path in self._received and not arrival.backlog
        self._received.add(path)
        with self._lock:
            run, there = self._run, self._there_at_press.get(str(arrival.path.parent), ())
        early = arrival.path.name in there and not rewritten
        return run if run and run.active and not early and not is_panel(path) else None

    def _release(self) -> list[RawScan]:
        """The files of a run that was cancelled or failed."""
        run = self._collecting
        if run is None or run.active:
            return []
        self._collecting = None
        self._last_name = _name(run.readings[-1]) if run.readings else self._last_name
        return [] if run.phase == "done" else list(run.readings)

    def _collect(self, run: Run, reading: RawScan) -> list[RawScan]:
        """Count a file towards a run. Returns those that turn out not to be its own."""
        self._collecting, late = run, []
        if self._outlasting_outages(partial(self._is_known, run, reading)):
            run.message = (
                f"{reading.original.name} is a copy of an earlier scan, so it is left out."
            )
            return []
        if {*map(_name, run.readings)} == {self._last_name} != {_name(reading)}:
            late, run.readings = run.readings, []
            run.message = (
                f"{late[-1].original.name} is named like the sample before, so it is left out."
            )
        run.readings.append(reading)
        if len(run.readings) == run.total:
            self._save(run, "folder")
        return late

    def _is_known(self, run: Run, reading: RawScan) -> bool:
        digest = reading.original.digest
        if any(held.original.digest == digest for held in run.readings):
            return True
        with self._site.read() as connection:
            return bool(scans.known(connection, run.campaign.id, [digest]))

    def _store_singly(self, readings: list[RawScan]) -> None:
        """A file that can't be stored is reported, and the others still are."""
        if not readings:
            return
        try:
            self._outlasting_outages(partial(self._store, readings))
            self._correct_drift(reference_ids(readings))
        except UnavailableError:
            raise
        except Exception as error:
            if len(readings) == 1:
                self._report(f"{readings[0].original.name}: {error}")
            else:
                for reading in readings:
                    self._store_singly([reading])

    def _store(self, readings: list[RawScan]) -> None:
        """The files that are in no campaign yet, into the one that was last scanned into."""
        with self._site.read() as connection:
            known = scans.known_files(connection, [each.original.digest for each in readings])
            new = [each for each in readings if each.original.digest not in known]
            if not new:
                return
            run = self._run
            last = run.campaign.name if run else search.last_campaign(connection, "folder")
        campaign = self._site.campaign(last or DEFAULT_CAMPAIGN)
        singles = [
            measurement_of(
                campaign, Sample(sample_id=own_name(each.original.name)), "folder", [each]
            )
            for each in new
        ]
        with changing(self._site, Actor("folder")) as change:
            stored = record(change, change.campaign(campaign.name), singles)
            change.record(campaign, FilesImported(campaign.name, len(stored)))

    def _report(self, problem: str) -> None:
        self._problem = printable(problem)
        log.warning("A file in the watched folder was not stored: %s", self._problem)


def _name(reading: RawScan) -> str:
    return sample_name(reading.original.name)
