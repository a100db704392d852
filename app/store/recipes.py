"""Recipes, each stored once under its hash."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import Connection, exists, func, select

from app.domain.recipe import Recipe, recipe_id, recipe_text
from app.store.bulk import among, insert_tuples
from app.store.tables import measurements, recipes, signals

m, s = measurements.c, signals.c


def add(connection: Connection, each: Sequence[Recipe | None]) -> list[str | None]:
    rows = [(recipe_id(recipe), recipe_text(recipe)) for recipe in {*filter(None, each)}]
    insert_tuples(connection, recipes, sorted(rows), or_skip=True)
    return [recipe_id(recipe) if recipe else None for recipe in each]


def get(connection: Connection, ids: Iterable[str | None]) -> dict[str | None, Recipe]:
    if not (wanted := {*filter(None, ids)}):
        return {}
    rows = connection.execute(select(recipes).where(among(recipes.c.id, wanted)))
    return {row.id: _recipe(row.settings) for row in rows}


def counts(connection: Connection, campaign_id: str) -> dict[Recipe, int]:
    """How many of a campaign's measurements now stand under each recipe, the most first."""
    present = exists().where(m.id == s.measurement_id, m.revision == s.revision)
    present = present.where(m.campaign_id == campaign_id, m.void_reason.is_(None))
    query = select(s.recipe_id, func.count()).where(s.recipe_id.is_not(None), present)
    rows = connection.execute(query.group_by(s.recipe_id).order_by(func.count().desc())).all()
    found = get(connection, (id_ for id_, _ in rows))
    return {found[id_]: count for id_, count in rows}


@lru_cache(maxsize=32)
def _recipe(text: str) -> Recipe:
    return TypeAdapter(Recipe).validate_json(text)
