"""Model files, under their content hash."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from app.domain.stamps import now
from app.domain.target import Kind, kind_of
from app.errors import NotFoundError
from app.store.database import insert_new
from app.store.tables import models


@dataclass(frozen=True)
class StoredModel:
    id: str
    name: str
    created_at: str
    target: str | None
    """What it predicts in a campaign; None for a model of neither an analyte nor sonar labels."""
    card: dict[str, Any]
    kind: Kind | None
    """The kind of measurement that it scores."""


_LISTED = select(*(column for column in models.c if column.name != "content"))


def add(
    connection: Connection,
    model_id: str,
    name: str,
    target: str | None,
    card: dict[str, Any],
    content: bytes,
) -> None:
    """A model that is already there keeps its name, and is mended if it was damaged."""
    row = {"id": model_id, "name": name, "created_at": now(), "target": target, "card": card}
    connection.execute(insert_new(connection, models), row | {"content": content})
    damaged = update(models).where(models.c.id == model_id, models.c.content != content)
    connection.execute(damaged.values(content=content))


def every(connection: Connection) -> list[StoredModel]:
    rows = connection.execute(_LISTED.order_by(models.c.created_at.desc(), models.c.id))
    return [_stored(*row) for row in rows]


def names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(models.c.name)))


def get(connection: Connection, model_id: str) -> StoredModel:
    row = connection.execute(_LISTED.where(models.c.id == model_id)).first()
    if row is None:
        raise NotFoundError(f"There is no model with the id {model_id!r}.", "no_such_model")
    return _stored(*row)


def content(connection: Connection, model_id: str) -> bytes:
    get(connection, model_id)
    query = select(models.c.content).where(models.c.id == model_id)
    return bytes(connection.execute(query).scalar_one())


def _stored(
    id_: str, name: str, created_at: str, target: str | None, card: dict[str, Any]
) -> StoredModel:
    return StoredModel(id_, name, created_at, target, card, kind_of(target) if target else None)
