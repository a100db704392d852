"""What a merge decided by rule, and a person should look at."""

from dataclasses import dataclass
from typing import Literal

ConflictKind = Literal["value", "assay", "same_scans", "shared_id", "campaign_name"]
Choice = Literal["kept", "other"]


@dataclass(frozen=True)
class Conflict:
    id: str
    kind: ConflictKind
    campaign: str | None
    subject: str
    """Such as `Sample A-17`."""
    message: str
    kept: str
    """What is in force, in words."""
    other: str
    measurement_id: str | None
    settled_at: str | None
    settled_by: str | None
    choice: Choice | None
