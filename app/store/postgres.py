"""What makes Postgres quick, where it pays for each statement and each plan."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import JSON, Connection, Select, Table

from app.store.engines import reported_as_any_other

Row = Sequence[Any]
"""In its table's column order, with JSON as text."""

_TYPES = {str: "text", bytes: "bytea", bool: "bool", int: "int4", float: "float8"}


def copy_in(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    import psycopg

    driver: Any = connection.connection.driver_connection
    into, types = _layout(table)
    statement = f"COPY {into} FROM STDIN (FORMAT BINARY)"
    with reported_as_any_other(psycopg.Error), driver.cursor().copy(statement) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


def insert_all(connection: Connection, table: Table, rows: Sequence[Row], on_conflict: str) -> None:
    """COPY can't settle conflicts, so the rows go as one JSON text."""
    into, types = _layout(table)
    values = ", ".join(
        f"decode(r->>{at}, 'hex')" if kind == "bytea" else f"(r->>{at})::{kind}"
        for at, kind in enumerate(types)
    )
    connection.exec_driver_sql(
        f"INSERT INTO {into} SELECT {values} FROM jsonb_array_elements(%s::jsonb) r{on_conflict}",
        (orjson.dumps(rows, _plain, orjson.OPT_SERIALIZE_NUMPY).decode(),),
    )


def fetch_bytes(connection: Connection, query: Select[Any]) -> Sequence[Row]:
    """For rows that are mostly bytes, which Postgres would otherwise send as hexadecimal text."""
    if connection.dialect.name != "postgresql":
        return connection.execute(query).all()
    import psycopg

    driver: Any = connection.connection.driver_connection
    compiled = query.compile(connection)
    with reported_as_any_other(psycopg.Error), driver.cursor(binary=True) as cursor:
        return list(cursor.execute(str(compiled), compiled.params).fetchall())


def plan_by_key(connection: Connection, by_key: bool = True) -> None:
    """For the rest of a transaction that finds its rows by their keys. Otherwise each query is
    planned anew, and so is the check of each foreign key of each row.

    A plan that is kept must go by the indexes, however small the tables were when it was made.
    """
    if connection.dialect.name == "postgresql":
        mode, allowed = ("auto", "off") if by_key else ("force_custom_plan", "on")
        ways = (f"SET LOCAL enable_{way}={allowed}" for way in ("seqscan", "hashjoin", "mergejoin"))
        connection.exec_driver_sql(";".join([f"SET LOCAL plan_cache_mode={mode}", *ways]))


def _plain(value: bytes | tuple[object, ...]) -> object:
    return value.hex() if isinstance(value, bytes) else tuple(value)


@lru_cache(maxsize=64)
def _layout(table: Table) -> tuple[str, list[str]]:
    names = ", ".join(f'"{column.name}"' for column in table.c)
    kinds = (str if isinstance(c.type, JSON) else c.type.python_type for c in table.c)
    return f'"{table.name}" ({names})', [_TYPES[kind] for kind in kinds]
