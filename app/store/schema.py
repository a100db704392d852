"""Telling an empty, an older and a newer database apart, and migrating the first two."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from app.errors import ConflictError, NotFoundError, UnavailableError
from app.store.claims import serialise
from app.store.database import Database
from app.store.engines import url_of
from app.store.merging import stamping

HEAD = "0002"
"""The newest migration. Known here so that a usual start need not import Alembic."""

# Alembic keeps its connection in a global, and a server may back up while it merges.
_ONE_UPGRADE = threading.Lock()


def migrate(database: Database, *, for_service: bool = True, to: str = HEAD) -> None:
    """All in one transaction, so that a kill or a full disk leaves the schema it found.

    A database that is not for service, a backup, stays one file with no write-ahead log. Its
    upgrade is not announced, since that would read as if the user's own database were changing.
    """
    with database.read() as connection:
        current = version(connection) == to
        wants_log = for_service and database.file and _journal_mode(connection) != "wal"
    if current and not wants_log:
        return
    with _alone(database):
        if wants_log:
            _start_log(database)
        with database.rebuild() as connection:
            serialise(connection, "migrating")  # On Postgres a claim ends if its connection drops.
            if (found := version(connection)) != to:
                _upgrade(connection, found, to, aloud=for_service and bool(found))


@contextmanager
def _alone(database: Database) -> Iterator[None]:
    """With no limit on the wait, since a migration may take longer than any other write."""
    tries = 0
    while not database.claims.claim("migrate"):
        time.sleep(0.05)
        if (tries := tries + 1) == 60:
            _say("Waiting for another Orelight process to upgrade the database.")
    try:
        yield
    finally:
        database.claims.release("migrate")


def _start_log(database: Database) -> None:
    with database.write() as connection:
        # The journal mode is kept in the file, and can't be set inside a transaction.
        connection.exec_driver_sql("COMMIT")
        connection.exec_driver_sql("PRAGMA journal_mode=WAL").close()
        # A backup that was put to work no longer matches the checksum that it carries here.
        connection.exec_driver_sql("PRAGMA user_version=0")


def _upgrade(connection: Connection, found: str | None, to: str, *, aloud: bool) -> None:
    from alembic import command, config

    say = _say if aloud else lambda _: None
    say(f"Upgrading from schema {found} to {to}. If this is stopped, nothing is changed.")
    alembic = config.Config(attributes={"connection": connection, "progress": say})
    alembic.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    stamping.remove(connection)
    with _ONE_UPGRADE:
        command.upgrade(alembic, to)
    if to == HEAD:
        stamping.install(connection)
    if broken := orphans(connection):
        raise ConflictError(
            f"The database can't be upgraded, and was not changed: {broken[0]}. "
            "Move it aside, and restore a backup.",
            "database_damaged",
        )


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def open_existing(where: str | Path) -> Database:
    """For a command that only reads: a mistyped place must not become a new, empty database."""
    url = url_of(where)
    if url.drivername != "sqlite" or Path(str(url.database)).is_file():
        try:
            database = _holding_tables(Database(where))
        except UnavailableError as error:
            if not _lacks_room_to_share(error):
                raise
            database = _holding_tables(Database(where, unshared=True))
        if database:
            return database
    # The query may hold a password, and a URL prints its own as ***.
    place = url.database if url.drivername == "sqlite" else url.set("postgresql", query={})
    raise NotFoundError(
        f"There is no Orelight database at {place}, and none was made. Check ORELIGHT_DATA_DIR "
        "and ORELIGHT_DATABASE_URL. On a new installation, run `orelight serve` first.",
        "no_database",
    )


def _holding_tables(database: Database) -> Database | None:
    with ExitStack() as unless_kept:
        unless_kept.callback(database.close)
        with database.read() as connection:
            if version(connection) is None:
                return None
        unless_kept.pop_all()
    return database


def _lacks_room_to_share(error: UnavailableError) -> bool:
    """Even to read, SQLite makes a small file through which its processes share the log."""
    cause = getattr(error.__cause__, "orig", None)
    return getattr(cause, "sqlite_errorname", "").startswith(
        ("SQLITE_IOERR_SHM", "SQLITE_CANTOPEN")
    )


def version(connection: Connection) -> str | None:
    """None for an empty database. One from a newer release is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and not (found.isdigit() and len(found) == len(HEAD) and found <= HEAD):
        raise ConflictError(
            f"This database has schema {found}, from a newer release of Orelight than this one "
            f"(schema {HEAD}). Upgrade Orelight; the database was not changed.",
            "newer_database",
        )
    return found


def damage(connection: Connection) -> list[str]:
    """What SQLite's own checks find. Postgres has none that runs without an extension."""
    if connection.dialect.name != "sqlite":
        return []
    found = [str(row[0]) for row in connection.exec_driver_sql("PRAGMA integrity_check(5)")]
    return [line for line in found if line != "ok"] + orphans(connection)


def orphans(connection: Connection) -> list[str]:
    """The first broken reference, if any. Postgres never lets one in."""
    if connection.dialect.name != "sqlite":
        return []
    row = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    return [f"a row of {row[0]} refers to a missing row of {row[2]}"] if row else []


def _journal_mode(connection: Connection) -> str:
    return str(connection.exec_driver_sql("PRAGMA journal_mode").scalar())
