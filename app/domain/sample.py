"""A bag or an interval of rock, and how a scan finds the one that it belongs to."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import Field, model_validator

from app.domain.values import Name, Text, Value
from app.errors import InvalidError

SIMULATED_PREFIX = "SIM-"

Purpose = Literal["sample", "standard", "blank", "duplicate"]

IDENTITY = ("purpose", "qc_of", "hole", "from_m", "to_m")
"""The details on which two samples of one id must agree, to be one rock."""


class SampleDetails(Value):
    purpose: Purpose | None = Field(None, description="By default the sample's own, or `sample`")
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
        if not _runs_down(self.from_m, self.to_m):
            raise ValueError("The From depth is greater than the To depth.")
        return self


class Sample(SampleDetails):
    """What a user says about a sample."""

    sample_id: Name

    @property
    def repeats_itself(self) -> bool:
        """A duplicate that names no other sample is a second scan of this one."""
        return self.purpose == "duplicate" and self.qc_of in (None, self.sample_id)


@dataclass(frozen=True)
class SampleRecord:
    """What is known about a sample. `name` is what users call its id, and can be corrected."""

    id: str
    campaign_id: str
    name: str
    registered: bool = False
    purpose: Purpose = "sample"
    qc_of: str | None = None
    hole: str | None = None
    from_m: float | None = None
    to_m: float | None = None
    latitude: float | None = None
    longitude: float | None = None
    x: float | None = None
    y: float | None = None
    z: float | None = None
    notes: str | None = None
    confirmed_label: str | None = None
    chosen_measurement: str | None = None


def joined(known: SampleRecord, told: Sample | SampleRecord) -> SampleRecord | None:
    """The sample with its blanks filled in; None if what is told must be of another rock."""
    blanks = {}
    for name in IDENTITY:
        have, new = getattr(known, name), getattr(told, name)
        if have is None:
            blanks[name] = new
        elif new not in (None, have):
            return None
    if known.latitude is None and known.longitude is None:
        blanks |= {"latitude": told.latitude, "longitude": told.longitude}
    both = replace(known, **blanks, notes=known.notes or told.notes)
    return both if _runs_down(both.from_m, both.to_m) else None


def measured_as(sample: SampleRecord, as_duplicate: bool) -> Purpose:
    """The purpose of one measurement of a sample."""
    return "duplicate" if as_duplicate and sample.purpose == "sample" else sample.purpose


def refuse_negative_depths(from_m: float | None, to_m: float | None) -> None:
    """Not a rule of `Sample`, since release 0.1.0 stored such depths and programs may post them."""
    if min(from_m or 0, to_m or 0) < 0:
        raise InvalidError("A depth is negative. Depths run down from 0.", "negative_depth")


def _runs_down(from_m: float | None, to_m: float | None) -> bool:
    return from_m is None or to_m is None or from_m <= to_m
