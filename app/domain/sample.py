"""A bag or an interval of rock."""

from typing import Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from app.domain.values import Name, Text, Value

SIMULATED_PREFIX = "SIM-"
Purpose = Literal["sample", "standard", "blank", "duplicate"]


class SampleDetails(Value):
    purpose: Purpose = "sample"
    qc_of: Name | None = Field(
        None, description="A standard's name, or the id of the sample that a duplicate repeats"
    )
    hole: Name | None = None
    from_m: float | None = None
    to_m: float | None = None
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    notes: Text | None = None

    @model_validator(mode="after")
    def _interval_runs_down(self) -> Self:
        if self.from_m is not None and self.to_m is not None and self.from_m > self.to_m:
            raise ValueError("from_m is greater than to_m")
        return self


class Sample(SampleDetails):
    sample_id: Name


class Correction(SampleDetails):
    """Only the fields that are sent change."""

    sample_id: Name | None = None
    reason: Name


class Voiding(Value):
    reason: Name
