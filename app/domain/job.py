"""Work that goes on in the background."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from app.domain.values import Value

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


class JobRequest(Value):
    """All that a worker needs to know. It is stored with the job, and outlives an upgrade."""

    kind: ClassVar[str]


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    campaign: str
    state: JobState
    done: int
    total: int
    created_at: str
    model: str | None
    message: str | None
