"""What a station is asked, and what it tells every screen."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from app.domain.campaign import DEFAULT_CAMPAIGN, Campaign, CampaignName
from app.domain.measurement import Measurement
from app.domain.sample import Sample
from app.domain.stamps import new_id
from app.domain.values import Name, Repeats
from app.ingest.averaging import RawScan

Phase = Literal["scanning", "paused", "saving", "done", "failed", "cancelled"]


class ScanRequest(Sample):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    repeats: Repeats | None = None
    condition: Name | None = Field(None, description="Marks a rescan, as in `wet`")
    guided: bool = Field(
        False,
        description="As on the Scan screen: details that are not sent follow on from the last "
        "bag, a doubtful id is questioned, and the sample under way may be asked for again",
    )
    offered: bool = Field(False, description="Refuse the id if it is no longer the one on offer")
    confirmed: bool = Field(False, description="Scan although the id was questioned")

    @property
    def sample(self) -> Sample:
        return Sample(**self.model_dump(include={*Sample.model_fields}, exclude_unset=True))


@dataclass(frozen=True)
class Acquisition:
    id: str
    """Also the id of the measurement that it becomes."""
    campaign: str
    sample_id: str
    state: Phase
    done: int
    total: int
    message: str | None = None
    measurement: Measurement | None = None
    sample: Sample | None = None
    """The bag as it was understood when Scan was pressed."""


@dataclass(frozen=True)
class UnaskedFile:
    """It came while no sample was waiting for it, and is stored alone under its own name."""

    id: str
    """That of its measurement."""
    name: str


@dataclass(frozen=True)
class BrokenFile:
    """It can't be read or stored. Once it is mended, it arrives like any other file."""

    id: str
    cause: str


@dataclass(frozen=True)
class FolderNotices:
    """The lists hold the newest."""

    unasked_count: int
    unasked: list[UnaskedFile]
    broken_count: int
    broken: list[BrokenFile]


@dataclass(frozen=True)
class InstrumentState:
    kind: Literal["simulator", "serial", "folder", "none"]
    name: str
    connected: bool
    problem: str | None
    simulated: bool = False
    needs_reference: bool = True
    """False for a watched folder, whose files each carry their own."""
    reference_age_s: float | None = None
    reference_drift_pct: float | None = None
    """How much brighter the newest reference was than the one before."""
    acquisition: Acquisition | None = None
    """The one under way, or else the last."""
    files: FolderNotices | None = None


@dataclass(eq=False)
class Run:
    """One press of Scan."""

    campaign: Campaign
    sample: Sample
    total: int
    author: str
    condition: str | None = None
    id: str = field(default_factory=new_id)
    phase: Phase = "scanning"
    message: str | None = None
    readings: list[RawScan] = field(default_factory=list)
    files: dict[str, str | None] = field(default_factory=dict)
    """By digest, a folder's files that it has, each with any single measurement that it was."""

    @property
    def active(self) -> bool:
        return self.phase in ("scanning", "paused", "saving")
