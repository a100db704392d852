"""Connections and transactions, on SQLite or Postgres."""

import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import filelock
from sqlalchemy import Connection, Insert, Table, event, exc

from app import progress
from app.errors import UnavailableError
from app.store.claims import Claims
from app.store.engines import postgres_engine, sqlite_engine, url_of

__all__ = ["Connection", "Database", "insert_new"]

WAIT_S = 30
_NO_PRIVILEGE, _TABLE_EXISTS = "42501", "42P07"


class Database:
    def __init__(self, where: str | Path, *, unshared: bool = False) -> None:
        """`where` is a URL, or the path of a SQLite file.

        `unshared` locks all others out of the file, which SQLite can then read on a full disk.
        """
        self.url = url_of(where)
        self.file: Path | None = None
        self._no_room = threading.Event()
        if self.url.drivername == "sqlite":
            self.file = Path(str(self.url.database))
            self._engine = sqlite_engine(self.url, WAIT_S, no_room=self._no_room, unshared=unshared)
            self._turn = threading.Lock()
            self._writer = filelock.FileLock(
                f"{self.file}.lock", timeout=WAIT_S, poll_interval=0.002, thread_local=False
            )
        else:
            self._engine = postgres_engine(self.url, WAIT_S)
        self.claims = Claims(self._engine, self.file, self._unavailable)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                if work := progress.current():
                    # Stopped in any later hook, the connection is dropped with no rollback.
                    event.listen(connection, "before_execute", lambda *_: work.stop_if_cancelled())
                try:
                    yield connection
                except (progress.Cancelled, KeyboardInterrupt) as stop:
                    # Generators that were reading must close their cursors before this closes.
                    traceback.clear_frames(stop.__traceback__)
                    raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if _is_our_fault(error):
                raise
            raise self._unavailable(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see the database as it stood at the first of them."""
        with self.read() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends."""
        if self._no_room.is_set():
            self._engine.dispose()  # There may be room by now, which only a new connection finds.
        with self.read() as connection:
            if not self.file:
                with connection.begin():
                    yield connection
                return
            with self._only_writer(), connection.begin():
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                self._no_room.clear()
                yield connection

    @contextmanager
    def rebuild(self) -> Iterator[Connection]:
        """A write that may drop a table that others refer to, and put a new one in its place.

        SQLite allows that only with foreign keys off, so the caller checks them before it ends.
        """
        if not self.file:
            with self.write() as connection:
                yield connection
            return
        with self.read() as connection, self._only_writer():
            connection.detach()  # It must never serve another write from the pool.
            with connection.begin():
                # Before BEGIN: inside a transaction this pragma does nothing, and says nothing.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    def close(self) -> None:
        self.claims.close()
        self._engine.dispose()

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        """Many SQLite builds can corrupt a WAL database when one connection checkpoints while
        another writes. A checkpoint runs inside COMMIT but after SQLite's own write lock is gone,
        so these locks are held until COMMIT has returned."""
        if not self._turn.acquire(timeout=WAIT_S):
            raise self._unavailable(TimeoutError())
        try:
            try:
                self._writer.acquire()
            except OSError as error:
                raise self._unavailable(error) from error
            try:
                yield
            finally:
                self._writer.release()
        finally:
            self._turn.release()

    def _unavailable(self, error: Exception) -> UnavailableError:
        cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
        if isinstance(error, TimeoutError):
            cause = f"another writer has held it for {WAIT_S} s"
        elif cause == "disk I/O error" or self._no_room.is_set():
            cause += "; the disk may be full or failing"
        elif cause in ("file is not a database", "database disk image is malformed"):
            cause += ". Stop Orelight, move that file aside, and restore a backup"
        named = f" {self.file}" if self.file else ""
        return UnavailableError(
            f"The database{named} is unavailable: {cause}", "database_unavailable"
        )


def insert_new(connection: Connection, table: Table) -> Insert:
    """An INSERT that passes over rows whose key is already there."""
    return _insert_new(connection.dialect.name, table)


@cache
def _insert_new(dialect: str, table: Table) -> Insert:
    if dialect == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table).on_conflict_do_nothing()
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table).on_conflict_do_nothing()


def _is_our_fault(error: Exception) -> bool:
    if isinstance(error, exc.ProgrammingError):
        return getattr(error.orig, "sqlstate", None) not in (_NO_PRIVILEGE, _TABLE_EXISTS)
    return isinstance(error, exc.IntegrityError | exc.DataError)
