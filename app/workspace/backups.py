"""Backups. One is a SQLite file with every table, whichever database it came from."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from app.errors import ConflictError, InvalidError, UnavailableError
from app.settings import Settings
from app.site import Site
from app.store import copying, schema
from app.store.database import Database

# SQLite's checks see a damaged structure but not a changed number, so a backup carries a checksum
# of all that follows SQLite's header. It sits in the header's field for users, `user_version`.
_HEADER_BYTES, _CHECKSUM_AT = 100, 60
_NO_CHECKSUM = bytes(4)


def back_up(site: Site, file: Path) -> None:
    """One consistent moment, taken while the service goes on. The file appears only when whole."""
    _refuse_existing(file)
    if not file.parent.is_dir():
        raise InvalidError(f"There is no folder {file.parent} to put the backup in.")
    with _scratch(file.parent) as draft:
        with closing(Database(draft)) as copy:
            schema.migrate(copy, for_service=False)
            with site.database.snapshot() as source, copy.write() as target:
                copying.replace_all(source, target)
        _seal(draft)
        _refuse_existing(file)
        draft.replace(file)


def restore(settings: Settings, file: Path, *, replace: bool) -> None:
    """All or nothing, also under a running server. The backup itself is never changed."""
    if Path(f"{file}-wal").exists():
        raise InvalidError(
            f"{file} is a working database, whose newest records are in {file.name}-wal. "
            "Run `orelight backup` on it, and restore that file."
        )
    with _scratch(settings.folder()) as copy:
        shutil.copyfile(file, copy)
        intact = _is_intact(copy)
        with closing(Database(copy)) as backup:
            if faults := _faults(backup) or ["its checksum is wrong"] * (not intact):
                raise InvalidError(f"{file} is damaged, or is not an Orelight backup: {faults[0]}")
            schema.migrate(backup, for_service=False)
            with closing(Database(settings.database())) as database:
                _fill(database, backup, replace)


def _fill(database: Database, backup: Database, replace: bool) -> None:
    schema.migrate(database)
    with backup.snapshot() as source, database.write() as target:
        copying.shut_out_others(target)
        if not replace and copying.holds_data(target):
            raise ConflictError(
                "The database already holds data, so nothing was restored. Restore into "
                "an empty one, or back this one up and then pass --replace."
            )
        copying.replace_all(source, target)


def _refuse_existing(file: Path) -> None:
    if file.exists():
        raise ConflictError(f"{file} already exists. Choose another name.")


def _faults(backup: Database) -> list[str]:
    try:
        with backup.read() as connection:
            return schema.damage(connection) if schema.version(connection) else ["it has no tables"]
    except UnavailableError as error:
        return [str(getattr(error.__cause__, "orig", error))]


def _seal(path: Path) -> None:
    checksum = _checksum(path)
    with path.open("r+b") as file:
        file.seek(_CHECKSUM_AT)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def _is_intact(path: Path) -> bool:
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
def _scratch(beside: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=beside, prefix=".orelight-") as folder:
        yield Path(folder).absolute() / "backup.db"
