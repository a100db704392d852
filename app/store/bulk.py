"""Many rows or values in one statement."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import orjson
from sqlalchemy import BindParameter, ColumnElement, Connection, Table, Text, literal, select
from sqlalchemy import column as column_named
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


def insert_tuples(
    connection: Connection,
    table: Table,
    rows: Sequence[tuple[object, ...]],
    *,
    or_skip: bool = False,
    or_update: tuple[str, ...] = (),
) -> None:
    """Rows are in the table's column order, and go to the driver as they are.

    SQLAlchemy's work on each row's parameters costs more than the database's own. Where a row's
    key is already there, `or_skip` passes over it, and `or_update` sets the columns named.
    """
    if rows:
        statement = _statement(connection.dialect.name, table, or_skip, or_update)
        connection.exec_driver_sql(statement, rows)


def among(
    column: ColumnElement[Any], texts: Iterable[str | None] | BindParameter[str]
) -> ColumnElement[bool]:
    """As IN, but with one parameter however many texts there are: SQLite limits their number.

    A statement that is built once takes a parameter here, and `listed(texts)` as its value.
    """
    given = texts if isinstance(texts, BindParameter) else literal(listed(texts), Text)
    return column.in_(select(column_named("value")).select_from(_Elements(given)))


def listed(texts: Iterable[str | None]) -> str:
    return orjson.dumps(list(texts)).decode()


class _Elements(FunctionElement[str]):
    """A JSON list as a table whose one column is `value`."""

    name = "elements"
    inherit_cache = True


@compiles(_Elements)
def _spell_elements(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"json_each({text})"
    return f"json_array_elements_text(CAST({text} AS json))"


@cache
def _statement(dialect: str, table: Table, or_skip: bool, or_update: tuple[str, ...]) -> str:
    names = table.c.keys()
    marks = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(names))
    statement = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({marks})"
    if or_update:
        key = ", ".join(column.name for column in table.primary_key)
        changes = ", ".join(f"{name} = excluded.{name}" for name in or_update)
        return f"{statement} ON CONFLICT ({key}) DO UPDATE SET {changes}"
    return f"{statement} ON CONFLICT DO NOTHING" if or_skip else statement
