"""Measuring through the folder in which the vendor's program saves each scan."""

import os
import platform
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from app.acquisition import storing
from app.acquisition.notices import Notices
from app.acquisition.sorting import Sorter
from app.acquisition.state import (
    Acquisition,
    InstrumentState,
    Run,
    ScanRequest,
)
from app.acquisition.station import Station
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.errors import ConflictError, UnavailableError
from app.ingest.grouping import printable
from app.ingest.recording import refuse_real_scans
from app.site import Site
from drivers.svc.folder import WatchedFolder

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
        """Held while files are given to a run or taken from it. Take it before `presses.lock`."""
        self._notices = Notices(site, self._identity, self.presses)
        self._sorter = Sorter(site, self.presses, self._notices)

    def examine(self) -> str:
        return f"the watched folder {self._path} holds {len(list(self._path.iterdir()))} entries"

    def take_reference(self) -> None:
        raise ConflictError(
            "With a watched folder, take the reference in the instrument's own program. "
            "Each file carries the reference that it was scanned against.",
            "reference_in_files",
        )

    def instrument_state(self) -> InstrumentState:
        away, files = self._folder.problem, self._notices.shown()
        problem = away or (files.broken[-1].cause if files.broken else None)
        name = printable(str(self._path))
        return InstrumentState(
            "folder", name, not away, problem, needs_reference=False, files=files
        )

    def finish(self, id_: str) -> Acquisition:
        """Average the files that a sample has, although it is short of some."""
        with self._sorting_soon():
            if (run := self.presses.get(id_)) and run.active:
                if not run.readings:
                    raise ConflictError("No file has arrived for it yet.", "no_files")
                run.message = f"It was finished with {len(run.readings)} of {run.total} files."
                self.presses.save(run, "folder")
        return self.presses.acquisition(id_)

    def cancel(self, id_: str) -> Acquisition:
        """Any files that it has are put aside under its id."""
        with self._sorting_soon():
            if (run := self.presses.get(id_)) and run.active and run.readings:
                storing.store(self._site, self._identity, run, "folder", aside=True)
                kept = "What had arrived is put aside under its id, with no grade."
                self.presses.move(run, "cancelled", kept)
            return super().cancel(id_)

    def give(self, ids: Sequence[str], request: ScanRequest, actor: Actor) -> Acquisition:
        """Make unasked files a sample's repeats, or add them to it if it is under way."""
        with self._sorting_soon():
            given = self._notices.read(ids)
            run = self.presses.under_way(request) or self._begin(
                request.model_copy(update={"repeats": len(given)}), actor
            )
            self._sorter.give(run, given)
        return self.presses.acquisition(run.id)

    def dismiss(self, ids: Sequence[str] | None) -> None:
        with self._sorting_soon():
            self._notices.dismiss(ids)

    @contextmanager
    def _sorting_soon(self) -> Iterator[None]:
        if not self._sorting.acquire(timeout=_PATIENCE_S):
            raise UnavailableError(
                self.presses.outage or "Files are still being stored. Try again."
            )
        try:
            yield
        finally:
            self._sorting.release()

    def _check_ready(self, campaign: Campaign) -> None:
        refuse_real_scans(campaign)
        if self._folder.problem:
            raise UnavailableError(self._folder.problem, "instrument_unavailable")
        self._sorter.note_what_is_in(self._path)

    def _pick_up(self) -> None:
        self._notices.reload()
        super()._pick_up()

    def _recover(self, run: Run) -> None:
        """It finds its own files again. Those saved meanwhile may be of any rock."""
        self._sorter.note_what_is_in(self._path)
        self.presses.move(
            run, "scanning", "Orelight was restarted, and is still waiting for this sample."
        )

    def _attend(self) -> None:
        # After a fault, look at the whole folder again.
        self._folder = WatchedFolder(self._path)
        with self._sorting:
            self._notices.reload()
        for arrivals in self._folder.arrivals(self._stop):
            if not self._own():
                return
            with self._sorting:
                self._notices.withdraw(self._folder.take_removed())
                self._sorter.receive(arrivals)
