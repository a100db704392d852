"""Stored outcomes as users are told them. Every door shows what these functions return."""

from app.domain.advice import advice
from app.domain.assay import Assay
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT, Call, Decision, decide
from app.domain.hold import Moment, hold_on
from app.domain.result import Estimate, Grade, Label, Outcome, Status, label_probability
from app.domain.sample import Purpose
from app.domain.target import MAIN_TARGET, Kind, kind_of

_BEFORE_THE_MODEL = "This scan was stored before the campaign had a model. Re-score to grade it."


def main_result(
    campaign: Campaign,
    kind: Kind,
    outcome: Outcome,
    model_name: str | None,
    *,
    to_sort: bool,
    assay: Assay | None = None,
    scan: Moment,
) -> Grade | Label:
    common = _common(campaign, MAIN_TARGET[kind], outcome, model_name)
    if kind == "sonar":
        probability = label_probability(outcome.value, outcome.probability)
        return Label(*common, outcome.label, outcome.value, probability)
    cutoff_pct = campaign.settings.cutoff_pct
    call = Call()
    if to_sort:
        hold = hold_on(campaign.holds, scan, outcome.model_id) if outcome.status == "ok" else None
        call = decide(outcome.low, outcome.high, assay, cutoff_pct, held=bool(hold))
        if hold and call.decided_by != "assay":
            common = (common[0], hold.reason, hold.message, *common[3:])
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
    return spectrum_answer(result.status, result.decision, purpose)


def spectrum_answer(status: Status, decision: Decision | None, purpose: Purpose) -> str:
    if purpose in ROCK_TO_SORT:
        return decision or status
    return "check" if status == "ok" else status


def _common(
    campaign: Campaign, target: str, outcome: Outcome, model_name: str | None
) -> tuple[Status, str | None, str | None, str | None, str | None]:
    message = outcome.message or advice(kind_of(target), outcome.reason)
    if outcome.status == "uncalibrated" and campaign.model_of(target):
        message = _BEFORE_THE_MODEL
    return outcome.status, outcome.reason, message, outcome.model_id or None, model_name
