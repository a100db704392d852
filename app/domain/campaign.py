"""A site's campaign and its settings."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from app import limits
from app.domain.hold import Hold
from app.domain.recipe import Recipe
from app.domain.target import MAIN_TARGET, Kind, Target, kind_of
from app.domain.values import Name, Nanometres, Percent, Repeats, Value
from app.errors import ConflictError

DEFAULT_CAMPAIGN = "default"
DEMO_CAMPAIGN = "demo"
STANDING_IDS = {
    DEFAULT_CAMPAIGN: "00000000-0000-7000-8000-000000000001",
    DEMO_CAMPAIGN: "00000000-0000-7000-8000-000000000002",
}
"""The same in every database, so that they join in a merge."""
Scale = Literal["reflectance", "absorbance", "counts"]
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

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.cuts_nm, self.match_nm, self.panel)


class SettingsEdit(CampaignSettings):
    """Only the fields that are sent change."""

    seen: CampaignSettings | None = Field(
        None, description="The settings as you read them, so that no later change is undone"
    )


class NewCampaign(CampaignSettings):
    name: CampaignName
    simulated: bool = False


@dataclass(frozen=True)
class Campaign:
    id: str
    name: str
    simulated: bool
    archived: bool
    scale: Scale | None
    """What its spectra's values are; None until it has taken one."""
    settings: CampaignSettings
    targets: dict[str, Target]
    copper_model: str | None
    previous_copper_model: str | None
    sonar_model: str | None
    """These three repeat what `targets` says of the two that every campaign has."""
    holds: tuple[Hold, ...] = ()
    """The scans whose copper grades decide nothing, after a failed check or drift."""

    def require_open(self) -> None:
        if self.archived:
            raise ConflictError(
                f"Campaign {self.name!r} is archived, so it takes no new data. "
                "Choose another, or reopen it under Campaigns.",
                "campaign_archived",
            )

    def model_of(self, target: str) -> str | None:
        return self.targets[target].model if target in self.targets else None

    def models_for(self, kind: Kind) -> dict[str, str | None]:
        """The active model of each target that is predicted from this kind of measurement."""
        return {
            name: own.model
            for name, own in self.targets.items()
            if kind_of(name) == kind and (own.model or name == MAIN_TARGET[kind])
        }
