"""A model against the laboratory: its errors, and whether they show drift."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from statistics import fmean
from typing import Literal

from app.checks.points import Analyte, Point, claimed_sd, point_of
from app.domain.decision import decide
from app.store.readings import Assayed

FEWEST = 5
RECENT = 20
_CHANCE = 0.005
_POOR_COVERAGE = 0.75

Word = Literal["agrees", "disagrees", "too_few"]


@dataclass(frozen=True)
class Accuracy:
    """One point a sample, and only samples that the model never saw."""

    points: list[Point]
    bias_pct: float | None
    """Laboratory minus predicted. `null` if every assay is over range, as predicted."""
    rmse_pct: float | None
    coverage: float
    ore_called_waste: int
    waste_called_ore: int
    over_range: int
    """Assays that count as lower bounds."""


@dataclass(frozen=True)
class Verdict:
    """What one certificate says of the model."""

    analyte: str
    certificate: str
    at: str
    samples: int
    bias_pct: float | None
    coverage: float
    verdict: Word
    warnings: list[str]
    summary: str


def accuracy_of(assayed: Sequence[Assayed], analyte: Analyte) -> Accuracy | None:
    if not assayed:
        return None
    points = _points(assayed, analyte)
    errors = _errors(points)
    calls = [
        (point.decision, decide(None, None, each.assay, analyte.cutoff_pct).decision)
        for point, each in zip(points, assayed, strict=True)
    ]
    return Accuracy(
        points,
        fmean(errors) if errors else None,
        sqrt(fmean(error**2 for error in errors)) if errors else None,
        fmean(not point.flagged for point in points),
        calls.count(("waste", "ore")),
        calls.count(("ore", "waste")),
        sum(point.lab_qualifier == ">" for point in points),
    )


def by_certificate(assayed: Sequence[Assayed]) -> list[list[Assayed]]:
    """In the order in which they arrived, and each in the order scanned."""
    groups = defaultdict(list)
    for each in sorted(assayed, key=lambda each: each.assayed_at):
        groups[each.file_id, each.certificate].append(each)
    return [sorted(own, key=lambda each: each.reading.id) for own in groups.values()]


def verdict_on(certificate: Sequence[Assayed], analyte: Analyte) -> Verdict:
    points = _points(certificate, analyte)
    errors, covered = _errors(points), sum(not point.flagged for point in points)
    bias, count = fmean(errors) if errors else None, len(points)
    warnings = faults(points, analyte, _named(certificate))
    summary = f"{covered} of {count} {analyte.symbol} assays fell inside the model's 90% interval"
    if bias is not None:
        summary += f", and laboratory minus predicted is {analyte.amount(bias)}"
    summary += ". That is too few to judge by itself." if count < FEWEST else "."
    arrived = min(each.assayed_at for each in certificate)
    name = certificate[0].certificate or ""
    verdict: Word = "disagrees" if warnings else "too_few" if count < FEWEST else "agrees"
    figures = (count, bias, covered / count)
    return Verdict(analyte.symbol, name, arrived, *figures, verdict, warnings, summary)


def drift(assayed: Sequence[Assayed], analyte: Analyte) -> list[str]:
    """What was wrong at the last arrival that showed drift. A later good one doesn't undo it.

    Each certificate is judged by itself, and with those before it so that small ones count too.
    """
    found: list[str] = []
    recent: list[Point] = []
    for certificate in by_certificate(assayed):
        points = _points(certificate, analyte)
        recent = (recent + points)[-RECENT:]
        alone = faults(points, analyte, _named(certificate))
        # While the last assays still hold a certificate that failed, that one is the cause.
        found = alone or found or faults(recent, analyte, f"{len(recent)} assays in a row")
    return found


def faults(points: Sequence[Point], analyte: Analyte, which: str) -> list[str]:
    if len(points) < FEWEST:
        return []
    found, errors = [], _errors(points)
    if len(errors) >= FEWEST:
        bias = fmean(errors)
        spread = sqrt(sum((error - bias) ** 2 for error in errors) / (len(errors) - 1))
        # Among hundreds of assays, a bias too small to matter would be significant.
        if abs(bias) > 3 * max(spread, claimed_sd(points)) / sqrt(min(len(errors), RECENT)):
            found.append(
                f"Grades have drifted: the laboratory found {analyte.amount(abs(bias))} "
                f"{'more' if bias > 0 else 'less'} in {which}."
            )
    covered = sum(not point.flagged for point in points)
    if covered < _POOR_COVERAGE * len(points) and _chance_of(covered, len(points)) < _CHANCE:
        found.append(f"Only {covered} of {which} fell inside their 90% {analyte.symbol} interval.")
    return found


def _named(certificate: Sequence[Assayed]) -> str:
    return f"the {len(certificate)} assays of {certificate[0].certificate or 'one certificate'}"


def _points(assayed: Sequence[Assayed], analyte: Analyte) -> list[Point]:
    return [point_of(each.reading, analyte, each.assay) for each in assayed]


def _errors(points: Sequence[Point]) -> list[float]:
    return [error for point in points if (error := point.error_pct) is not None]


def _chance_of(covered: int, count: int) -> float:
    """That true 90% intervals cover at most so many. In logarithms, which don't overflow."""
    ways = (lgamma(count + 1) - lgamma(k + 1) - lgamma(count - k + 1) for k in range(covered + 1))
    return sum(exp(way + k * log(0.9) + (count - k) * log(0.1)) for k, way in enumerate(ways))
