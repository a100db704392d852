"""What a model said about a measurement."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from app.domain.decision import Decider, Decision

Status = Literal["ok", "uncalibrated", "out_of_domain", "stale_reference", "bad_scan"]

NO_MODEL = ""
"""Stands for the model in a result made while the campaign had none."""

UNUSABLE = "unusable"
"""The reason for a signal that no model could score, such as one in percent or with gaps."""


class Outcome(NamedTuple):
    """A result as it is stored. `value` is a grade in percent, or a probability."""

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
