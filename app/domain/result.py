"""What a model said about a measurement."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from app.domain.decision import Decider, Decision

Status = Literal["ok", "uncalibrated", "out_of_domain", "stale_reference", "bad_scan"]

SPOILT: tuple[Status, ...] = ("bad_scan", "stale_reference")
"""The bag has to be scanned again."""

NO_MODEL = ""
"""Stands for the model in a result made while the campaign had none."""

UNUSABLE = "unusable"
"""The reason for a signal whose bands don't fit the model's."""

MENDABLE = frozenset({UNUSABLE, "gap", "bad_values", "wrong_scale"})
"""Reasons that lie in how a signal was sent, and not in the rock or the instrument."""

TWO_ROCKS = "two_rocks"


class Outcome(NamedTuple):
    """A result as it is stored. `value` is a grade in percent, or the probability of metal."""

    model_id: str
    status: Status
    value: float | None = None
    low: float | None = None
    high: float | None = None
    label: str | None = None
    reason: str | None = None
    """A stable word for why there is no grade or label."""
    message: str | None = None
    """Only where there is more to say than the reason's usual advice."""
    probability: float | None = None
    """That of the label, from a model whose labels are not rock and metal."""


def label_probability(of_metal: float | None, of_own_label: float | None) -> float | None:
    return of_own_label if of_metal is None else max(of_metal, 1 - of_metal)


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str | None
    message: str | None
    model: str | None
    model_name: str | None


@dataclass(frozen=True)
class Grade(Result):
    """Copper, which decides ore and waste."""

    copper_pct: float | None
    low_pct: float | None
    high_pct: float | None
    decision: Decision | None
    decided_by: Decider | None
    model_decision: Decision | None
    """The model's own call, also where an assay overrules it."""


@dataclass(frozen=True)
class Estimate(Result):
    """Any other analyte."""

    value_pct: float | None
    low_pct: float | None
    high_pct: float | None


@dataclass(frozen=True)
class Label(Result):
    label: str | None
    probability_metal: float | None
    """Only from a model of rock and metal."""
    probability: float | None
    """That the label given is right."""
