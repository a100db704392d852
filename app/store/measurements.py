"""Writing measurements, their signals and their results."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, exists, update

from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Measurement, Signal
from app.domain.result import Outcome
from app.domain.stamps import now
from app.store import grids
from app.store.bulk import insert_tuples
from app.store.search import matching
from app.store.tables import measurements, results, signals

Revision = tuple[str, int]
"""A measurement's id, and the number of one of its signals."""

_in_column_order = itemgetter(*measurements.c.keys())


def add(connection: Connection, new: Sequence[tuple[str, Measurement, Signal, Outcome]]) -> None:
    """Each entry starts with its campaign's id."""
    rows = [
        _in_column_order(vars(made) | {"campaign_id": campaign_id, "model_id": outcome.model_id})
        for campaign_id, made, _, outcome in new
    ]
    insert_tuples(connection, measurements, rows)
    revisions = [(made.id, 1) for _, made, _, _ in new]
    _add_signals(connection, revisions, [signal for _, _, signal, _ in new])
    add_results(connection, revisions, [outcome for *_, outcome in new])


def revise(
    connection: Connection,
    revisions: Sequence[Revision],
    new: Sequence[Signal],
    outcomes: Sequence[Outcome],
) -> None:
    _add_signals(connection, revisions, new)
    add_results(connection, revisions, outcomes)
    for (id_, revision), outcome in zip(revisions, outcomes, strict=True):
        change(connection, id_, {"revision": revision, "model_id": outcome.model_id})


def add_results(
    connection: Connection, revisions: Sequence[Revision], outcomes: Sequence[Outcome]
) -> None:
    """A result that is already there stays as it is."""
    created_at = (now(),)
    rows = [key + outcome + created_at for key, outcome in zip(revisions, outcomes, strict=True)]
    insert_tuples(connection, results, rows, or_skip=True)


def show_results(
    connection: Connection,
    campaign: Campaign,
    filters: Filters,
    after_id: str,
    last_id: str,
    model_id: str,
    simulated: bool,
) -> None:
    """Put one model's results on show in a range of ids, but not over a revision made meanwhile."""
    m = measurements.c
    scored = exists().where(
        results.c.measurement_id == m.id,
        results.c.revision == m.revision,
        results.c.model_id == model_id,
        # Postgres doesn't carry a range across a join, and would read all the model's results.
        results.c.measurement_id > after_id,
        results.c.measurement_id <= last_id,
    )
    chosen = (*matching(campaign, filters), m.id > after_id, m.id <= last_id, scored)
    shown = update(measurements).where(*chosen).values(model_id=model_id)
    connection.execute(shown.values(simulated=True) if simulated else shown)


def change(connection: Connection, measurement_id: str, fields: dict[str, Any]) -> None:
    connection.execute(update(measurements).where(measurements.c.id == measurement_id), fields)


def _add_signals(
    connection: Connection, revisions: Sequence[Revision], new: Sequence[Signal]
) -> None:
    grid_ids = grids.add(connection, (signal.wavelengths_nm for signal in new))
    rows = [
        (
            *revision,
            grid_id,
            signal.status,
            signal.message,
            "\n".join(signal.notes) or None,
            signal.values.astype("<f4", copy=False).tobytes(),
        )
        for revision, signal, grid_id in zip(revisions, new, grid_ids, strict=True)
    ]
    insert_tuples(connection, signals, rows)
