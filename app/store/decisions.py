"""app/domain/decision.py and `answer_of` in SQL, for the database to filter and count by.

Each expression reads a measurement, its result ON_SHOW, and its sample's ASSAYED grade.
"""

from typing import Any

from sqlalchemy import ColumnElement, and_, case, func, literal_column, null

from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.target import COPPER, MAIN_TARGET
from app.store.assays import IS_GRADE
from app.store.tables import assays, measurements, results

m, r, a = measurements.c, results.c, assays.c

# Spelt as in the partial index, which SQLite would not use for "shown = 1".
IS_SHOWN: ColumnElement[Any] = literal_column("results.shown")
ON_SHOW = and_(r.measurement_id == m.id, IS_SHOWN, r.target == case(MAIN_TARGET, value=m.kind))
ASSAYED = and_(
    a.campaign_id == m.campaign_id,
    a.analyte == COPPER,
    a.sample_key == m.sample_key,
    IS_GRADE,
    m.kind == "spectrum",
)


def decision(campaign: Campaign) -> ColumnElement[Any]:
    cutoff = campaign.settings.cutoff_pct
    if cutoff is None:
        return null()
    below, above = a.qualifier == "<", a.qualifier == ">"
    return case(
        (m.purpose.not_in(ROCK_TO_SORT) | m.void_reason.is_not(None), null()),
        (below & (a.value_pct <= cutoff), "waste"),
        (below & (r.low >= a.value_pct), "send_to_lab"),
        (~below & (a.value_pct >= cutoff), "ore"),
        (above & (r.high <= a.value_pct), "send_to_lab"),
        (a.qualifier == "", "waste"),
        (r.low >= cutoff, "ore"),
        (r.high < cutoff, "waste"),
        (r.low.is_not(None), "send_to_lab"),
    )


def answer(campaign: Campaign) -> ColumnElement[Any]:
    """For spectra that are not voided."""
    is_check = m.purpose.not_in(ROCK_TO_SORT) & (r.status == "ok")
    return case((is_check, "check"), else_=func.coalesce(decision(campaign), r.status))
