"""The queue in which changed files wait until they are whole, and which keeps their order."""

import hashlib
import logging
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.limits import MAX_SCAN_BYTES
from drivers.formats.names import name_order
from drivers.formats.reading import read_file
from drivers.scan import Floats, Scan
from drivers.svc.changes import Changes, Stamp

log = logging.getLogger(__name__)

BATCH_FILES = 200
_BATCH_S = 0.3
_SETTLE_S = 0.09
_GATHER_S = 0.2
_LONGEST_WRITE_S = 60.0


@dataclass(frozen=True, eq=False)
class Arrival:
    """A file with either its scan or the reason why it has none."""

    path: Path
    data: bytes
    scan: Scan | None
    error: str | None
    backlog: bool = False
    """It was there at the start, or came while the folder was out of reach."""


@dataclass
class _Waiting:
    stamp: Stamp
    seen_s: float
    changed_s: float
    backlog: bool
    read_due_s: float = 0.0


@dataclass(frozen=True, slots=True)
class _Delivered:
    stamp: Stamp
    size: int
    digest: bytes
    had_scan: bool

    def covers(self, arrival: Arrival) -> bool:
        """The same bytes again, or a scan that has only grown a tail, are not a new scan."""
        data = arrival.data[: self.size] if self.had_scan else arrival.data
        return _digest(data) == self.digest


class ArrivalQueue:
    """An unfinished file holds back later ones for `hold_s`, and is an error after `give_up_s`.

    Both times run from its last change.
    """

    def __init__(self, hold_s: float, give_up_s: float) -> None:
        self._hold_s = hold_s
        self._give_up_s = give_up_s
        self._waiting: dict[Path, _Waiting] = {}
        self._delivered: dict[Path, _Delivered] = {}
        self._grids: dict[str, Floats] = {}
        self._added_s = -np.inf

    def add(self, changes: Changes, *, backlog: bool) -> None:
        now_s = time.monotonic()
        if backlog:
            for waiting in self._waiting.values():
                waiting.backlog = True
        new = []
        for path, stamp in changes.items():
            delivered = self._delivered.get(path)
            if stamp is None:
                self._waiting.pop(path, None)
                self._delivered.pop(path, None)
            elif path not in self._waiting and not (delivered and delivered.stamp == stamp):
                new.append((stamp.modified_ns, name_order(str(path)), path, stamp))
        for modified_ns, _, path, stamp in sorted(new):
            # A share's clock may differ from ours, so it is trusted only to spare old files a wait.
            idle_s = max(0.0, time.time() - modified_ns / 1e9) if backlog else 0.0
            self._waiting[path] = _Waiting(stamp, now_s, now_s - idle_s, backlog)
            self._added_s = now_s - idle_s

    def take(self) -> list[Arrival]:
        """The next files that are ready, in the order in which they were scanned."""
        now_s = time.monotonic()
        batch: list[Arrival] = []
        for path, waiting in list(self._waiting.items()):
            # Files copied in together may come in any order, so they go out together.
            if now_s - self._added_s < _SETTLE_S and now_s - waiting.seen_s < _GATHER_S:
                break
            if arrival := self._ready(path, waiting, now_s):
                batch += [arrival] if self._deliver(arrival, waiting) else []
            elif (
                now_s - waiting.changed_s < self._hold_s
                and now_s - waiting.seen_s < _LONGEST_WRITE_S
            ):
                break
            if len(batch) == BATCH_FILES or time.monotonic() - now_s > _BATCH_S:
                break
        return sorted(batch, key=_scan_order)

    def _ready(self, path: Path, waiting: _Waiting, now_s: float) -> Arrival | None:
        if _changed(path, waiting):
            return None
        idle_s = now_s - waiting.changed_s
        if idle_s < _SETTLE_S or now_s < waiting.read_due_s:
            return None
        arrival = _read(path, waiting.backlog)
        if _changed(path, waiting):
            return None
        # It is read again even if its stamp stands still, as a share's stamps can lag.
        waiting.read_due_s = now_s + min(idle_s / 4, 2.0)
        return arrival if idle_s >= self._give_up_s or self._looks_whole(arrival) else None

    def _looks_whole(self, arrival: Arrival) -> bool:
        """A text file can stop near its end and still be readable, so this asks for more."""
        scan = arrival.scan
        if scan is None or (scan.format != "asd" and not _ends_a_line(arrival.data)):
            return False
        count, last = len(scan.wavelengths_nm), self._grids.get(scan.instrument, np.empty(0))
        return not (count < len(last) and np.array_equal(scan.wavelengths_nm, last[:count]))

    def _deliver(self, arrival: Arrival, waiting: _Waiting) -> bool:
        """Take a file off the queue, and say whether it is news."""
        # A file that couldn't be opened stays, because a lock can lift with no change to its stamp.
        if arrival.data or waiting.stamp.size == 0 or waiting.stamp.size > MAX_SCAN_BYTES:
            del self._waiting[arrival.path]
        earlier = self._delivered.get(arrival.path)
        if earlier and earlier.covers(arrival):
            return False
        self._delivered[arrival.path] = _Delivered(
            waiting.stamp, len(arrival.data), _digest(arrival.data), arrival.scan is not None
        )
        if arrival.scan:
            self._grids[arrival.scan.instrument] = arrival.scan.wavelengths_nm
        return True


def _changed(path: Path, waiting: _Waiting) -> bool:
    try:
        stamp = Stamp.of(path.stat())
    except OSError:
        return False  # Reading it will name the cause.
    if stamp == waiting.stamp:
        return False
    waiting.stamp, waiting.changed_s, waiting.read_due_s = stamp, time.monotonic(), 0.0
    return True


def _read(path: Path, backlog: bool) -> Arrival:
    data = b""
    try:
        if path.stat().st_size > MAX_SCAN_BYTES:
            raise FileFormatError(
                f"{path.name} is over {MAX_SCAN_BYTES >> 20} MB, too large to be one scan. "
                "Move it out of the watched folder."
            )
        data = path.read_bytes()
        scan = read_file(path.name, data)
        if isinstance(scan, Scan):
            return Arrival(path, data, scan, None, backlog)
        error = f"{path.name} is a table, not an instrument's file. Import it instead."
    except OSError as cause:
        error = (
            f"{path.name} can't be opened: {cause.strerror}. "
            "Close the program that holds it, or check its permissions."
        )
    except FileFormatError as cause:
        error = str(cause)
    except Exception as cause:  # A reader's own fault must not hold up the files behind this one.
        log.exception("Reading %r failed", path.name)
        error = f"{path.name} can't be read ({cause!r:.200}). Save the scan again."
    return Arrival(path, data, None, error, backlog)


def _ends_a_line(data: bytes) -> bool:
    return data[-4:].rstrip(b"\0\x1a").endswith(b"\n")


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _scan_order(arrival: Arrival) -> tuple[datetime, list[str]]:
    taken_at = arrival.scan.taken_at if arrival.scan else None
    return taken_at or datetime.min, name_order(str(arrival.path))
