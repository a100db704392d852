"""Campaigns and their targets."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from app.domain.campaign import Campaign, CampaignSettings
from app.domain.spelling import fold
from app.domain.target import COPPER, SONAR, Target
from app.errors import NotFoundError
from app.store import holds
from app.store.bulk import insert_tuples
from app.store.tables import campaigns, targets

_ALL = select(campaigns, *targets.c["name", "model_id", "previous_model_id"]).join(targets)
_BY_NAME = _ALL.where(campaigns.c.name == bindparam("name"))


def get(connection: Connection, name: str) -> Campaign:
    rows = connection.execute(_BY_NAME, {"name": name}).all()
    if not rows:
        # A merge joins campaigns whose names differ only in case, under one of the spellings.
        alike = [c.name for c in every(connection) if fold(c.name) == fold(name)]
        hint = f" There is one named {alike[0]!r}." if alike else ""
        raise NotFoundError(f"There is no campaign named {name!r}.{hint}", "no_such_campaign")
    return _campaign(rows)


def every(connection: Connection) -> list[Campaign]:
    rows = connection.execute(_ALL.order_by(campaigns.c.id))
    return [_campaign(list(own)) for _, own in groupby(rows, itemgetter(0))]


def name_of(connection: Connection, campaign_id: str) -> str:
    query = select(campaigns.c.name).where(campaigns.c.id == campaign_id)
    return str(connection.execute(query).scalar_one())


def add(
    connection: Connection, id_: str, name: str, simulated: bool, settings: CampaignSettings
) -> None:
    row = (id_, name, simulated, settings.model_dump_json(), False, None, "[]")
    insert_tuples(connection, campaigns, [row])


def set_settings(connection: Connection, campaign_id: str, settings: CampaignSettings) -> None:
    statement = update(campaigns).where(campaigns.c.id == campaign_id)
    connection.execute(statement.values(settings=settings.model_dump_json()))


def change(connection: Connection, campaign_id: str, **fields: Any) -> None:
    """Its `name`, `archived` or `scale`."""
    connection.execute(update(campaigns).where(campaigns.c.id == campaign_id).values(fields))


def set_target(connection: Connection, campaign_id: str, target: Target) -> None:
    row = (campaign_id, target.name, target.model, target.previous_model)
    insert_tuples(connection, targets, [row], or_update=("model_id", "previous_model_id"))


def _campaign(rows: Sequence[Sequence[Any]]) -> Campaign:
    id_, name, simulated, settings, archived, scale, held = rows[0][:7]
    own = {row[7]: Target(*row[7:]) for row in sorted(rows, key=itemgetter(7))}
    copper, sonar = own[COPPER], own[SONAR]
    return Campaign(
        id=id_,
        name=name,
        simulated=simulated,
        archived=archived,
        scale=scale,
        settings=_settings(settings),
        targets=own,
        copper_model=copper.model,
        previous_copper_model=copper.previous_model,
        sonar_model=sonar.model,
        holds=holds.parse(held),
    )


@lru_cache(maxsize=64)
def _settings(stored: str) -> CampaignSettings:
    return CampaignSettings.model_validate_json(stored)
