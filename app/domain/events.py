"""Who changed what. Each kind of change is a small class, whose name is its `action`."""

import re
from dataclasses import dataclass
from typing import Any

from app.domain.reply import Retry


@dataclass(frozen=True)
class Actor:
    name: str
    """A person, the role whose key was used, `cli`, `folder` or `worker`."""
    retry: Retry | None = None


CLI, WORKER = Actor("cli"), Actor("worker")


@dataclass(frozen=True)
class Event:
    subject: str
    """The id or name of what was changed."""

    @property
    def action(self) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()


@dataclass(frozen=True)
class AuditEntry:
    """An event as the audit trail shows it."""

    id: str
    at: str
    actor: str
    origin: str | None
    """The computer on which it happened."""
    action: str
    subject: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class CampaignCreated(Event):
    pass


@dataclass(frozen=True)
class CampaignConfigured(Event):
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class ModelUploaded(Event):
    name: str


@dataclass(frozen=True)
class ModelTrained(Event):
    name: str
    job: str


@dataclass(frozen=True)
class ModelActivated(Event):
    target: str
    model: str
    replaced: str | None


@dataclass(frozen=True)
class ModelRolledBack(Event):
    target: str
    model: str
    rejected: str | None


@dataclass(frozen=True)
class FilesImported(Event):
    imported: int
    duplicates: int = 0
    failed: int = 0
    finished: bool = True


@dataclass(frozen=True)
class AssaysImported(Event):
    file: str
    samples: int
    replaced: dict[str, Any]


@dataclass(frozen=True)
class MeasurementCorrected(Event):
    reason: str
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class SampleCorrected(MeasurementCorrected):
    """A correction that several measurements share. Its subject is their sample's key."""


@dataclass(frozen=True)
class MeasurementMoved(MeasurementCorrected):
    pass


@dataclass(frozen=True)
class MeasurementVoided(Event):
    reason: str


@dataclass(frozen=True)
class MeasurementUnvoided(Event):
    reason: str


@dataclass(frozen=True)
class RescoreStarted(Event):
    model: str | None


@dataclass(frozen=True)
class CalibrationStarted(Event):
    pass


@dataclass(frozen=True)
class ReprocessingStarted(Event):
    recipe: str


@dataclass(frozen=True)
class JobCancelled(Event):
    why: str | None = None
