"""What to do about a refusal. It follows from the reason, so it is not stored with each result."""

from app.domain.result import TWO_ROCKS
from app.domain.target import Kind
from models.reasons import REMEDIES

_OWN: dict[Kind, dict[str, str]] = {
    "spectrum": {
        "no_model": "This campaign has no copper model yet. The scan is stored: "
        "send samples to the laboratory, import the assays, calibrate and re-score.",
        TWO_ROCKS: "The repeats fall into two sets whose grades lie far apart, as if two rocks "
        "were scanned. Scan this sample again, or regroup its files.",
    },
    "sonar": {
        "unfamiliar": "This return is unlike those the model was trained on. "
        "Check that its energies are on the model's scale, and take another.",
    },
}


def advice(kind: Kind, reason: str | None) -> str | None:
    return _OWN[kind].get(reason) or REMEDIES.get(reason) if reason else None
