"""Copying every table from one database to another of either kind."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, delete, exc, func, select, update

from app import progress
from app.errors import ConflictError
from app.store import postgres, schema
from app.store.database import WAIT_S, insert_new
from app.store.engines import reported_as_any_other
from app.store.tables import campaigns, metadata, models, sign_outs, targets, users

Row = Sequence[Any]

# Rows that can be megabytes each are fetched few at a time.
_ROWS_AT_ONCE = {"files": 4, "models": 4}
_PAGES_AT_ONCE = 4096


def shut_out_others(connection: Connection, tables: Iterable[Table] = ()) -> None:
    """Of these tables or all, until the transaction ends. On SQLite a writer is alone already."""
    if connection.dialect.name != "postgresql":
        return
    # Others lock the tables in another order, so give way before that becomes a deadlock.
    connection.exec_driver_sql("SET LOCAL lock_timeout = '200ms'")
    until_s = time.monotonic() + WAIT_S
    while True:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK {_names(tables or metadata.sorted_tables)}")
            return
        except exc.OperationalError:
            if connection.invalidated or time.monotonic() > until_s:
                raise


def holds_data(connection: Connection) -> bool:
    """Whether anyone has stored or changed anything since the first start."""
    if connection.execute(select(func.count()).select_from(campaigns)).scalar_one() > 2:
        return True
    others = set(metadata.sorted_tables) - {campaigns, models, targets, sign_outs}
    return any(connection.scalar(select(1).select_from(table).limit(1)) for table in others)


def count_rows(connection: Connection, table_names: Iterable[str]) -> dict[str, int]:
    counts = {name: select(func.count()).select_from(metadata.tables[name]) for name in table_names}
    return {name: connection.execute(query).scalar_one() for name, query in counts.items()}


def count_missing(of: Connection, among: Connection, table_name: str) -> int:
    """How many of one database's rows have a key that the other lacks."""
    keys = select(*metadata.tables[table_name].primary_key)
    return len(set(of.execute(keys)) - set(among.execute(keys)))


def carry_revocations(own: Connection, backup: Connection) -> None:
    """Into the copy of a backup, so that restoring it revives no key or sign-in that has ended.

    A removed person whom the backup never knew is carried too, since a later backup may know them.
    """
    for person in own.execute(select(users).where(users.c.removed_at.is_not(None))):
        backup.execute(insert_new(backup, users), person._asdict())
        backup.execute(update(users).filter_by(id=person.id).values(removed_at=person.removed_at))
    for ended in own.execute(select(sign_outs)):
        backup.execute(insert_new(backup, sign_outs), ended._asdict())


def replace_all(source: Connection, target: Connection) -> None:
    """Both have the same schema, which may be an earlier release's."""
    tables = _tables(target)
    if source.dialect.name == "postgresql":
        # Before the snapshot begins, which would see the tables empty after a restore's TRUNCATE.
        source.exec_driver_sql(f"LOCK {_names(tables)} IN ACCESS SHARE MODE")
    total = sum(source.execute(select(func.count()).select_from(t)).scalar_one() for t in tables)
    done = 0

    def told(table: Table) -> Iterator[Sequence[Row]]:
        nonlocal done
        for rows in _rows(source, table):
            progress.tell("Copying", done := done + len(rows), total)
            yield rows

    with _emptied(target, tables):
        for table in tables:
            load(target, table, told(table))
        progress.tell("Checking the copy")


def restore_all(backup: Connection, target: Connection) -> None:
    """The last thing done in its transaction. One SQLite file takes another's pages whole."""
    if target.dialect.name != "sqlite":
        replace_all(backup, target)
        progress.committing()
        return
    pages: Any = backup.connection.driver_connection
    backup.exec_driver_sql("PRAGMA user_version=0")  # Its checksum won't hold once it is at work.
    backup.exec_driver_sql("COMMIT")
    # The copy is a transaction of its own. The caller's locks still keep other writers out.
    target.exec_driver_sql("COMMIT")

    def copied(_status: int, left: int, total: int) -> None:
        if left <= _PAGES_AT_ONCE:  # The last step commits.
            progress.committing()
        progress.tell("Copying", total - left, total)

    size = backup.exec_driver_sql("PRAGMA page_count").scalar_one()
    copied(0, size, size)
    with reported_as_any_other(sqlite3.Error):
        pages.backup(target.connection.driver_connection, pages=_PAGES_AT_ONCE, progress=copied)


