"""Measuring through the folder in which the vendor's program saves each scan."""

import logging
import os
import platform
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from app.acquisition import file_names, storing, unasked
from app.acquisition.state import (
    Acquisition,
    FolderNotices,
    InstrumentState,
    Run,
    ScanRequest,
    UnaskedFile,
)
from app.acquisition.station import Station
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.errors import ConflictError, UnavailableError
from app.ingest.averaging import RawScan, raw_scan, reference_ids
from app.ingest.grouping import printable
from app.ingest.recording import refuse_real_scans
from app.site import Site
from app.store import scans
from drivers.formats.names import is_panel
from drivers.svc.folder import Arrival, WatchedFolder

log = logging.getLogger(__name__)

_LISTED = 100
_PATIENCE_S = 10


def identity_of(path: Path) -> str:
    """The same however the path is spelt. Only a share is one folder from every computer."""
    real = os.path.normcase(os.path.realpath(path))
    computer = "" if real.startswith("\\\\") else f" on {platform.node()}"
    return printable(f"folder {real}{computer}")


class FolderStation(Station):
    """The folder is the safety net: whatever was not stored is found there at the next start."""

    def __init__(self, site: Site, path: Path) -> None:
        super().__init__(site, identity_of(path))
        self._path = path.absolute()
        self._folder = WatchedFolder(self._path)
        self._sorting = threading.RLock()
        """Held while files are given to a run or taken from it. It comes before `_lock`."""
        self._received: set[str] = set()
        self._there_at_press: dict[str, set[str]] = {}
        self._collecting: Run | None = None
        self._last_name: str | None = None
        """What the previous sample's files were called."""
        self._unasked: dict[str, UnaskedFile] = {}
        self._broken: dict[str, str] = {}

    def examine(self) -> str:
        return f"the watched folder {self._path} holds {len(list(self._path.iterdir()))} entries"

    def take_reference(self) -> None:
        raise ConflictError(
            "With a watched folder, take the reference in the instrument's own program. "
            "Each file carries the reference that it was scanned against.",
            "reference_in_files",
        )

    def instrument_state(self) -> InstrumentState:
        away = self._folder.problem
        files, broken = list(self._unasked.values()), list(self._broken.values())
        return InstrumentState(
            "folder",
            printable(str(self._path)),
            not away,
            away or next(reversed(broken), None),
            needs_reference=False,
            files=FolderNotices(len(files), files[-_LISTED:], len(broken), broken[-_LISTED:]),
        )

    def finish(self, id_: str) -> Acquisition:
        """Average the files that a sample has, although it is short of some."""
        with self._sorting_soon():
            if (run := self._runs.get(id_)) and run.active:
                if not run.readings:
                    raise ConflictError("No file has arrived for it yet.", "no_files")
                run.message = f"It was finished with {len(run.readings)} of {run.total} files."
                self._save(run, "folder")
        return self.acquisition(id_)

    def cancel(self, id_: str) -> Acquisition:
        """Any files that it has are put aside under its id."""
        with self._sorting_soon():
            if (run := self._runs.get(id_)) and run.active and run.readings:
                storing.store(self._site, self._identity, run, "folder", aside=True)
                kept = f"Its {len(run.readings)} files are put aside under its id, with no grade."
                self._move(run, "cancelled", kept)
            return super().cancel(id_)

    def give(self, ids: Sequence[str], request: ScanRequest, actor: Actor) -> Acquisition:
        """Make unasked files a sample's repeats, or add them to it if it is under way."""
        with self._sorting_soon():
            if not self._unasked.keys() >= {*ids}:
                raise ConflictError("These files have been dealt with.", "changed_meanwhile")
            given = unasked.read(self._site, ids)
            run = self._under_way(request)
            if run is None:
                whole = request.model_copy(update={"repeats": len(given)})
                started = self.start(whole, actor)
                run = self._runs[started.id]
            self._store_singly(self._release())
            for id_, reading in given.items():
                del self._unasked[id_]
                self._add(run, reading, id_)
            run.total, run.message = max(run.total, len(run.readings)), None
            self._go_on(run)
        return self.acquisition(run.id)

    def dismiss(self) -> None:
        """Clear the notices. The unasked files stay stored under their own names."""
        with self._sorting_soon():
            unasked.dismiss(self._site, self._unasked)
            self._unasked, self._broken = {}, {}

    @contextmanager
    def _sorting_soon(self) -> Iterator[None]:
        if not self._sorting.acquire(timeout=_PATIENCE_S):
            raise UnavailableError(self._outage or "Files are still being stored. Try again.")
        try:
            yield
        finally:
            self._sorting.release()

    def _check_ready(self, campaign: Campaign) -> None:
        refuse_real_scans(campaign)
        if self._folder.problem:
            raise UnavailableError(self._folder.problem)
        self._list_folder()

    def _list_folder(self) -> None:
        # Told by a listing, since neither a share's clock nor a copied file's time can be trusted.
        self._there_at_press = {folder: set(names) for folder, _, names in os.walk(self._path)}

    def _recover(self, run: Run) -> None:
        """It finds its own files again. Those saved meanwhile may be of any rock."""
        self._list_folder()
        self._move(run, "scanning", "Orelight was restarted, and is still waiting for this sample.")

    def _attend(self) -> None:
        # After a fault, look at the whole folder again.
        self._folder = WatchedFolder(self._path)
        with self._sorting:
            self._unasked = {each.id: each for each in unasked.waiting(self._site, self._identity)}
        for arrivals in self._folder.arrivals(self._stop):
            if not self._own():
                return
            with self._sorting:
                self._receive(arrivals)

    def _receive(self, arrivals: list[Arrival]) -> None:
        singles = self._release()
        for arrival in arrivals:
            self._broken.pop(str(arrival.path), None)
            if arrival.scan is None:
                self._report(str(arrival.path), str(arrival.error))
                continue
            reading = raw_scan(printable(arrival.path.name), arrival.data, arrival.scan)
            if run := self._run_that_asked(arrival, reading):
                singles += self._release() + self._collect(run, reading)
            else:
                singles.append(reading)
        self._store_singly(singles)

    def _run_that_asked(self, arrival: Arrival, reading: RawScan) -> Run | None:
        """A file begun before Scan was pressed shows another rock, unless it was written anew."""
        path = str(arrival.path)
        rewritten = path in self._received and not arrival.backlog
        self._received.add(path)
        with self._lock:
            run, there = self._run, self._there_at_press.get(str(arrival.path.parent), ())
        if run is None or not run.active or is_panel(path):
            return None
        early = arrival.path.name in there and not rewritten
        return run if not early or reading.original.digest in run.files else None

    def _release(self) -> list[RawScan]:
        """The files of a run that failed."""
        run = self._collecting
        if run is None or run.active:
            return []
        self._collecting = None
        self._last_name = file_names.name_of(run.readings[-1]) if run.readings else self._last_name
        if run.phase != "failed":
            return []
        self._unasked = {each.id: each for each in unasked.waiting(self._site, self._identity)}
        return list(run.readings)

    def _collect(self, run: Run, reading: RawScan) -> list[RawScan]:
        """Count a file towards a run. Returns those that turn out not to be its own."""
        name, digest, own_id = reading.original.name, reading.original.digest, run.sample.sample_id
        is_held = any(each.original.digest == digest for each in run.readings)
        early: list[RawScan] = []
        if digest in run.files and not is_held:  # From before a restart.
            self._unasked.pop(run.files[digest] or "", None)
        elif doubt := self._outlasting_outages(partial(self._doubt, run, reading)):
            run.message = f"{name} {doubt}, so it is left out."
            return [] if is_held else [reading]
        elif file_names.shows_they_were_early(reading, run.readings, own_id, self._last_name):
            early = [each for each in run.readings if not run.files[each.original.digest]]
            for each in early:
                run.readings.remove(each)
                del run.files[each.original.digest]
                run.message = f"{each.original.name} is named for another rock, so it is left out."
        elif file_names.is_of_the_next(reading, run.readings, own_id):
            run.message = f"{name} is named unlike this sample's other files, so it is left out."
            return [reading]
        self._add(run, reading, run.files.get(digest))
        self._go_on(run)
        return early

    def _doubt(self, run: Run, reading: RawScan) -> str | None:
        digest = reading.original.digest
        with self._site.read() as connection:
            if digest in run.files or scans.known(connection, run.campaign.id, [digest]):
                return "is a copy of an earlier scan"
            other = file_names.other_sample(connection, run, reading)
        return other and f"is named for sample {other}"

    def _add(self, run: Run, reading: RawScan, single_id: str | None) -> None:
        self._collecting = run
        run.files[reading.original.digest] = single_id
        run.readings.append(reading)

    def _go_on(self, run: Run) -> None:
        if len(run.readings) >= run.total:
            self._save(run, "folder")
        else:
            self._keep(run)

    def _store_singly(self, readings: list[RawScan]) -> None:
        """A file that can't be stored is reported, and the others still are."""
        if not readings:
            return
        try:
            stored = self._outlasting_outages(
                partial(unasked.store, self._site, self._identity, readings)
            )
            self._unasked = self._unasked | {each.id: each for each in stored}
            self._correct_drift(reference_ids(readings))
        except UnavailableError:
            raise
        except Exception as error:
            if len(readings) == 1:
                original = readings[0].original
                self._report(original.digest, f"{original.name}: {error}")
            else:
                for reading in readings:
                    self._store_singly([reading])

    def _report(self, key: str, problem: str) -> None:
        self._broken[key] = printable(problem)
        log.warning("A file in the watched folder was not stored: %s", self._broken[key])
