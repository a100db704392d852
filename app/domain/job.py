"""Work that goes on in the background."""

from dataclasses import dataclass
from typing import Literal

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    id: str
    kind: Literal["rescore", "calibrate"]
    campaign: str
    state: JobState
    done: int
    total: int
    created_at: str
    model: str | None
    message: str | None
