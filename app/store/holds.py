"""A campaign's holds. They stand in its own row, so that reading them costs no query."""

from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import Connection, select, update

from app.domain.hold import Hold
from app.store.tables import campaigns

_HOLDS = TypeAdapter(tuple[Hold, ...])


@lru_cache(maxsize=64)
def parse(stored: str | None) -> tuple[Hold, ...]:
    return _HOLDS.validate_json(stored or "[]")


def put(connection: Connection, campaign_id: str, holds: tuple[Hold, ...]) -> None:
    text = _HOLDS.dump_json(holds).decode()
    own = update(campaigns).where(campaigns.c.id == campaign_id)
    connection.execute(own.where(campaigns.c.holds.is_distinct_from(text)).values(holds=text))


def never_reviewed(connection: Connection) -> list[str]:
    """The names of the campaigns that came from a release without holds."""
    return sorted(connection.scalars(select(campaigns.c.name).where(campaigns.c.holds.is_(None))))
