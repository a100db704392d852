"""Any table's rows as versions to compare: their values, without blobs, and their edits."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Any

import orjson
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    Select,
    Table,
    Text,
    and_,
    bindparam,
    cast,
    delete,
    select,
    update,
)

from app.domain.campaign import CampaignSettings
from app.domain.sample import SampleRecord
from app.domain.versions import Edit, Values, Version
from app.store import samples as sample_store
from app.store.bulk import among
from app.store.merging.rules import KEYS, RULES
from app.store.tables import aliases, campaigns, edits, samples

Key = tuple[Any, ...]
Row = Sequence[Any]

SAMPLE_RECORDS = select(*(samples.c[field.name] for field in fields(SampleRecord)))
SETTING = "settings."
"""Each of a campaign's settings is a field of its own, and so is each of its standards."""


@cache
def light_columns(table: Table) -> list[Column[Any]]:
    """The key, and then the values that two sides can disagree on."""
    rule = RULES[table.name]
    values = (c for c in table.c if not c.primary_key and not isinstance(c.type, LargeBinary))
    compared = [c for c in values if c.name not in rule.derived and rule.rows != "added"]
    return [*table.primary_key, *compared]


def selecting(columns: Iterable[Column[Any]]) -> Select[Any]:
    return select(*(cast(c, Text) if isinstance(c.type, JSON) else c for c in columns))


def around(table: Table, keys: Collection[Key]) -> ColumnElement[bool]:
    """Rows with these keys and, where a key has several columns, perhaps a few more."""
    texts = ((n, c) for n, c in enumerate(table.primary_key) if c.type.python_type is str)
    return and_(*(among(column, {key[n] for key in keys}) for n, column in texts))


def read(connection: Connection, table: Table, where: ColumnElement[bool]) -> dict[Key, Row]:
    width = len(table.primary_key)
    rows = connection.execute(selecting(light_columns(table)).where(where))
    return {row[:width]: row for row in rows.all()}


def versions(connection: Connection, table: Table, rows: Mapping[Key, Row]) -> dict[Key, Version]:
    history: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    if rows and RULES[table.name].rows == "edited":
        query = select(edits).where(among(edits.c.row_id, {key[0] for key in rows}))
        stamps = [each for each in connection.execute(query) if each.table_name == table.name]
        found = [((s.row_id, s.row_name), edit) for s in stamps for edit in _edits(table, s)]
        ids = {id_ for _, edit in found if edit.field in KEYS for id_ in (edit.was, edit.became)}
        now = resolve(connection, ids) if ids else {}
        for row, edit in found:
            if edit.field in KEYS:
                was, became = (now.get(id_, id_) for id_ in (edit.was, edit.became))
                edit = edit._replace(was=was, became=became)
            history[row].append(edit)
    return {k: Version(_values(table, row), history.get(named(k), ())) for k, row in rows.items()}


def version(connection: Connection, table: Table, key: Key) -> Version | None:
    return versions(connection, table, read(connection, table, around(table, [key]))).get(key)


def resolve(connection: Connection, ids: Iterable[str | None]) -> dict[str, str]:
    """What became of those that are aliases."""
    query = select(aliases.c.id, aliases.c.became).where(among(aliases.c.id, ids))
    return dict(connection.execute(query).all())


def named(key: Key) -> tuple[str, str]:
    """As `row_id` and `row_name`."""
    return key[0], key[1] if len(key) > 1 else ""


def write(
    connection: Connection, table: Table, changes: Mapping[Key, tuple[Values, Values]]
) -> None:
    """`changes` holds each row's values before and after."""
    alike = defaultdict(list)
    for key, (before, after) in changes.items():
        old, new = _columns(table, before), _columns(table, after)
        if changed := {name: value for name, value in new.items() if value != old[name]}:
            alike[*changed,].append(changed | _bound(key))
    if table is campaigns:  # Names are unique at every moment, even while two are swapped.
        renamed = [row["key0"] for names, rows in alike.items() if "name" in names for row in rows]
        freed = update(table).where(among(table.c.id, renamed)).values(name=table.c.id)
        connection.execute(freed)
    for rows in alike.values():
        connection.execute(update(table).where(_by_key(table)), rows)
        if table is samples:  # Putting one works out its folded columns.
            own = SAMPLE_RECORDS.where(among(table.c.id, (row["key0"] for row in rows)))
            found = connection.execute(own).all()
            sample_store.put(connection, [SampleRecord(*row) for row in found])


def remove(connection: Connection, table: Table, keys: Collection[Key]) -> None:
    if keys:
        connection.execute(delete(table).where(_by_key(table)), [*map(_bound, keys)])


def _by_key(table: Table) -> ColumnElement[bool]:
    return and_(*(column == bindparam(f"key{n}") for n, column in enumerate(table.primary_key)))


def _bound(key: Key) -> Values:
    return {f"key{n}": part for n, part in enumerate(key)}


@cache
def _fields(table: Table) -> list[tuple[int, str, bool]]:
    every = enumerate(light_columns(table))
    return [(n, str(c.name), isinstance(c.type, JSON)) for n, c in every if not c.primary_key]


def _values(table: Table, row: Row) -> Values:
    values = {
        name: orjson.loads(row[n]) if is_json and row[n] else row[n]
        for n, name, is_json in _fields(table)
    }
    if table is campaigns:
        values |= _spread(values.pop("settings"))
    return values


def _edits(table: Table, stamp: Any) -> Iterator[Edit]:
    was, became = orjson.loads(stamp.was), orjson.loads(stamp.became)
    if table is campaigns and stamp.field == "settings":
        was, became = _spread(was), _spread(became)
        for name in was | became:
            if was.get(name) != became.get(name):
                yield Edit(stamp.at_ms, stamp.id, name, was.get(name), became.get(name))
    else:
        yield Edit(stamp.at_ms, stamp.id, stamp.field, was, became)


def _spread(settings: str) -> Values:
    """A setting that was left at its default is a blank."""
    chosen = CampaignSettings.model_validate_json(settings)
    spread: Values = {}
    for name, value in chosen.model_dump(mode="json", exclude_defaults=True).items():
        if isinstance(
            CampaignSettings.model_fields[name].get_default(call_default_factory=True), dict
        ):
            spread |= {f"{SETTING}{name}.{entry}": each for entry, each in value.items()}
        else:
            spread[SETTING + name] = value
    return spread


def _columns(table: Table, values: Values) -> Values:
    if table is not campaigns:
        return values
    columns, settings = {}, dict[str, Any]()
    for field, value in sorted(values.items()):
        if not field.startswith(SETTING):
            columns[field] = value
        elif value is not None:
            name, _, entry = field.removeprefix(SETTING).partition(".")
            settings[name] = settings.get(name, {}) | {entry: value} if entry else value
    return columns | {"settings": CampaignSettings(**settings).model_dump_json()}