@contextmanager
def _emptied(target: Connection, tables: list[Table]) -> Iterator[None]:
    """Foreign keys are checked only afterwards, since a row may refer to a later one."""
    if target.dialect.name == "sqlite":
        target.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
        for table in reversed(tables):
            target.execute(delete(table))
        yield
        return
    # DELETE would search the referring tables once for each row.
    target.exec_driver_sql(f"TRUNCATE {_names(tables)}")
    with keys_checked_after(target, tables):
        yield


@contextmanager
def keys_checked_after(target: Connection, tables: list[Table]) -> Iterator[None]:
    """Lets rows refer to missing ones meanwhile. On SQLite that takes `Database.rebuild`."""
    if target.dialect.name == "sqlite":
        yield
        if orphans := schema.orphans(target):
            raise ConflictError(f"Nothing was changed, because {orphans[0]}.", "database_damaged")
        return
    # Postgres checks a new foreign key in one join, and a standing one row by row.
    keys = target.exec_driver_sql(
        "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) "
        "FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
        ([table.name for table in tables],),
    ).all()
    for table_name, name, _ in keys:
        target.exec_driver_sql(f"ALTER TABLE {table_name} DROP CONSTRAINT {name}")
    yield
    analyse(target, tables)
    for table_name, name, definition in keys:
        target.exec_driver_sql(f"ALTER TABLE {table_name} ADD CONSTRAINT {name} {definition}")


def analyse(connection: Connection, tables: Iterable[Table]) -> None:
    """Postgres plans badly for tables that have grown within the transaction."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"ANALYZE {_names(tables)}")


def rows_at_once(table: Table) -> int:
    return _ROWS_AT_ONCE.get(table.name, 1000)


def load(target: Connection, table: Table, batches: Iterable[Sequence[Row]]) -> None:
    """Rows are in the table's column order, with JSON as text, and go to the driver as they are."""
    if target.dialect.name == "sqlite":
        marks = ", ".join("?" * len(table.c))
        statement = f"INSERT INTO {_names([table])} ({_columns(table)}) VALUES ({marks})"
        for rows in batches:
            target.exec_driver_sql(statement, list(map(tuple, rows)))
        return
    # Postgres stores no NUL in text, and 0.1.0 let one in from a file's header.
    mended = (
        [v.replace("\0", "\ufffd") if type(v) is str else v for v in row]
        for row in chain.from_iterable(batches)
    )
    postgres.copy_in(target, table, mended)


def _rows(source: Connection, table: Table) -> Iterator[Sequence[Row]]:
    query = f"SELECT {_columns(table, json_as_text=True)} FROM {_names([table])}"
    order = ", ".join(f'"{column.name}"' for column in table.primary_key)
    options = {"stream_results": True}
    with source.exec_driver_sql(f"{query} ORDER BY {order}", execution_options=options) as rows:
        yield from rows.partitions(rows_at_once(table))


def _tables(connection: Connection) -> list[Table]:
    """Each after those that it refers to."""
    if schema.version(connection) == schema.HEAD:
        return metadata.sorted_tables
    earlier = MetaData()
    earlier.reflect(connection, only=lambda name, _: name != "alembic_version")
    return earlier.sorted_tables


def _names(tables: Iterable[Table]) -> str:
    return ", ".join(f'"{table.name}"' for table in tables)


def _columns(table: Table, *, json_as_text: bool = False) -> str:
    return ", ".join(
        f'CAST("{c.name}" AS TEXT)' if json_as_text and isinstance(c.type, JSON) else f'"{c.name}"'
        for c in table.c
    )
