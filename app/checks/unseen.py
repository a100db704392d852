"""The assays that can test a model: those of samples that it was not trained on."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from app.domain.assay import PER_PCT, AssayRecord
from app.domain.campaign import Campaign
from app.domain.hold import hold_on
from app.domain.sample import SIMULATED_PREFIX
from app.site import Site
from app.store import events, readings
from app.store.database import Connection
from app.store.readings import Assayed
from models.model import Model

NEWEST_ASSAYS = 2000


def unseen(
    site: Site,
    connection: Connection,
    campaign: Campaign,
    analyte: str,
    coming: Sequence[AssayRecord] = (),
) -> list[Assayed]:
    """Each sample's newest scan that the analyte's active model graded, a rescan only if it must.

    Scans that a failed check holds are left out: their errors are the instrument's. Assays
    that are `coming` count as if they were stored.
    """
    if (model_id := campaign.model_of(analyte)) is None:
        return []
    found = readings.assayed(connection, campaign, analyte, model_id, NEWEST_ASSAYS, coming)
    if not found:
        return []
    own = events.of_kind(connection, campaign.id, "model_trained", model_id)
    seen = _trained_on(site.model(model_id), found, made_here=bool(own))
    failed = [hold for hold in campaign.holds if hold.reason == "failed_check"]
    newest = {
        each.reading.sample_key: each
        for each in sorted(found, key=lambda each: (not each.reading.condition, each.reading.id))
        if seen.isdisjoint((_bare(each.reading.sample_id), _bare(each.reading.qc_of or "")))
        and not (failed and hold_on(failed, each.reading.moment, model_id))
    }
    return list(newest.values())


def _trained_on(model: Model, assayed: list[Assayed], *, made_here: bool) -> set[str]:
    """Other sites use the same ids, so an uploaded model must also know the sample's grade."""
    ids, groups = [*map(_bare, model.validation.ids)], [*map(_bare, model.validation.groups)]
    if made_here:
        return {*ids, *groups}
    learnt = defaultdict(list)
    grades_pct = (model.validation.actual / PER_PCT[model.card.unit or "pct"]).tolist()
    for id_, group, grade_pct in zip(ids, groups, grades_pct, strict=True):
        for name in {id_, group}:
            learnt[name].append((grade_pct, group))
    seen = set()
    for each in assayed:
        name, (value_pct, qualifier) = _bare(each.reading.sample_id), each.assay
        forms = (value_pct, value_pct / 2) if qualifier == "<" else (value_pct,)
        for grade_pct, group in learnt.get(name, ()):
            if any(isclose(grade_pct, form, rel_tol=1e-3) for form in forms):
                seen |= {name, group}
    return seen


def _bare(sample_id: str) -> str:
    """An export marks simulated ids, so a model trained on one knows them with the mark."""
    return sample_id.removeprefix(SIMULATED_PREFIX)
