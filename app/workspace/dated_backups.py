"""The backups that the service makes by itself, in a folder that belongs to this computer."""

import logging
import platform
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, ValidationError

from app.change import changing
from app.domain.events import Actor, Event
from app.errors import REFUSALS, ConflictError, InvalidError, UnavailableError
from app.progress import Cancelled, Progress, Work
from app.settings import Settings
from app.site import Site
from app.store import copying
from app.workspace import backups

log = logging.getLogger(__name__)

EVERY = timedelta(hours=1)
NEWEST_KEPT, DAYS_KEPT, MONTHS_KEPT = 3, 7, 6
_LOOK_EVERY_S, _RETRY_AFTER_S = 60, 600
_LEFT_FREE_BYTES = 1_000_000_000
_BACKING_UP = "Backing up"
_GROWING = ("measurements", "signals", "results", "events", "edits")


class _Record(BaseModel):
    """A file in the data folder, so that no restore or merge takes it to another computer."""

    folder: Path | None = None
    off: bool = False
    prefix: str = ""
    """Tells this installation's backups from others in the same folder."""
    last_file: Path | None = None
    last_at: datetime | None = None
    rows: dict[str, int] = {}
    failure: str | None = None


@dataclass(frozen=True)
class BackupStatus:
    folder: str | None
    last_file: str | None
    last_at: datetime | None
    age: str
    """Such as `3 hours ago`, or `never`."""
    up_to_date: bool
    """Nothing has been stored since the last."""
    problem: str | None
    same_disk: bool
    """No folder has been chosen, so they are kept in the data folder and would be lost with it."""
    running: bool = False
    progress: Progress | None = None


@dataclass(frozen=True)
class BackupFolderChosen(Event):
    pass


def age(settings: Settings) -> str:
    """It touches no drive but the data's own, so that every page can show it."""
    record = _read(settings)
    if not (record.last_at and record.last_file):
        return "never"
    same_disk = record.last_file.parent == _own_folder(settings)
    return _ago(record.last_at) + ", same disk" * same_disk


