"""Stored outcomes as users are told them. Every door shows what these functions return."""

from app.domain.assay import Assay
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT, Call, decide
from app.domain.result import Estimate, Grade, Label, Outcome, Status
from app.domain.sample import Purpose
from app.domain.target import MAIN_TARGET, Kind, kind_of

_ADVICE: dict[tuple[Kind, str | None], str] = {
    ("spectrum", "no_model"): "This campaign has no copper model yet. The scan is stored: "
    "send samples to the laboratory, import the assays, calibrate and re-score.",
    ("spectrum", "unfamiliar"): "This spectrum is unlike those the model was trained on. "
    "Check the sample and scan again, or send it to the laboratory.",
    ("sonar", "unfamiliar"): "This return is unlike those the model was trained on. "
    "Check that the 60 energies run from 0 to 1, and take another.",
}
_BEFORE_THE_MODEL = "This scan was stored before the campaign had a model. Re-score to grade it."


def main_result(
    campaign: Campaign,
    kind: Kind,
    outcome: Outcome,
    model_name: str | None,
    *,
    to_sort: bool,
    assay: Assay | None = None,
) -> Grade | Label:
    common = _common(campaign, MAIN_TARGET[kind], outcome, model_name)
    if kind == "sonar":
        return Label(*common, outcome.label, outcome.value)
    cutoff_pct = campaign.settings.cutoff_pct
    call = decide(outcome.low, outcome.high, assay, cutoff_pct) if to_sort else Call()
    return Grade(*common, outcome.value, outcome.low, outcome.high, *call)


def estimate(campaign: Campaign, target: str, outcome: Outcome, model_name: str | None) -> Estimate:
    common = _common(campaign, target, outcome, model_name)
    return Estimate(*common, outcome.value, outcome.low, outcome.high)


def answer_of(result: Grade | Label, purpose: Purpose, void_reason: str | None) -> str:
    """The one word that lists, counts and the Scan screen give for a measurement."""
    if void_reason is not None:
        return "voided"
    if isinstance(result, Label):
        return result.label or result.status
    if result.status == "ok" and purpose not in ROCK_TO_SORT:
        return "check"
    return result.decision or result.status


def _common(
    campaign: Campaign, target: str, outcome: Outcome, model_name: str | None
) -> tuple[Status, str | None, str | None, str | None, str | None]:
    message = outcome.message or _ADVICE.get((kind_of(target), outcome.reason))
    if outcome.status == "uncalibrated" and campaign.model_of(target):
        message = _BEFORE_THE_MODEL
    return outcome.status, outcome.reason, message, outcome.model_id or None, model_name
