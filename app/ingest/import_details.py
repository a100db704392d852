"""What a table says about samples that are already known, and taking it back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.change import Change
from app.domain.campaign import Campaign
from app.domain.events import Event
from app.ingest import detailing, relabelling
from app.ingest.candidates import Candidate
from app.ingest.import_report import ImportReport, Remark
from app.store import events, samples
from app.store.database import Connection
from drivers.formats.details import Details
from drivers.formats.holes.register import RegisterRow

_REASON = "From an imported table."


@dataclass(frozen=True)
class SamplesFilledIn(Event):
    """Its subject is the import."""

    samples: dict[str, dict[str, tuple[Any, Any]]]
    """By each sample's key, the old and the new value of each field."""


def plan(connection: Connection, campaign: Campaign, run: Sequence[Candidate]) -> detailing.Plan:
    """A row's `line` is its candidate's place in the run."""
    rows = [
        RegisterRow(index, each.sample.sample_id, each.rows.details)
        for index, each in enumerate(run)
        if each.rows and each.rows.details != Details()
    ]
    if not rows:
        return detailing.Plan()
    return detailing.plan(connection, campaign, rows, as_register=False)


def tell(planned: detailing.Plan, run: Sequence[Candidate], report: ImportReport) -> None:
    report.filled_in += len(planned.changed)
    report.notes += [
        Remark(run[each.line].file, f"{each.sample_id}: {each.message}")
        for each in planned.findings
        if each.left_out
    ]


def fill_in(change: Change, campaign: Campaign, planned: detailing.Plan, import_id: str) -> None:
    if not planned.changed:
        return
    detailing.apply(change, campaign, planned, _REASON)
    changes = {
        old.id: {n: (was, vars(new)[n]) for n, was in vars(old).items() if was != vars(new)[n]}
        for old, new in planned.changed
    }
    change.record(campaign, SamplesFilledIn(import_id, changes))


def locate(change: Change, campaign: Campaign, stored: Sequence[Candidate]) -> None:
    """Give new samples their positions on the mine grid, which a measurement doesn't carry."""
    placed = [e for e in stored if e.rows and {e.rows.details.x_m, e.rows.details.z_m} != {None}]
    if placed:
        detailing.apply(change, campaign, plan(change.connection, campaign, placed), _REASON)


def take_back(change: Change, campaign: Campaign, import_id: str) -> int:
    """Returns the number of samples. What somebody has changed since stays as they left it."""
    count = 0
    for event in events.about(change.connection, [import_id]):
        for key, fields in event.detail.get("samples", {}).items():
            now = samples.get(change.connection, key)
            back = {name: old for name, (old, new) in fields.items() if _is(vars(now)[name], new)}
            if back:
                relabelling.save(change, campaign, now, replace(now, **back))
                count += 1
    return count


def _is(stored: object, told: object) -> bool:
    """A hole is stored in the letter case that is on record."""
    return str(stored).casefold() == str(told).casefold()
