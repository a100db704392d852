"""Correcting scans for the light's drift, once the white reference after them exists."""

from collections.abc import Collection, Mapping, Sequence

from app.change import changing
from app.domain.events import Actor
from app.ingest.averaging import Following, RawScan, reference_ids
from app.ingest.reprocessing import MEASUREMENTS_PER_STEP, reprocess
from app.jobs.queue import OvertakenError
from app.runs import in_runs
from app.site import Site
from app.store import measurements, references, scans
from app.store.database import Connection
from drivers.reflectance.references import can_interpolate, drift_pct
from drivers.scan import Scan


def following(site: Site, raw: Collection[RawScan]) -> Following:
    """Put new scans' references among the others, so that the scans can be corrected at once."""
    if not (ids := reference_ids(raw)):
        return {}
    with site.write() as connection:
        references.add(connection, [each.scan.reference for each in raw])
        next_ids = _next_ids(connection, sorted(ids))
        later = references.get(connection, next_ids.values())
    return {id_: later[next_id] for id_, next_id in next_ids.items()}


def correct_around(
    site: Site, ids: Collection[str], at_hand: Mapping[str, Scan] | None = None
) -> None:
    """Revise what was scanned between these references and their neighbours in time.

    Scans `at_hand`, by their file's id, need not be read again.
    """
    for some in in_runs(sorted(ids), 200):
        with site.read() as connection:
            next_ids = _next_ids(connection, some)
        while _correct(site, next_ids, at_hand):
            pass


def drifts_pct(connection: Connection, ids: Collection[str]) -> dict[str, float | None]:
    """How much brighter each of these references was than its instrument's one before."""
    pairs = references.neighbours(connection, list(ids))
    found = references.get(connection, (id_ for pair in pairs for id_ in pair))
    wanted = sorted((str(found[b].taken_at), a, b) for a, b in pairs if b in ids)
    return {b: drift_pct(found[a], found[b]) for _, a, b in wanted}


def newest_pct(site: Site, ids: Collection[str]) -> float | None:
    with site.read() as connection:
        return next(reversed(drifts_pct(connection, ids).values()), None)


def _next_ids(connection: Connection, ids: Sequence[str]) -> dict[str, str]:
    """For these references and those before them, the next one, if the light drifted steadily."""
    pairs = references.neighbours(connection, ids)
    found = references.get(connection, (id_ for pair in pairs for id_ in pair))
    return {a: b for a, b in sorted(pairs) if can_interpolate(found[a], found[b])}


def _correct(site: Site, next_ids: dict[str, str], at_hand: Mapping[str, Scan] | None) -> bool:
    """Whether some were changed meanwhile, and are still to do."""
    with site.read() as connection:
        names = measurements.campaign_names(connection, scans.awaiting(connection, next_ids))
    overtaken = False
    for name in set(names.values()):
        own = sorted(id_ for id_ in names if names[id_] == name)
        for run in in_runs(own, MEASUREMENTS_PER_STEP):
            commit = reprocess(site, run, next_ids=next_ids, at_hand=at_hand)
            try:
                with changing(site, Actor("drift")) as change:
                    commit(change, campaign := change.campaign(name))
                    change.review_holds(campaign)
            except OvertakenError:
                overtaken = True
    return overtaken
