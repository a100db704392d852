"""A backup as a file: its checksum, and the folder in which it is worked on."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

# SQLite's checks see a damaged structure but not a changed number, so a backup carries a checksum
# of all that follows SQLite's header. It sits in the header's field for users, `user_version`.
_HEADER_BYTES, _CHECKSUM_AT = 100, 60
_NO_CHECKSUM = bytes(4)
_SCRATCH, _TOKEN_BYTES = "orelight-unfinished-", 8


def seal(path: Path) -> None:
    checksum = _checksum(path)
    with path.open("r+b") as file:
        file.seek(_CHECKSUM_AT)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def is_intact(path: Path) -> bool:
    """A plain copy of a closed database has no checksum, and gets only SQLite's checks."""
    with path.open("rb") as file:
        file.seek(_CHECKSUM_AT)
        recorded = file.read(len(_NO_CHECKSUM))
    return recorded == _NO_CHECKSUM or recorded == _checksum(path)


def _checksum(path: Path) -> bytes:
    crc = 0
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc.to_bytes(len(_NO_CHECKSUM))


@contextmanager
def scratch(within: Path) -> Iterator[Path]:
    """A path for a copy of the data. What a kill leaves is in plain sight, until `sweep`."""
    sweep(within)
    folder = within.absolute() / f"{_SCRATCH}{secrets.token_hex(_TOKEN_BYTES)}"
    with _removed_after(folder):
        folder.mkdir(mode=0o700)
        yield folder / "backup.db"


def sweep(within: Path) -> None:
    """Remove the copies that killed backups and restores left here. A live one holds its lock."""
    named = _SCRATCH + "[0-9a-f]" * 2 * _TOKEN_BYTES
    left = {path.with_suffix("") for end in ("", ".lock") for path in within.glob(named + end)}
    hidden_by_0_1_0 = {path.parent for path in within.glob(".orelight-????????/backup.db")}
    for folder in left | hidden_by_0_1_0:
        with suppress(OSError), _removed_after(folder):
            pass


@contextmanager
def _removed_after(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(f"{folder}.lock", blocking=False)
    with lock:
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # Windows refuses, and there filelock removes the file itself.
                Path(lock.lock_file).unlink()
