"""The conflicts that merges have found, and the rows that they are about."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select, update

from app.domain.conflict import Choice, ConflictKind
from app.domain.stamps import now
from app.domain.versions import Values
from app.errors import NotFoundError
from app.store.merging import rows
from app.store.merging.rules import KEYS
from app.store.tables import conflicts, metadata

c = conflicts.c


class StoredConflict(NamedTuple):
    id: str
    kind: ConflictKind
    table_name: str
    row_id: str
    row_name: str
    kept: Values
    other: Values
    settled_at: str | None
    settled_by: str | None
    choice: Choice | None

    @property
    def key(self) -> tuple[str, ...]:
        return (self.row_id, self.row_name) if self.row_name else (self.row_id,)


def count_open(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(c.settled_at.is_(None))).scalar_one()


def listed(connection: Connection, settled: bool, limit: int, offset: int) -> list[StoredConflict]:
    """The site's setup first, or the latest to be settled."""
    order = (c.settled_at.desc(), c.table_name.not_in(("campaigns", "targets")), c.row_id, c.id)
    query = select(conflicts).where(c.settled_at.is_not(None) == settled).order_by(*order)
    found = connection.execute(query.limit(limit).offset(offset)).all()
    return [_stored(connection, row) for row in found]


def get(connection: Connection, id_: str) -> StoredConflict:
    if (row := connection.execute(select(conflicts).where(c.id == id_)).first()) is None:
        raise NotFoundError(f"There is no conflict with the id {id_!r}.", "no_such_conflict")
    return _stored(connection, row)


def settle(connection: Connection, id_: str, by: str, choice: Choice) -> bool:
    """Whether it was still open."""
    own = update(conflicts).where(c.id == id_, c.settled_at.is_(None))
    return bool(
        connection.execute(own.values(settled_at=now(), settled_by=by, choice=choice)).rowcount
    )


def values_of(connection: Connection, table_name: str, *key: str) -> Values:
    """A row of any table, with each of a campaign's settings as a field."""
    found = rows.version(connection, metadata.tables[table_name], key)
    return found.values if found else {}


def put_other(connection: Connection, conflict: StoredConflict) -> None:
    before = values_of(connection, conflict.table_name, *conflict.key)
    changes = {conflict.key: (before, before | conflict.other)}
    rows.write(connection, metadata.tables[conflict.table_name], changes)


def _stored(connection: Connection, row: Any) -> StoredConflict:
    def as_now(values: Mapping[str, Any]) -> Values:
        ids = [values[name] for name in KEYS if name in values]
        became = rows.resolve(connection, ids) if ids else {}
        return {n: became.get(each, each) if n in KEYS else each for n, each in values.items()}

    return StoredConflict(*row)._replace(kept=as_now(row.kept), other=as_now(row.other))
