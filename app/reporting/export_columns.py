"""The columns of an export of results. New ones go last, so that the others keep their places."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.geology import minerals
from app.reporting.analyte_columns import AnalyteColumns
from app.runs import in_runs
from app.store.database import Connection

Row = Sequence[object]

_FIELDS = (
    *("sample_id", "status", "copper_pct", "low_pct", "high_pct", "decision"),
    *("lab_copper_pct", "lab_qualifier", "label", "probability_metal", "simulated", "kind"),
    *("purpose", "qc_of", "hole", "from_m", "to_m", "latitude", "longitude", "notes"),
    *("taken_at", "created_at", "campaign", "model", "by_active_model", "message"),
    *("void_reason", "id", "reason", "decided_by", "model_decision", "model_name"),
    *("instrument", "author", "shared_id", "condition"),
)


class Columns(NamedTuple):
    headings: Sequence[str]
    cells: Callable[[Sequence[Measurement]], Iterable[Row]]
    """One row for each of a run of measurements, so that one query serves many."""


def results_table(
    connection: Connection, campaign: Campaign, measurements: Iterable[Measurement]
) -> tuple[list[str], Iterator[Row]]:
    """The headings, and a row for each measurement."""
    parts = [Columns(_FIELDS, lambda run: map(_fields, run))]
    parts.append(Columns(minerals.HEADINGS, partial(minerals.cells_of, connection, campaign)))
    targets = AnalyteColumns(connection, campaign)
    parts.append(Columns(targets.headings, targets.cells))
    rows = (
        list(chain(*cells))
        for run in in_runs(measurements, 2000)
        for cells in zip(*(part.cells(run) for part in parts), strict=True)
    )
    return [heading for part in parts for heading in part.headings], rows


def _fields(measurement: Measurement) -> Row:
    return list(map((vars(measurement) | vars(measurement.result)).get, _FIELDS))
