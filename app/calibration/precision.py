"""How closely a second reading repeats the first: the instrument's, and the laboratory's."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from app.checks.points import Analyte, Point, point_of
from app.domain.campaign import Campaign
from app.store import readings, samples
from app.store.database import Connection

NEWEST_CHECKS = 200
FAR_APART = 0.2
"""Of a pair's mean."""


@dataclass(frozen=True)
class Precision:
    pairs: list[tuple[Point, Point]]
    """Each original and its duplicate."""
    sd_pct: float
    relative_sd: float | None


@dataclass(frozen=True)
class Repeat:
    sample_id: str
    at: str
    grade_pct: float
    repeat_pct: float
    far_apart: bool


@dataclass(frozen=True)
class LaboratoryRepeats:
    pairs: list[Repeat]
    sd_pct: float
    relative_sd: float | None


def of_duplicates(
    connection: Connection, campaign: Campaign, analyte: Analyte, model_id: str
) -> Precision | None:
    duplicates = readings.duplicates(connection, campaign, model_id, NEWEST_CHECKS)
    repeated = [each.qc_of or each.sample_id for each in duplicates]
    named = samples.named(connection, campaign.id, repeated)
    keys = [sample.id for name in repeated for sample in named[name]]
    scans = readings.of_samples(connection, campaign, model_id, keys) if keys else []
    first = {each.sample_id: each for each in scans if each.purpose == "sample"}
    pairs = [
        (point_of(first[name], analyte), point_of(each, analyte))
        for name, each in zip(repeated, duplicates, strict=True)
        if name in first
    ]
    values = [(one.value_pct, other.value_pct) for one, other in pairs]
    return Precision(pairs, *_spread(values)) if pairs else None


def of_the_laboratory(
    connection: Connection, campaign: Campaign, analyte: Analyte
) -> LaboratoryRepeats | None:
    found = readings.laboratory_repeats(connection, campaign.id, analyte.symbol, NEWEST_CHECKS)
    pairs = [Repeat(id_, at, a, b, abs(a - b) > FAR_APART * (a + b) / 2) for id_, at, a, b in found]
    values = [(each.grade_pct, each.repeat_pct) for each in pairs]
    return LaboratoryRepeats(pairs, *_spread(values)) if pairs else None


def _spread(pairs: Sequence[tuple[float, float]]) -> tuple[float, float | None]:
    """The standard deviation of one reading, and its share of the mean grade."""
    sd = sqrt(fmean((a - b) ** 2 / 2 for a, b in pairs))
    mean = fmean((a + b) / 2 for a, b in pairs)
    return sd, sd / mean if mean else None
