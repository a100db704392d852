"""Where a sample goes: ore, waste or the laboratory.

app/store/decisions.py says the same in SQL, to filter and count by, and a property test holds the
two together. No decision is stored, so each follows the present cut-off, assay and holds.
"""

from typing import Literal, NamedTuple

from app.domain.assay import Assay
from app.domain.sample import Purpose

Decision = Literal["ore", "waste", "send_to_lab"]
Decider = Literal["assay", "model"]

ROCK_TO_SORT: tuple[Purpose, ...] = ("sample", "duplicate")


class Call(NamedTuple):
    decision: Decision | None = None
    decided_by: Decider | None = None
    model_decision: Decision | None = None


def is_rock_to_sort(purpose: Purpose, void_reason: str | None) -> bool:
    return purpose in ROCK_TO_SORT and void_reason is None


def decide(
    low: float | None,
    high: float | None,
    assay: Assay | None,
    cutoff_pct: float | None,
    *,
    held: bool = False,
) -> Call:
    """By the assay where it settles the matter, and otherwise by the model's interval.

    A grade that is `held`, after a failed check or drift, decides nothing.
    """
    if cutoff_pct is None:
        return Call()
    by_model = _by_interval(low, high, cutoff_pct)
    if assay and (by_assay := _by_assay(assay, low, high, cutoff_pct)):
        return Call(by_assay, "assay", by_model)
    if by_model is None:
        return Call()
    return Call("send_to_lab" if held else by_model, "model", by_model)


def _by_interval(low: float | None, high: float | None, cutoff_pct: float) -> Decision | None:
    if low is None or high is None:
        return None
    if low >= cutoff_pct:
        return "ore"
    return "waste" if high < cutoff_pct else "send_to_lab"


def _by_assay(
    assay: Assay, low: float | None, high: float | None, cutoff_pct: float
) -> Decision | None:
    """A limit on the far side of the cut-off settles nothing, but it can show the model wrong."""
    value, qualifier = assay
    if qualifier == "<":
        if value <= cutoff_pct:
            return "waste"
        return "send_to_lab" if low is not None and low >= value else None
    if value >= cutoff_pct:
        return "ore"
    if qualifier == ">":
        return "send_to_lab" if high is not None and high <= value else None
    return "waste"
