"""Answers to writes that carried an idempotency key."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from app.domain.reply import Reply
from app.store.bulk import among
from app.store.database import insert_new
from app.store.tables import replies


def claim(connection: Connection, new: Collection[Reply]) -> set[str]:
    """Store the replies whose keys are unused, and return those keys."""
    if not new:
        return set()
    # In key order, so that two Postgres transactions can't wait on each other.
    rows = [reply._asdict() for reply in sorted(new)]
    return set(connection.scalars(insert_new(connection, replies).returning(replies.c.key), rows))


def recall(connection: Connection, keys: Iterable[str]) -> dict[str, Reply]:
    rows = connection.execute(select(replies).where(among(replies.c.key, keys)))
    return {row.key: Reply(*row) for row in rows}
