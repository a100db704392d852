"""Many rows or values in one statement."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

import orjson
from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    bindparam,
    literal,
    select,
)
from sqlalchemy import column as column_named
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from app.store import postgres, statistics

_WORTH_ONE_STATEMENT = 4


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
    if not rows:
        return
    dialect, on_conflict = connection.dialect.name, _on_conflict(table, or_skip, or_update)
    if dialect == "sqlite" or len(rows) < _WORTH_ONE_STATEMENT:
        connection.exec_driver_sql(_insert_one(dialect, table) + on_conflict, rows)
    elif on_conflict:
        once = _last_of_each_key(table, rows) if or_update else rows
        postgres.insert_all(connection, table, once, on_conflict)
    else:
        postgres.copy_in(connection, table, rows)
    statistics.note_added(connection, table, rows)


def among(column: ColumnElement[Any], texts: Iterable[str | None]) -> ColumnElement[bool]:
    """As IN, but with one parameter however many texts there are: SQLite limits their number."""
    return column.in_(_elements(literal(listed(texts), Text)))


def keyed(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """As `among`, for an indexed column in a statement that is built once. The parameter takes
    `listed(texts)`. Postgres looks each one up, even where its statistics are out of date."""
    return _Keyed(column, _elements(bindparam(parameter)).scalar_subquery()).as_comparison(1, 2)


def listed(texts: Iterable[str | None]) -> str:
    return orjson.dumps(list(texts)).decode()


def _elements(given: BindParameter[str]) -> Select[Any]:
    return select(column_named("value")).select_from(_Elements(given))


class _Keyed(FunctionElement[bool]):
    name = "keyed"
    inherit_cache = True


@compiles(_Keyed)
def _spell_keyed(element: _Keyed, compiler: SQLCompiler, **options: Any) -> str:
    column, keys = (compiler.process(each, **options) for each in element.clauses)
    is_sqlite = compiler.dialect.name == "sqlite"
    return f"{column} IN {keys}" if is_sqlite else f"{column} = ANY(ARRAY{keys})"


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


def _last_of_each_key(table: Table, rows: Sequence[postgres.Row]) -> list[postgres.Row]:
    """One statement may not change a row twice."""
    key = itemgetter(*map(table.c.keys().index, table.primary_key.columns.keys()))
    return list({key(row): row for row in rows}.values())


@cache
def _insert_one(dialect: str, table: Table) -> str:
    marks = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(table.c))
    return f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) VALUES ({marks})"


@cache
def _on_conflict(table: Table, or_skip: bool, or_update: tuple[str, ...]) -> str:
    if or_update:
        key = ", ".join(column.name for column in table.primary_key)
        changes = ", ".join(f"{name} = excluded.{name}" for name in or_update)
        return f" ON CONFLICT ({key}) DO UPDATE SET {changes}"
    return " ON CONFLICT DO NOTHING" if or_skip else ""
