"""Triggers that stamp each changed value in `edits`, so that no way of changing one can forget to.

A stamp is later than every earlier one of its row, whatever the clock says. So a change always
outranks those that its database knew of, and a merge can tell who had seen what.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import JSON, Connection, LargeBinary, Table, delete, insert

from app.store.merging.rules import RULES
from app.store.tables import metadata, site_settings

_PAUSED = "merging"
_IS_ON = f"NOT EXISTS (SELECT 1 FROM site_settings WHERE name = '{_PAUSED}')"
_INSERT = "INSERT INTO edits (id, table_name, row_id, row_name, field, at_ms, was, became)"
_EDITED = [metadata.tables[name] for name, rule in RULES.items() if rule.rows == "edited"]


def install(connection: Connection) -> None:
    """After the last migration, so that the triggers know every column."""
    for table in _EDITED:
        spell = _for_sqlite if connection.dialect.name == "sqlite" else _for_postgres
        for statement in spell(table):
            connection.exec_driver_sql(statement)


def remove(connection: Connection) -> None:
    """Before a migration, whose changes are nobody's edits."""
    for table in _EDITED:
        connection.exec_driver_sql(
            f"DROP TRIGGER IF EXISTS stamp_{table.name}"
            if connection.dialect.name == "sqlite"
            else f"DROP FUNCTION IF EXISTS stamp_{table.name} CASCADE"
        )


@contextmanager
def paused(connection: Connection) -> Iterator[None]:
    """Within one transaction, which is all that ever sees the pause."""
    connection.execute(insert(site_settings), {"name": _PAUSED, "value": True})
    yield
    connection.execute(delete(site_settings).where(site_settings.c.name == _PAUSED))


def _for_sqlite(table: Table) -> list[str]:
    def as_json(row: str, name: str) -> str:
        if isinstance(table.c[name].type, JSON):
            return f"coalesce({row}.\"{name}\", 'null')"
        return f'json_quote({row}."{name}")'

    changes = " UNION ALL ".join(
        f"SELECT '{name}' AS field, {as_json('old', name)} AS was, {as_json('new', name)} AS became"
        f' WHERE old."{name}" IS NOT new."{name}"'
        for name in _watched(table)
    )
    now_ms = "round((julianday('now') - 2440587.5) * 86400000)"
    return [
        f"""CREATE TRIGGER stamp_{table.name} AFTER {_update_of(table)} WHEN {_IS_ON} BEGIN
        {_INSERT} SELECT lower(hex(randomblob(16))), {_row(table)}, field,
        max({now_ms}, {_next_ms(table)}), was, became FROM ({changes}); END"""
    ]


def _for_postgres(table: Table) -> list[str]:
    def as_json(row: str, name: str) -> str:
        return f"coalesce(to_json({row}.\"{name}\")::text, 'null')"

    changes = ", ".join(
        f"('{n}', {as_json('old', n)}, {as_json('new', n)})" for n in _watched(table)
    )
    now_ms = "round(extract(epoch FROM clock_timestamp()) * 1000)"
    return [
        f"""CREATE FUNCTION stamp_{table.name}() RETURNS trigger LANGUAGE plpgsql
        SET search_path FROM CURRENT AS $$ BEGIN
        {_INSERT} SELECT md5(random()::text || clock_timestamp()::text), {_row(table)}, field,
        greatest({now_ms}, {_next_ms(table)}), was, became
        FROM (VALUES {changes}) AS changes (field, was, became) WHERE was != became AND {_IS_ON};
        RETURN NULL; END $$""",
        f"""CREATE TRIGGER stamp_{table.name} AFTER {_update_of(table)}
        FOR EACH ROW EXECUTE FUNCTION stamp_{table.name}()""",
    ]


def _watched(table: Table) -> list[str]:
    values = (c for c in table.c if not c.primary_key and not isinstance(c.type, LargeBinary))
    return [column.name for column in values if column.name not in RULES[table.name].derived]


def _update_of(table: Table) -> str:
    names = ", ".join(f'"{name}"' for name in _watched(table))
    return f"UPDATE OF {names} ON {table.name}"


def _key(table: Table) -> tuple[str, str]:
    first, *second = (f'new."{column.name}"' for column in table.primary_key)
    (name,) = second or ["''"]
    return first, name


def _row(table: Table) -> str:
    return ", ".join((f"'{table.name}'", *_key(table)))


def _next_ms(table: Table) -> str:
    row_id, row_name = _key(table)
    own = f"row_id = {row_id} AND row_name = {row_name}"
    return f"coalesce((SELECT max(at_ms) + 1 FROM edits WHERE {own}), 0)"
