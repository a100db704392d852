"""The numbers of each revision of a measurement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from sqlalchemy import Connection, and_, func, select

from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Float32s, ScanFault, Signal
from app.domain.recipe import Recipe
from app.domain.result import Status
from app.domain.target import Kind
from app.store import grids, postgres, recipes
from app.store.bulk import among, insert_tuples
from app.store.filtering import matching
from app.store.results import Revision
from app.store.tables import measurements, signals
from drivers.scan import Floats

m, s = measurements.c, signals.c
_PRESENT = measurements.join(signals, and_(s.measurement_id == m.id, s.revision == m.revision))


@dataclass(frozen=True, eq=False)
class SignalBlock:
    """Signals that differ only in their numbers, as one array."""

    kind: Kind
    wavelengths_nm: Floats | None
    fault: ScanFault | None
    instrument: str | None
    recipe: Recipe | None
    revisions: Sequence[Revision]
    rows: Float32s
    repeats: Sequence[Float32s | None]
    """For each row, as in `Signal.repeats`."""


def add(connection: Connection, revisions: Sequence[Revision], new: Sequence[Signal]) -> None:
    grid_ids = grids.add(connection, (signal.wavelengths_nm for signal in new))
    recipe_ids = recipes.add(connection, [signal.recipe for signal in new])
    rows = [
        (
            *revision,
            grid_id,
            recipe_id,
            *(signal.fault or (None, None, None)),
            "\n".join(signal.notes) or None,
            orjson.dumps(signal.reference_ids).decode() if signal.reference_ids else None,
            signal.values.astype("<f4", copy=False).tobytes(),
            None if signal.repeats is None else signal.repeats.astype("<f4").tobytes(),
        )
        for revision, signal, grid_id, recipe_id in zip(
            revisions, new, grid_ids, recipe_ids, strict=True
        )
    ]
    insert_tuples(connection, signals, rows)


def get(connection: Connection, ids: Sequence[str]) -> dict[str, Signal]:
    """The present revisions."""
    query = select(signals, m.instrument).select_from(_PRESENT).where(among(m.id, ids))
    rows = connection.execute(query).all()
    grid = grids.get(connection, (row.grid_id for row in rows))
    recipe = recipes.get(connection, (row.recipe_id for row in rows))
    return {
        row.measurement_id: Signal(
            grid.get(row.grid_id),
            np.frombuffer(row.float32s, "<f4"),
            _fault(row.status, row.reason, row.message),
            tuple(row.notes.split("\n")) if row.notes else (),
            row.instrument,
            recipe.get(row.recipe_id),
            tuple(map(tuple, orjson.loads(row.reference_ids or "[]"))),
            _repeats(row.repeats, row.float32s),
        )
        for row in rows
    }


def blocks(connection: Connection, ids: Sequence[str]) -> list[SignalBlock]:
    """As `get`, but ready to score many at once."""
    alike_in = (s.grid_id, s.recipe_id, m.kind, m.instrument, s.status, s.reason, s.message)
    query = select(m.id, m.revision, s.float32s, s.repeats, *alike_in).select_from(_PRESENT)
    alike: dict[tuple[Any, ...], list[tuple[Revision, bytes, Float32s | None]]] = defaultdict(list)
    stored = postgres.fetch_bytes(connection, query.where(among(m.id, ids)))
    for id_, revision, packed, singles, *shared in stored:
        alike[len(packed), *shared].append(((id_, revision), packed, _repeats(singles, packed)))
    grid = grids.get(connection, (key[1] for key in alike))
    recipe = recipes.get(connection, (key[2] for key in alike))
    found = []
    for (_, grid_id, recipe_id, kind, instrument, *fault), entries in alike.items():
        revisions, packed, repeats = zip(*entries, strict=True)
        rows = np.frombuffer(b"".join(packed), "<f4").reshape(len(entries), -1)
        common = (kind, grid.get(grid_id), _fault(*fault), instrument, recipe.get(recipe_id))
        found.append(SignalBlock(*common, revisions, rows, repeats))
    return found


def grids_of(connection: Connection, campaign: Campaign, filters: Filters) -> list[Floats]:
    """The grids in use, the most frequent first."""
    query = matching(campaign, filters, s.grid_id).join_from(
        measurements, signals, _PRESENT.onclause
    )
    ids = connection.scalars(query.group_by(s.grid_id).order_by(func.count().desc())).all()
    found = grids.get(connection, ids)
    return [found[id_] for id_ in ids if id_]


def _repeats(packed: bytes | None, average: bytes) -> Float32s | None:
    return np.frombuffer(packed, "<f4").reshape(-1, len(average) // 4) if packed else None


def _fault(status: Status | None, reason: str, message: str | None) -> ScanFault | None:
    return ScanFault(status, reason, message) if status else None
