"""What a model said about a measurement."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from app.domain.campaign import Campaign
from app.domain.decision import Decision, decide
from app.domain.target import Kind

Status = Literal["ok", "uncalibrated", "out_of_domain", "stale_reference", "bad_scan"]
NO_MODEL = ""
"""Stands for the model in a result made while the campaign had none."""
ADVICE: dict[tuple[Kind, Status], str] = {
    ("spectrum", "uncalibrated"): "This campaign has no copper model yet. The scan is stored: "
    "send samples to the laboratory, import the assays, calibrate and re-score.",
    ("spectrum", "out_of_domain"): "This spectrum is unlike those the model was trained on. "
    "Check the sample and scan again, or send it to the laboratory.",
    ("sonar", "out_of_domain"): "This return is unlike those the model was trained on. "
    "Check that the 60 energies run from 0 to 1, and take another.",
}


class Outcome(NamedTuple):
    """What one model said. `value` is copper in percent, or the probability of metal."""

    model_id: str
    status: Status
    value: float | None = None
    low: float | None = None
    high: float | None = None
    message: str | None = None


@dataclass(frozen=True)
class Grade:
    status: Status
    copper_pct: float | None
    low_pct: float | None
    high_pct: float | None
    decision: Decision | None
    model: str | None
    message: str | None


@dataclass(frozen=True)
class Label:
    status: Status
    label: Literal["rock", "metal"] | None
    probability_metal: float | None
    model: str | None
    message: str | None


def label_of(probability_metal: float | None) -> Literal["rock", "metal"] | None:
    if probability_metal is None:
        return None
    return "metal" if probability_metal >= 0.5 else "rock"


def result_of(outcome: Outcome, kind: Kind, campaign: Campaign) -> Grade | Label:
    """The decision is never stored, so that it always follows the campaign's present cut-off."""
    model, status, value, low, high, message = outcome
    if status == "uncalibrated" and campaign.copper_model:
        message = "This scan was stored before the campaign had a model. Re-score to grade it."
    message = message or ADVICE.get((kind, status))
    if kind == "sonar":
        return Label(status, label_of(value), value, model or None, message)
    decision = decide(low, high, campaign.settings.cutoff_pct)
    return Grade(status, value, low, high, decision, model or None, message)
