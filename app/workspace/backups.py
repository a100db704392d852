"""Backups. One is a SQLite file with every table, whichever database it came from."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from app import progress
from app.errors import ConflictError, InvalidError, NotFoundError, UnavailableError
from app.settings import Settings
from app.store import copying, schema, users
from app.store.database import Connection, Database
from app.workspace.backup_file import is_intact, scratch, seal

_WORTH_COUNTING = {
    "measurements": "measurement",
    "samples": "sample",
    "assays": "assay",
    "holes": "hole",
    "users": "user",
    "models": "model",
    "events": "recorded change",
}


def back_up(settings: Settings, file: Path) -> None:
    """One consistent moment, taken while the service goes on. The file appears only when whole.

    Nothing is written to the database, so one of an earlier release is not upgraded.
    """
    _refuse_existing(file)
    if not file.parent.is_dir():
        raise InvalidError(f"There is no folder {file.parent} to put the backup in.")
    with closing(schema.open_existing(settings.database(create=False))) as database:
        with database.read() as connection:
            version = str(schema.version(connection))
        with database.snapshot() as source:
            _write(source, version, file)


def restore(
    settings: Settings, file: Path, *, replace: bool, say: Callable[[str], None] = lambda _: None
) -> None:
    """All or nothing, also under a running server. What it replaces is first backed up."""
    with opened(file, settings.folder()) as backup, closing(Database(settings.database())) as own:
        schema.migrate(own)
        with own.write() as target, ExitStack() as reading:
            copying.shut_out_others(target)
            source = reading.enter_context(_without_revoked(backup, target))
            if copying.holds_data(target):
                loss = _loss(target, source)
                if not replace:
                    raise ConflictError(
                        f"The database already holds data, so nothing was restored. {loss} "
                        "Restore into an empty database, or pass --replace.",
                        "database_not_empty",
                    )
                say(loss)
                # Within the transaction, so that no write falls between the copy and the restore.
                _write(target, schema.HEAD, kept := _dated_name(settings.folder()))
                say(f"What the database held is kept in {kept}")
            people = sorted(person.name for person in users.present(source))
            copying.restore_all(source, target)
    if people:  # A new database can't know who has left since the backup.
        say(f"These people's keys work now. Remove any who have left: {', '.join(people)}")


def preview(settings: Settings, file: Path) -> str:
    """What restoring this backup would take away."""
    with opened(file, Path(tempfile.gettempdir())) as backup:
        try:
            own = schema.open_existing(settings.database(create=False))
        except NotFoundError:
            return "There is no database yet, so nothing would be lost."
        with closing(own):
            schema.migrate(own)
            with own.snapshot() as target, _without_revoked(backup, target) as source:
                return _loss(target, source)


@contextmanager
def opened(file: Path, work_in: Path) -> Iterator[Database]:
    """A checked copy of a backup, with today's schema. The backup itself is never changed."""
    if Path(f"{file}-wal").exists():
        raise InvalidError(
            f"{file} is a working database, whose newest records are in {file.name}-wal. "
            "Run `orelight backup` on it, and use that file."
        )
    with scratch(work_in) as copy:
        progress.tell("Checking the backup")
        shutil.copyfile(file, copy)
        intact = is_intact(copy)
        with closing(Database(copy)) as backup:
            if faults := _faults(backup) or ["its checksum is wrong"] * (not intact):
                raise InvalidError(
                    f"{file} is damaged, or is not an Orelight backup: {faults[0]}",
                    "backup_damaged",
                )
            schema.migrate(backup, for_service=False)
            yield backup


@contextmanager
def _without_revoked(backup: Database, own: Connection) -> Iterator[Connection]:
    with backup.write() as copy:
        copying.carry_revocations(own, copy)
    with backup.snapshot() as source:
        yield source


def _write(source: Connection, version: str, file: Path) -> None:
    with scratch(file.parent) as draft:
        with closing(Database(draft)) as copy:
            schema.migrate(copy, for_service=False, to=version)
            with copy.write() as target:
                copying.replace_all(source, target)
        seal(draft)
        _refuse_existing(file)
        draft.replace(file)


def _loss(own: Connection, backup: Connection) -> str:
    counts = {noun: copying.count_missing(own, backup, t) for t, noun in _WORTH_COUNTING.items()}
    lost = [f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n]
    if not lost:
        return "The backup has every measurement, assay and model that the database has."
    return f"Replacing the database loses what the backup lacks: {', '.join(lost)}."


def _dated_name(folder: Path) -> Path:
    stem = f"before-restore-{datetime.now():%Y%m%d-%H%M%S}"
    files = (folder / f"{stem}{f'-{n}' * (n > 1)}.backup" for n in count(1))
    return next(file for file in files if not file.exists())


def _refuse_existing(file: Path) -> None:
    if file.exists():
        raise ConflictError(f"{file} already exists. Choose another name.", "file_exists")


def _faults(backup: Database) -> list[str]:
    try:
        with backup.read() as connection:
            return schema.damage(connection) if schema.version(connection) else ["it has no tables"]
    except UnavailableError as error:
        return [str(getattr(error.__cause__, "orig", error))]
