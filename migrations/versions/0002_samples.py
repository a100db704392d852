"""Samples, holes, instruments, analytes, targets and people become records of their own.

The tables that change are copied aside as `old_NAME`, made anew, and filled from those copies.
The four that hold spectra and files are far larger, so they stay in place and only gain columns.
"""

from alembic import context, op
from sqlalchemy import Connection, Table, inspect
from sqlalchemy.schema import CreateColumn, CreateTable

from migrations.to_0002 import convert, stamps
from migrations.to_0002.tables import metadata

revision = "0002"
down_revision = "0001"

_IN_PLACE = {"files", "grids", "signals", "white_references"}
_REPLACED = (
    *("models", "campaigns", "measurements", "results", "processings", "scans", "assays"),
    *("events", "replies", "jobs", "job_parts"),
)


def upgrade() -> None:
    connection, say = op.get_bind(), context.config.attributes["progress"]
    steps = {
        "Setting the old tables aside": _set_aside,
        "Making the new tables": _make_tables,
        "Campaigns and models": convert.campaigns,
        "Samples, measurements and assays": convert.measurements,
        "Scans and recipes": convert.scans,
        "Results": convert.results,
        "History and jobs": _history,
        "Indexing and checking": _finish,
    }
    for number, (doing, step) in enumerate(steps.items(), 1):
        say(f"  {number} of {len(steps)}: {doing}")
        step(connection)


def _set_aside(connection: Connection) -> None:
    # CASCADE drops the foreign keys that refer to a table, and no rows.
    cascade = "CASCADE" if _is_postgres(connection) else ""
    for name in _REPLACED:
        connection.exec_driver_sql(f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
        connection.exec_driver_sql(f"DROP TABLE {name} {cascade}")


def _make_tables(connection: Connection) -> None:
    """With no indexes yet and, on Postgres, no foreign keys: both are quicker to add at the end."""
    foreign_keys = () if _is_postgres(connection) else None
    for table in metadata.sorted_tables:
        if table.name in _IN_PLACE:
            _add_columns(connection, table)
        else:
            connection.execute(CreateTable(table, include_foreign_key_constraints=foreign_keys))


def _add_columns(connection: Connection, table: Table) -> None:
    present = {column["name"] for column in inspect(connection).get_columns(table.name)}
    for column in (each for each in table.c if each.name not in present):
        definition = str(CreateColumn(column).compile(connection))
        if not _is_postgres(connection):  # SQLite takes a foreign key only with its column.
            for key in column.foreign_keys:
                definition += f" REFERENCES {key.column.table.name} ({key.column.name})"
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def _history(connection: Connection) -> None:
    convert.history(connection)
    stamps.edits(connection)


def _finish(connection: Connection) -> None:
    for name in _REPLACED:
        connection.exec_driver_sql(f"DROP TABLE old_{name}")
    for table in metadata.sorted_tables:
        for index in sorted(table.indexes, key=lambda index: str(index.name)):
            index.create(connection, checkfirst=table.name in _IN_PLACE)
        if _is_postgres(connection):
            _add_foreign_keys(table)
    if _is_postgres(connection):  # Compressing a scan's file takes longer than all else done to it.
        connection.exec_driver_sql("ALTER TABLE files ALTER content SET STORAGE EXTERNAL")
    # Statistics of empty tables would mislead the planner as soon as they fill.
    if _is_postgres(connection) and connection.exec_driver_sql("TABLE results LIMIT 1").first():
        connection.exec_driver_sql("ANALYZE samples, measurements, signals, results, scans, assays")


def _add_foreign_keys(table: Table) -> None:
    for key in sorted(table.foreign_key_constraints, key=lambda key: list(key.column_keys)):
        if not {table.name, key.referred_table.name} <= _IN_PLACE:
            referred = [element.column.name for element in key.elements]
            op.create_foreign_key(
                None, table.name, key.referred_table.name, list(key.column_keys), referred
            )


def _is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
