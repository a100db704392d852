"""What the audit trail records."""

from dataclasses import dataclass
from typing import Any, Literal

Actor = Literal["operator", "admin", "cli", "folder"]


@dataclass(frozen=True)
class Event:
    at: str
    actor: Actor
    action: str
    subject: str
    detail: dict[str, Any]
