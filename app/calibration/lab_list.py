"""Which samples to send to the laboratory."""

from collections.abc import Collection

import numpy as np
from pydantic import Field

from app import limits
from app.calibration.spectra import as_matrix
from app.domain.campaign import Campaign
from app.domain.dispatch import Pick, Why
from app.domain.filters import Filters
from app.domain.measurement import Measurement
from app.domain.target import COPPER
from app.domain.values import Value
from app.errors import TooLargeError
from app.site import Site
from app.store import assays, dispatches, filtering, samples, search
from app.store.database import Connection
from models.selection import choose_for_lab

MOST_CANDIDATES = 10_000
"""From a larger campaign, this many are first drawn at random."""


class ListOptions(Value):
    count: int = Field(40, ge=0, le=limits.LAB_SAMPLES, description="To span, and at random")
    send_to_lab: bool = Field(False, description="Add every sample whose decision is send_to_lab")


def choose(site: Site, campaign_name: str, asked: ListOptions) -> list[Pick]:
    """The same campaign gives the same list, and never a sample that is at the laboratory."""
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        away = dispatches.awaited(connection, campaign.id).keys()
        undecided = _undecided(connection, campaign, away) if asked.send_to_lab else []
        # Drawn from all the rock, the undecided too, or the random share would be no fair test.
        chosen = _spread(connection, campaign, asked.count, away) if asked.count else []
    picks = {each.sample_key: each for each in undecided + chosen}
    return sorted(picks.values(), key=lambda pick: str(pick.measurement))


def _spread(
    connection: Connection, campaign: Campaign, count: int, away: Collection[str]
) -> list[Pick]:
    covered = {*assays.grades(connection, campaign.id, COPPER), *away}
    ids = sorted(key for key, _, _ in samples.labels(connection, campaign.id))
    drawn = np.random.default_rng(0).permutation(len(ids))[:MOST_CANDIDATES]
    scanned = search.originals(connection, campaign, [ids[index] for index in drawn])
    found, _, rows = as_matrix(
        connection, (e for e in scanned if e.simulated == campaign.simulated)
    )
    if not found:
        return []
    newest = list({each.sample_key: row for row, each in enumerate(found)}.values())
    known = np.array([found[row].sample_key in covered for row in newest])
    spanning, at_random = choose_for_lab(rows[newest], count, known=known)
    return [
        _pick(found[newest[index]], "random" if index in at_random else "spans_the_spectra")
        for index in spanning + at_random
    ]


def _undecided(connection: Connection, campaign: Campaign, away: Collection[str]) -> list[Pick]:
    """A sample that a later scan has decided need not go."""
    found = {}
    marked = Filters(decision="send_to_lab")
    for ids in filtering.ids_in_runs(connection, campaign, marked, limits.LAB_SAMPLES):
        run = [e for e in search.by_ids(connection, campaign, ids) if e.sample_key not in away]
        scans = search.originals(connection, campaign, [each.sample_key for each in run])
        decided = {e.sample_key: e.id for e in scans if e.answer in ("ore", "waste")}
        for each in run:
            if each.simulated == campaign.simulated and each.id > decided.get(each.sample_key, ""):
                found[each.sample_key] = _pick(each, "send_to_lab")
        if len(found) > limits.DISPATCH_SAMPLES:
            raise TooLargeError(
                f"More than {limits.DISPATCH_SAMPLES:,} samples are marked SEND TO LAB, which is "
                "more than one list holds. See on the Quality page whether a hold is the cause."
            )
    return list(found.values())


def _pick(measurement: Measurement, why: Why) -> Pick:
    return Pick(measurement.sample_id, measurement.sample_key, measurement.id, why)
