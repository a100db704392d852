"""Campaigns."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from app.domain.campaign import Campaign, CampaignSettings
from app.errors import NotFoundError
from app.store.database import insert_new
from app.store.tables import campaigns

_BY_NAME = select(campaigns).where(campaigns.c.name == bindparam("name"))


def get(connection: Connection, name: str) -> Campaign:
    row = connection.execute(_BY_NAME, {"name": name}).first()
    if row is None:
        raise NotFoundError(f"There is no campaign named {name!r}.")
    return _campaign(row)


def every(connection: Connection) -> list[Campaign]:
    return [_campaign(row) for row in connection.execute(select(campaigns).order_by("id"))]


def add(connection: Connection, campaign: Campaign) -> bool:
    """False if the name is taken."""
    statement = insert_new(connection, campaigns).returning(campaigns.c.id)
    return connection.execute(statement, _row(campaign)).first() is not None


def save(connection: Connection, campaign: Campaign) -> None:
    changes = {key: value for key, value in _row(campaign).items() if key not in ("id", "name")}
    connection.execute(update(campaigns).where(campaigns.c.id == campaign.id), changes)


def _row(campaign: Campaign) -> dict[str, Any]:
    return vars(campaign) | {"settings": campaign.settings.model_dump_json()}


def _campaign(row: Sequence[Any]) -> Campaign:
    id_, name, simulated, settings, *models = row
    return Campaign(id_, name, simulated, _settings(settings), *models)


@lru_cache(maxsize=64)
def _settings(stored: str) -> CampaignSettings:
    return CampaignSettings.model_validate_json(stored)
