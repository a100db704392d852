"""A list of samples that was sent to the laboratory."""

from dataclasses import dataclass
from typing import Literal

Why = Literal["spans_the_spectra", "random", "send_to_lab", "by_hand"]
WHY_WORDS: dict[Why, str] = {
    "spans_the_spectra": "Spans the spectra",
    "random": "At random",
    "send_to_lab": "Marked SEND TO LAB",
    "by_hand": "Added by hand",
}


@dataclass(frozen=True)
class Pick:
    sample_id: str
    sample_key: str
    measurement: str | None
    why: Why


@dataclass(frozen=True)
class Bag(Pick):
    hole: str | None
    from_m: float | None
    to_m: float | None
    assayed: bool


@dataclass(frozen=True)
class Dispatch:
    id: str
    name: str
    author: str
    created_at: str
    cancelled_at: str | None
    samples: int
    assayed: int
    state: Literal["waiting", "complete", "cancelled"]
