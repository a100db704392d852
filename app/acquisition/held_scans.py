"""A sample's finished scans, in a file of their own, in case the database can't take them.

The file is made before the first scan and then only overwritten, so a full disk has room for it.
"""

import os

from app import limits
from app.acquisition.state import Run
from app.ingest.averaging import RawScan, raw_scan
from app.settings import Settings
from app.store.scans import digest_of
from drivers.formats.packed import unpack

_ROOM_BYTES = limits.REPEATS * 32 * 1024


class HeldScans:
    """One line with the run's id, a checksum and each scan's length, and then the scans."""

    def __init__(self, settings: Settings, station: str) -> None:
        self._settings = settings
        self._file = (
            settings.folder(create=False)
            / f"held-scans-{digest_of(station.encode(errors='replace'))[:8]}"
        )

    def make_room(self) -> None:
        self._settings.folder()
        self._file.touch(mode=0o600)
        if (lacking := _ROOM_BYTES - self._file.stat().st_size) > 0:
            with self._file.open("ab") as file:
                file.write(bytes(lacking))

    def keep(self, run: Run) -> None:
        contents = [each.original.content for each in run.readings]
        body = b"".join(contents)
        head = " ".join((run.id, digest_of(body), *(str(len(each)) for each in contents)))
        with self._file.open("r+b") as file:
            file.write(f"{head}\n".encode() + body)
            file.flush()
            os.fsync(file.fileno())

    def of(self, run: Run) -> list[RawScan]:
        """None, unless all of this very run's scans were kept."""
        if not self._file.exists():
            return []
        with self._file.open("rb") as file:
            if file.read(len(run.id)) != run.id.encode():
                return []
            digest, *sizes = file.readline().split()
            contents = [file.read(int(size)) for size in sizes]
        if digest_of(b"".join(contents)).encode() != digest:
            return []
        return [raw_scan(f"scan {n}", each, unpack(each)) for n, each in enumerate(contents, 1)]
