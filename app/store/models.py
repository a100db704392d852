"""Model files, under their content hash."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from app.domain.target import Kind
from app.errors import NotFoundError
from app.store.database import insert_new
from app.store.tables import models


@dataclass(frozen=True)
class StoredModel:
    id: str
    name: str
    created_at: str
    kind: Kind | None
    """What it can score in a campaign; None for a model of anything but copper or sonar."""
    card: dict[str, Any]


_LISTED = select(*(column for column in models.c if column.name != "content"))


def add(connection: Connection, model: StoredModel, content: bytes) -> None:
    connection.execute(insert_new(connection, models), asdict(model) | {"content": content})
    damaged = update(models).where(models.c.id == model.id, models.c.content != content)
    connection.execute(damaged.values(content=content))


def every(connection: Connection) -> list[StoredModel]:
    rows = connection.execute(_LISTED.order_by(models.c.created_at.desc(), models.c.id))
    return [StoredModel(*row) for row in rows]


def get(connection: Connection, model_id: str) -> StoredModel:
    row = connection.execute(_LISTED.where(models.c.id == model_id)).first()
    if row is None:
        raise NotFoundError(f"There is no model with the id {model_id!r}.")
    return StoredModel(*row)


def content(connection: Connection, model_id: str) -> bytes:
    get(connection, model_id)
    query = select(models.c.content).where(models.c.id == model_id)
    return bytes(connection.execute(query).scalar_one())
