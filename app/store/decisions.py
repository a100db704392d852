"""`decide`, `Hold.covers` and `answer_of` in SQL, for the database to filter and count by.

Each expression reads a measurement, its result ON_SHOW, and its sample's ASSAYED grade.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import ge, gt, le, lt
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    case,
    false,
    func,
    literal_column,
    null,
    select,
    true,
)

from app.domain.assay import Qualifier
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.hold import Hold, Moment
from app.domain.sample import Purpose
from app.domain.target import COPPER, MAIN_TARGET
from app.store.assays import IS_GRADE
from app.store.bulk import among
from app.store.tables import assays, measurements, results

m, r, a = measurements.c, results.c, assays.c

HOLDS_PER_GROUP = 4

# Spelt as in the partial index, which SQLite would not use for "shown = 1".
IS_SHOWN: ColumnElement[Any] = literal_column("results.shown")
ON_SHOW = and_(r.measurement_id == m.id, IS_SHOWN, r.target == case(MAIN_TARGET, value=m.kind))
# The same for a spectrum, in a form whose rows Postgres can estimate.
GRADE_ON_SHOW = and_(r.measurement_id == m.id, IS_SHOWN, r.target == COPPER)
ASSAYED = and_(
    a.campaign_id == m.campaign_id,
    a.analyte == COPPER,
    a.sample_key == m.sample_key,
    IS_GRADE,
    m.kind == "spectrum",
)
GRADED = measurements.join(results, GRADE_ON_SHOW).outerjoin(assays, ASSAYED)


class Shown(NamedTuple):
    """A spectrum's grade and answer, with what another grade's answer would follow from."""

    id: str
    purpose: Purpose
    value: float | None
    answer: str
    lab_pct: float | None
    lab_qualifier: Qualifier
    would_be_held: bool


def decision(campaign: Campaign) -> ColumnElement[Any]:
    cutoff = campaign.settings.cutoff_pct
    if cutoff is None:
        return null()
    below, above = a.qualifier == "<", a.qualifier == ">"
    held = []
    if campaign.holds:
        held.append((r.low.is_not(None) & _hold_id(campaign.holds).is_not(None), "send_to_lab"))
    return case(
        (m.purpose.not_in(ROCK_TO_SORT) | m.void_reason.is_not(None), null()),
        (below & (a.value_pct <= cutoff), "waste"),
        (below & (r.low >= a.value_pct), "send_to_lab"),
        (~below & (a.value_pct >= cutoff), "ore"),
        (above & (r.high <= a.value_pct), "send_to_lab"),
        (a.qualifier == "", "waste"),
        *held,
        (r.low >= cutoff, "ore"),
        (r.high < cutoff, "waste"),
        (r.low.is_not(None), "send_to_lab"),
    )


def answer(campaign: Campaign) -> ColumnElement[Any]:
    """For spectra that are not voided."""
    is_check = m.purpose.not_in(ROCK_TO_SORT) & (r.status == "ok")
    return case((is_check, "check"), else_=func.coalesce(decision(campaign), r.status))


def on_show(
    connection: Connection, campaign: Campaign, ids: Sequence[str], other_model: str
) -> dict[str, Shown]:
    """Of spectra that are not voided."""
    holds = [replace(h, model=None) for h in campaign.holds if h.model in (None, other_model)]
    held = _hold_id(holds).is_not(None) if holds else false()
    query = select(m.id, m.purpose, r.value, answer(campaign), a.value_pct, a.qualifier, held)
    rows = connection.execute(query.select_from(GRADED).where(among(m.id, ids))).all()
    return {row[0]: Shown._make(row) for row in rows}


def count_held(connection: Connection, campaign: Campaign) -> dict[str, int]:
    """Graded scans of rock with no measured grade, by the id of the first hold that covers each."""
    if not campaign.holds:
        return {}
    hold_id = _hold_id(campaign.holds)
    query = select(hold_id.label("hold"), func.count()).where(hold_id.is_not(None))
    query = query.select_from(GRADED)
    query = query.where(m.campaign_id == campaign.id, m.void_reason.is_(None))
    query = query.where(m.purpose.in_(ROCK_TO_SORT), r.low.is_not(None))
    query = query.where(a.qualifier.is_distinct_from(""))
    return dict(connection.execute(query.group_by("hold")).all())


def _hold_id(holds: Sequence[Hold]) -> ColumnElement[Any]:
    """Of the first that covers a scan. Neighbours in time are grouped, and each group is passed
    over by its bounds, so that a long campaign's many holds cost each scan only a few tests."""
    if len(holds) <= HOLDS_PER_GROUP:
        return case(*((_covers(hold), hold.id) for hold in holds))
    size = -(-len(holds) // HOLDS_PER_GROUP)
    groups = [holds[start : start + size] for start in range(0, len(holds), size)]
    return func.coalesce(*(case((_may_cover(own), _hold_id(own))) for own in groups))


def _may_cover(holds: Sequence[Hold]) -> ColumnElement[bool]:
    """Within their outermost bounds, by either way of telling the order."""
    found = []
    sides = (([h.after for h in holds], ge, min), ([h.until for h in holds], le, max))
    for bounds, way, outermost in sides:
        if all(bounds):
            within = way(m.id, outermost(each.id for each in bounds if each))
            if times := [each.taken_at for each in bounds if each and each.taken_at]:
                within |= way(m.taken_at, outermost(times))
            found.append(within)
    return and_(true(), *found)


def _covers(hold: Hold) -> ColumnElement[bool]:
    found = []
    if hold.model:
        found.append(r.model_id == hold.model)
    if hold.after:
        found.append(_is_past(hold.after, gt))
    if hold.until:
        found.append(_is_past(hold.until, lt))
    if hold.instrument:
        found.append(func.coalesce(m.instrument, hold.instrument) == hold.instrument)
    return and_(true(), *found)


def _is_past(moment: Moment, way: Callable[[Any, str], Any]) -> ColumnElement[bool]:
    by_key: ColumnElement[bool] = way(m.id, moment.id)
    if not moment.taken_at:
        return by_key
    return case((m.taken_at != moment.taken_at, way(m.taken_at, moment.taken_at)), else_=by_key)