def _ago(at: datetime) -> str:
    minutes = (datetime.now(UTC) - at) // timedelta(minutes=1)
    for noun, length in (("day", 24 * 60), ("hour", 60), ("minute", 1)):
        if (count := minutes // length) > 0:
            return f"{count} {noun}{'s' * (count != 1)} ago"
    return "just now"


def status(site: Site) -> BackupStatus:
    record = _read(site.settings)
    place = _place(site, record)
    folder, last_file = (str(each) if each else None for each in (place, record.last_file))
    same_disk = place != record.folder
    problem = _missing(record) or record.failure
    current = record.rows == _rows(site)
    return BackupStatus(
        folder, last_file, record.last_at, age(site.settings), current, problem, same_disk
    )


def examine(site: Site) -> str:
    """For the doctor."""
    found = status(site)
    if not found.folder:
        return "none are made by themselves. Choose a folder with `orelight backups --folder`"
    last = f"The last was made {found.age}" if found.last_at else "None has been made yet"
    if found.problem:
        raise UnavailableError(f"{found.problem} {last}.")
    advice = ". Choose a folder on another drive with `orelight backups --folder`"
    return f"kept in {found.folder}. {last}{advice * found.same_disk}"


def choose(site: Site, folder: Path | None, actor: Actor) -> None:
    """None stops the backups, and leaves those that were made."""
    if folder:
        try:
            if not folder.is_absolute():
                raise InvalidError(f"Give the folder's whole path, not {folder}.", "no_such_folder")
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InvalidError(
                f"Orelight can't write into {folder} ({error.strerror}). Make the folder first, "
                "and check that its drive is plugged in.",
                "no_such_folder",
            ) from error
    record = _read(site.settings)
    if (folder, not folder) == (record.folder, record.off):
        return
    computer = re.sub(r"[^A-Za-z0-9]+", "-", platform.node())[:30]
    prefix = record.prefix or f"orelight-{computer}-{secrets.token_hex(2)}"
    with changing(site, actor) as change:
        change.record(None, BackupFolderChosen(str(folder or "none")))
        _amend(site.settings, folder=folder, off=not folder, prefix=prefix, rows={}, failure=None)


def make(site: Site, at: datetime | None = None) -> Path:
    """One more backup, and then fewer of the old ones."""
    record, at = _read(site.settings), at or datetime.now(UTC)
    if not (folder := _place(site, record)):
        raise ConflictError("Choose a folder for the backups first.", "no_backup_folder")
    if missing := _missing(record):
        raise UnavailableError(missing, "backup_folder_missing")
    prefix, rows = record.prefix or "orelight", _rows(site)
    file = folder / f"{prefix}-{at.astimezone():%Y%m%d-%H%M%S}.backup"
    try:
        if not record.folder:
            _make_own_folder(site, folder)
        backups.back_up(site.settings, file)
    except (*REFUSALS, OSError) as error:
        _amend(site.settings, failure=f"The last try at a backup failed: {error}")
        raise
    _amend(site.settings, last_file=file, last_at=at, rows=rows, failure=None)
    _thin_out(file, prefix, with_history=bool(record.folder))
    return file


def is_due(site: Site, at: datetime) -> bool:
    record = _read(site.settings)
    if not _place(site, record) or _missing(record):
        return False
    with site.read() as connection:
        if not (record.folder or copying.holds_data(connection)):
            return False
    if not (record.rows and record.last_at and record.last_file and record.last_file.exists()):
        return True
    # A clock that has been put back must not stop the backups.
    return abs(at - record.last_at) >= EVERY and record.rows != _rows(site)


class Keeper:
    def __init__(self, site: Site) -> None:
        self._site, self._woken = site, threading.Event()
        self._work: Work | None = None
        self._asked: Work | None = None
        self._stopping = False

    def status(self) -> BackupStatus:
        work = self._asked or self._work
        return replace(
            status(self._site), running=bool(work), progress=work.progress if work else None
        )

    def back_up_now(self) -> None:
        self._asked = Work(_BACKING_UP)
        self._woken.set()

    def cancel(self) -> None:
        """One that is due is tried again later, as after a failure."""
        for work in filter(None, (self._asked, self._work)):
            work.cancel()

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """The service doesn't wait for a backup to end. The next one clears away what it left."""
        threading.Thread(target=self._keep, name="backups", daemon=True).start()
        try:
            yield
        finally:
            self._stopping = True
            self._woken.set()

    def _keep(self) -> None:
        self._woken.wait(_LOOK_EVERY_S)  # The first minute's work is the user's.
        while not self._stopping:
            self._woken.clear()
            pause_s = _LOOK_EVERY_S
            try:
                if self._asked or is_due(self._site, datetime.now(UTC)):
                    self._work, self._asked = self._asked or Work(_BACKING_UP), None
                    with self._work.watched():
                        make(self._site)
            except Cancelled:
                pause_s = _RETRY_AFTER_S
            except Exception as error:  # Whatever it was, the next backup must still be tried.
                unforeseen = not isinstance(error, (*REFUSALS, OSError))
                log.warning("No backup was made: %s", error, exc_info=unforeseen)
                pause_s = _RETRY_AFTER_S
            self._work = None
            self._woken.wait(pause_s)


def _place(site: Site, record: _Record) -> Path | None:
    """Until a folder is chosen, a laptop's backups at least outlive a damaged database file."""
    if record.folder or record.off or not site.database.file:
        return record.folder
    return _own_folder(site.settings)


def _own_folder(settings: Settings) -> Path:
    return settings.folder(create=False).absolute() / "backups"


def _make_own_folder(site: Site, folder: Path) -> None:
    """Backups that nobody asked for must never take the room that the work needs."""
    folder.mkdir(mode=0o700, exist_ok=True)
    size = site.database.file.stat().st_size if site.database.file else 0
    if shutil.disk_usage(folder).free < 2 * size + _LEFT_FREE_BYTES:
        raise UnavailableError(
            "The data's own disk is nearly full. Choose a folder on another drive.", "disk_failed"
        )


def _thin_out(made: Path, prefix: str, *, with_history: bool) -> None:
    files = sorted(made.parent.glob(f"{prefix}-{'[0-9]' * 8}-{'[0-9]' * 6}.backup"))
    kept = {made, *files[-NEWEST_KEPT:]}
    for digits, count in ((8, DAYS_KEPT), (6, MONTHS_KEPT)) if with_history else ():
        last_of_each = {file.name[: len(prefix) + 1 + digits]: file for file in files}
        kept.update(list(last_of_each.values())[-count:])
    for file in set(files) - kept:
        with suppress(OSError):  # One that is open elsewhere goes next time.
            file.unlink()


def _missing(record: _Record) -> str | None:
    with suppress(OSError):  # As from a drive that is not ready, or a share out of reach.
        if record.folder is None or record.folder.is_dir():
            return None
    return f"The backup folder {record.folder} is missing. Plug its drive in, or choose another."


def _rows(site: Site) -> dict[str, int]:
    with site.read() as connection:
        return copying.count_rows(connection, _GROWING)


def _file(settings: Settings) -> Path:
    return settings.folder(create=False) / "backups.json"


def _read(settings: Settings) -> _Record:
    try:
        return _Record.model_validate_json(_file(settings).read_bytes())
    except FileNotFoundError:
        return _Record()
    except (OSError, ValidationError):
        return _Record(failure=f"{_file(settings)} can't be read. Choose the folder again.")


def _amend(settings: Settings, **changes: object) -> None:
    draft = settings.folder() / f"backups.{secrets.token_hex(4)}.part"
    draft.write_text(_read(settings).model_copy(update=changes).model_dump_json(), "utf-8")
    draft.replace(_file(settings))
