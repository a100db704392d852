"""A site's campaign and its settings."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import (
    Field,
    StringConstraints,
    field_validator,
)

from app import limits
from app.domain.target import Kind
from app.domain.values import Name, Nanometres, Percent, Repeats, Value

DEFAULT_CAMPAIGN = "default"
DEMO_CAMPAIGN = "demo"
CampaignName = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True,
        min_length=1,
        max_length=64,
        pattern=r"^[^\x00-\x1f/\\.][^\x00-\x1f/\\]*$",
    ),
]


class CampaignSettings(Value):
    cutoff_pct: Percent | None = Field(None, description="Grade that parts ore from waste")
    repeats: Repeats = Field(10, description="Scans averaged into one measurement")
    max_reference_age_s: float = Field(600, gt=0, le=86_400)
    cuts_nm: tuple[Nanometres, Nanometres] | None = Field(
        None, description="Where the detectors are joined; by default from each scan's own ranges"
    )
    match_nm: tuple[Nanometres, Nanometres] | None = Field(
        None, description="Range in which the first two detectors are matched; by default none"
    )
    panel: tuple[tuple[Nanometres, Annotated[float, Field(gt=0, le=1.1)]], ...] | None = Field(
        None, min_length=2, max_length=limits.BANDS, description="Certificate: (nm, reflectance)"
    )
    qc_interval: int = Field(
        20, ge=0, le=10_000, description="Samples between quality checks; 0 for no prompts"
    )
    standards: dict[Name, Percent] = Field(
        {},
        max_length=100,
        description="Certified copper grade of each standard, and of any blank that is not barren",
    )

    @field_validator("cuts_nm", "match_nm", "panel")
    @classmethod
    def _rising(cls, points: tuple[object, ...] | None) -> tuple[object, ...] | None:
        nm = [point[0] if isinstance(point, tuple) else point for point in points or ()]
        if nm != sorted(set(nm)):  # type: ignore[type-var]
            raise ValueError("the wavelengths must rise")
        return points


class NewCampaign(CampaignSettings):
    name: CampaignName
    simulated: bool = False


@dataclass(frozen=True)
class Campaign:
    id: str
    name: str
    simulated: bool
    settings: CampaignSettings
    copper_model: str | None
    previous_copper_model: str | None
    sonar_model: str

    def model_for(self, kind: Kind) -> str | None:
        return self.copper_model if kind == "spectrum" else self.sonar_model
