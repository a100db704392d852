"""Names that only one of the processes on a database holds at a time."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Engine,
    exc,
    func,
    literal,
    select,
    true,
)

from app.errors import UnavailableError


class Claims:
    """Lock files beside a SQLite `file`, or else Postgres's advisory locks."""

    def __init__(
        self,
        engine: Engine,
        file: Path | None,
        unavailable: Callable[[Exception], UnavailableError],
    ) -> None:
        self._engine, self._file, self._unavailable = engine, file, unavailable
        self._claiming = threading.Lock()
        self._claimed_files: dict[str, filelock.BaseFileLock] = {}
        self._claimant: Connection | None = None
        self._held_by_claimant: set[str] = set()

    def claim(self, name: str) -> bool:
        """Whether this process, of all that share the database, now holds the name.

        It holds it until `release`, or until it dies in any way.
        """
        with self._claiming:
            if not self._file:
                return self._claim_in_postgres(name)
            if name not in self._claimed_files:
                lock = filelock.FileLock(f"{self._file}.{_number(name):x}.lock", thread_local=False)
                try:
                    lock.acquire(blocking=False)
                except filelock.Timeout:
                    return False
                except OSError as error:
                    raise self._unavailable(error) from error
                self._claimed_files[name] = lock
            return True

    def release(self, name: str) -> None:
        """Give up a name, however often it was claimed."""
        with self._claiming:
            if lock := self._claimed_files.pop(name, None):
                # While it is still held, or two others could each lock a file of this name.
                # Windows refuses that, and there filelock removes the file itself.
                with suppress(OSError):
                    Path(lock.lock_file).unlink()
                lock.release()
            elif name in self._held_by_claimant:
                self._held_by_claimant.remove(name)
                with suppress(UnavailableError):  # The claim ended with the connection.
                    self._ask(func.pg_advisory_unlock(_key(name)))

    def close(self) -> None:
        for name in list(self._claimed_files):
            self.release(name)
        self._drop_claimant()

    def _claim_in_postgres(self, name: str) -> bool:
        """Postgres counts claims and wants as many releases, so a name is not claimed twice."""
        if name in self._held_by_claimant:
            self._ask(true())  # If the connection was lost, so were its claims.
        if name not in self._held_by_claimant and self._ask(func.pg_try_advisory_lock(_key(name))):
            self._held_by_claimant.add(name)
        return name in self._held_by_claimant

    def _ask(self, question: Any) -> bool:
        """On the one connection that holds this process's claims."""
        if self._claimant is not None:
            try:
                return bool(self._claimant.scalar(select(question)))
            except exc.SQLAlchemyError:
                self._drop_claimant()  # Postgres may have restarted since the last question.
        try:
            self._claimant = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            return bool(self._claimant.scalar(select(question)))
        except exc.SQLAlchemyError as error:
            self._drop_claimant()
            raise self._unavailable(error) from error

    def _drop_claimant(self) -> None:
        if self._claimant is not None:
            self._claimant.invalidate()  # In the pool it would keep its locks.
            self._claimant.close()
            self._claimant = None
            self._held_by_claimant.clear()


def serialise(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Make writers that give the same name take turns. On SQLite all writers already do.

    Writers that are `shared` wait for the others, but not for each other.
    """
    if connection.dialect.name == "postgresql":
        lock = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        connection.exec_driver_sql(f"SELECT {lock}(%s::bigint)", (_number(name),))


def _key(name: str) -> ColumnElement[int]:
    return literal(_number(name), BigInteger)


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1
