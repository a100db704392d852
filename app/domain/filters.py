"""Which measurements are meant."""

from pydantic import Field

from app.domain.campaign import DEFAULT_CAMPAIGN, CampaignName
from app.domain.days import TimeZone
from app.domain.decision import Decision
from app.domain.result import Status
from app.domain.sample import Purpose
from app.domain.target import Kind
from app.domain.values import Day, Name, Value
from models.minerals.identify import IronOxide
from models.minerals.library import Group


class Filters(Value):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    kind: Kind | None = None
    status: Status | None = None
    decision: Decision | None = None
    purpose: Purpose | None = None
    sample_id: Name | None = Field(None, description="The whole id, in any letter case")
    hole: Name | None = Field(None, description="The whole name, in any letter case")
    search: Name | None = Field(None, description="Part of an id, a hole or the notes")
    mineral_group: Group | None = Field(None, description="Of the first or the second mineral")
    mineral: Name | None = Field(None, description="The first or the second, in any letter case")
    iron_oxide: IronOxide | None = None
    since: Day | None = Field(None, description="First day stored, as YYYY-MM-DD in UTC")
    until: Day | None = Field(None, description="Last day stored")
    scanned_since: Day | None = Field(None, description="First day scanned, in `time_zone`")
    scanned_until: Day | None = Field(None, description="Last day scanned")
    time_zone: TimeZone | None = Field(
        None, description="Such as America/Santiago; by default that of Orelight's computer"
    )
    import_id: Name | None = Field(None, description="Only what this import stored")
    voided: bool = Field(False, description="The voided measurements in place of the others")

    @property
    def by_minerals(self) -> bool:
        return bool(self.mineral_group or self.mineral or self.iron_oxide)
