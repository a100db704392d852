"""Where the database is, and how each kind is set up on connecting."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from app.errors import InvalidError

# Both ends notice a machine that has lost power within half a minute, and drop its locks.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}


def url_of(where: str | Path) -> URL:
    """No message repeats any part of the URL, which may hold a password."""
    if isinstance(where, Path):
        return URL.create("sqlite", database=str(where.resolve()))
    try:
        url = make_url(where)
    except (exc.ArgumentError, ValueError):
        raise InvalidError("ORELIGHT_DATABASE_URL is not a database URL.") from None
    backend, name = url.get_backend_name(), url.database
    if backend == "sqlite" and name and name != ":memory:":
        return url_of(Path(name).expanduser())
    if "@" in f"{url.host}{name}":
        raise InvalidError("In ORELIGHT_DATABASE_URL, write an @ of the password as %40.")
    if backend in ("postgresql", "postgres") and name:
        return url.set(drivername="postgresql+psycopg")
    raise InvalidError(
        "ORELIGHT_DATABASE_URL must be sqlite:///FILE or postgresql://USER@HOST/DATABASE."
    )


@contextmanager
def reported_as_any_other(driver_error: type[Exception]) -> Iterator[None]:
    """For calls that go straight to the driver, so that a full disk still reads as one."""
    try:
        yield
    except driver_error as error:
        raise exc.DBAPIError.instance(None, None, error, driver_error) from error


def sqlite_engine(url: URL, wait_s: float, *, no_room: Event, unshared: bool = False) -> Engine:
    """Sets `no_room` when a full disk leaves it a connection that can only read."""
    # SQLite would let every user read a new file. Its journals take this file's permissions.
    with suppress(FileExistsError):
        Path(str(url.database)).touch(mode=0o600, exist_ok=False)
    engine = create_engine(
        url,
        connect_args={"isolation_level": None, "timeout": wait_s},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, names: list[str], options: Any) -> object:
        try:
            return configured(sqlite3.connect(names[0], **options))
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
                raise
        # Even to read, SQLite fills a small file with the log's index, unless it is told not to.
        no_room.set()
        address = f"{Path(names[0]).as_uri()}?readonly_shm=1"
        return configured(sqlite3.connect(address, **options | {"uri": True}))

    def configured(connection: sqlite3.Connection) -> sqlite3.Connection:
        try:
            configure(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def configure(connection: sqlite3.Connection) -> None:
        if unshared:  # The log's index then lives in memory, and not in a file of its own.
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
        for pragma in ("page_size=4096", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")
        # One large import, or a long backup, must not leave a log of that size for good.
        connection.execute(f"PRAGMA journal_size_limit={64 * 2**20}")

    return engine


def postgres_engine(url: URL, wait_s: float) -> Engine:
    engine = create_engine(
        url,
        connect_args=_KEEPALIVES
        | {"connect_timeout": 5, "tcp_user_timeout": int(wait_s * 1000), "client_encoding": "utf8"},
        pool_pre_ping=True,
        pool_size=8,
        max_overflow=16,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(";".join(f"SET tcp_{name}={n}" for name, n in _KEEPALIVES.items()))
        # Campaigns and models differ too much in size for one cached plan to suit them all.
        connection.execute("SET plan_cache_mode=force_custom_plan; SET jit=off")
        connection.commit()

    return engine
