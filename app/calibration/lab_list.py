"""Which samples to send to the laboratory."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.calibration.spectra import as_matrix
from app.domain.target import COPPER
from app.site import Site
from app.store import assays, samples, search
from models.selection import choose_for_lab

MOST_CANDIDATES = 10_000
"""From a larger campaign, this many are first drawn at random."""


@dataclass(frozen=True)
class Pick:
    sample_id: str
    measurement: str
    why: Literal["spans_the_spectra", "random"]


def choose(site: Site, campaign_name: str, count: int) -> list[Pick]:
    """The same campaign gives the same list, and never a sample that already has an assay."""
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        assayed = assays.grades(connection, campaign.id, COPPER)
        ids = [sample.id for sample in samples.every(connection, campaign.id)]
        drawn = np.random.default_rng(0).permutation(len(ids))[:MOST_CANDIDATES]
        scanned = search.originals(connection, campaign, [ids[index] for index in drawn])
        usable = (each for each in scanned if each.simulated == campaign.simulated)
        found, _, rows = as_matrix(connection, usable)
    if not found:
        return []
    newest = list({each.sample_key: row for row, each in enumerate(found)}.values())
    known = np.array([found[row].sample_key in assayed for row in newest])
    spanning, at_random = choose_for_lab(rows[newest], count, known=known)
    picks = [
        Pick(
            found[newest[index]].sample_id,
            found[newest[index]].id,
            "random" if index in at_random else "spans_the_spectra",
        )
        for index in spanning + at_random
    ]
    return sorted(picks, key=lambda pick: pick.measurement)
