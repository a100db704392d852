"""Where a sample goes: ore, waste or the laboratory."""

from typing import Literal

Decision = Literal["ore", "waste", "send_to_lab"]


def decide(low: float | None, high: float | None, cutoff_pct: float | None) -> Decision | None:
    if low is None or high is None or cutoff_pct is None:
        return None
    if low >= cutoff_pct:
        return "ore"
    return "waste" if high < cutoff_pct else "send_to_lab"
