"""Results. They are added and never changed, and one is on show for each target."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from app.domain.result import NO_MODEL, Outcome
from app.domain.stamps import now
from app.store.bulk import among, insert_tuples, keyed, listed
from app.store.decisions import IS_SHOWN
from app.store.tables import measurements, models, results

r = results.c

Revision = tuple[str, int]
"""A measurement's id, and the number of one of its signals."""

OUTCOME = [r[name] for name in Outcome._fields]
MODEL_NAME = select(models.c.name).where(models.c.id == r.model_id).scalar_subquery()
_HIDE = update(results).where(keyed(r.measurement_id, "ids"), IS_SHOWN).values(shown=False)
_HIDE_TARGET = _HIDE.where(r.target == bindparam("of"))


class StoredResult(NamedTuple):
    measurement_id: str
    revision: int
    target: str
    shown: bool
    created_at: str
    model_name: str | None
    outcome: Outcome


_STORED = select(*(r[name] for name in StoredResult._fields[:5]), MODEL_NAME, *OUTCOME)


def hide(connection: Connection, measurement_ids: Iterable[str], target: str | None = None) -> None:
    """Take results off show, for one target or for all, before others take their place."""
    asked = {"ids": listed(measurement_ids)}
    connection.execute(*((_HIDE_TARGET, asked | {"of": target}) if target else (_HIDE, asked)))


def hide_target(connection: Connection, campaign_id: str, target: str) -> None:
    own = select(measurements.c.id).where(measurements.c.campaign_id == campaign_id)
    shown = update(results).where(r.measurement_id.in_(own), r.target == target, IS_SHOWN)
    connection.execute(shown.values(shown=False))


def show(connection: Connection, target: str, new: Iterable[tuple[Revision, Outcome]]) -> None:
    """Where the model has scored a revision before, that first result goes on show again."""
    rest = (target, True, now())
    rows = [revision + outcome + rest for revision, outcome in new]
    insert_tuples(connection, results, rows, or_update=("shown",))


def on_show(connection: Connection, measurement_ids: Sequence[str]) -> list[StoredResult]:
    query = _STORED.where(among(r.measurement_id, measurement_ids), IS_SHOWN)
    return [StoredResult(*row[:6], Outcome(*row[6:])) for row in connection.execute(query)]


def by_models(
    connection: Connection, model_ids: Sequence[str], measurement_ids: Sequence[str]
) -> list[StoredResult]:
    """Oldest first, of every revision, on show or not."""
    query = _STORED.where(among(r.model_id, model_ids), among(r.measurement_id, measurement_ids))
    rows = connection.execute(query.order_by(r.created_at, r.revision))
    return [StoredResult(*row[:6], Outcome(*row[6:])) for row in rows]


def history(connection: Connection, measurement_id: str) -> list[StoredResult]:
    # Naming every model lets the primary key find the rows.
    every_model = [NO_MODEL, *connection.scalars(select(models.c.id))]
    return by_models(connection, every_model, [measurement_id])
