"""The watched folder, into which the vendor's program writes one file for each scan."""

import errno
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from drivers.svc.arrivals import Arrival, ArrivalQueue
from drivers.svc.changes import ChangeFinder

__all__ = ["Arrival", "WatchedFolder"]

_POLL_S = 0.05
_HEARTBEAT_S = 0.2


class WatchedFolder:
    """A stalled file holds back later ones for `hold_s`, and is reported after `give_up_s`."""

    def __init__(self, path: Path | str, hold_s: float = 5.0, give_up_s: float = 20.0) -> None:
        self.path = Path(path)
        self.problem: str | None = None
        """Why the folder can't be watched just now. It clears by itself."""
        self._finder = ChangeFinder(self.path)
        self._queue = ArrivalQueue(hold_s, give_up_s)
        self._device: int | None = None
        self._removed: set[Path] = set()

    def arrivals(self, stop: threading.Event) -> Iterator[list[Arrival]]:
        """The files already there, then each new or rewritten one, and empty lists when idle."""
        watching = False
        yielded_s = time.monotonic() - _HEARTBEAT_S
        while not stop.is_set():
            watching = self._look(catching_up=not watching)
            batch = self._queue.take() if watching else []
            if batch or time.monotonic() - yielded_s >= _HEARTBEAT_S:
                yield batch
                yielded_s = time.monotonic()
            if not batch:
                stop.wait(_POLL_S)

    def take_removed(self) -> set[Path]:
        """The files that have left the folder since this was last asked."""
        removed, self._removed = self._removed, set()
        return removed

    def _look(self, *, catching_up: bool) -> bool:
        try:
            # A share that is unmounted can leave an empty folder on another disk in its place.
            device = self.path.stat().st_dev
            if self._device not in (None, device):
                if not any(self.path.iterdir()):
                    raise OSError(errno.ENODEV, "its drive has changed or is not mounted")
                catching_up = True
            changes = self._finder.everything() if catching_up else self._finder.recent()
        except OSError as error:
            self.problem = (
                f"The watched folder {self.path} can't be read: {error.strerror}. Check the path "
                "and the network share. Watching resumes by itself."
            )
            return False
        self._removed.update(path for path, stamp in changes.items() if stamp is None)
        self._queue.add(changes, backlog=catching_up)
        self._device, self.problem = device, None
        return True
