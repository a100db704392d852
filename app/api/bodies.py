"""Bodies full of numbers. A row's rule is declared once, for a single body and for a batch."""

import math
import struct
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, GetCoreSchemaHandler, field_validator, model_validator
from pydantic_core import CoreSchema, core_schema

from app import limits
from app.api.arrays import check_shape
from app.domain.campaign import CampaignName
from app.domain.measurement import Float32s
from app.domain.sample import SampleDetails
from app.domain.values import Name, Value
from drivers.scan import Floats
from models.grid import grid_fault

_LARGEST = 1e30


@dataclass(frozen=True)
class Row:
    """A flat list of numbers. As an annotation, pydantic checks it and gives its schema."""

    shortest: int
    longest: int
    lowest: float = -_LARGEST
    gaps: bool = False

    def schema(self) -> CoreSchema:
        number = core_schema.float_schema(strict=True, ge=self.lowest, le=_LARGEST)
        return core_schema.list_schema(
            core_schema.nullable_schema(number) if self.gaps else number,
            min_length=self.shortest,
            max_length=self.longest,
            fail_fast=True,
        )

    def __get_pydantic_core_schema__(self, _: Any, __: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(_as_array, self.schema())


@dataclass(frozen=True)
class Rows:
    """The same rule for a whole batch, which arrives as arrays and is checked all at once."""

    row: Row

    def __get_pydantic_core_schema__(self, _: Any, __: GetCoreSchemaHandler) -> CoreSchema:
        schema = core_schema.list_schema(
            self.row.schema(), min_length=1, max_length=limits.BATCH_ROWS
        )
        return core_schema.no_info_plain_validator_function(
            self._checked, json_schema_input_schema=schema
        )

    def _checked(self, given: Any) -> Float32s:
        """As float32, as they would be stored, so that a batch and a post get the same grade."""
        if not (isinstance(given, np.ndarray) and given.ndim == 2):
            _check_rectangle(given)
        with np.errstate(over="ignore"):
            rows = np.asarray(given, np.float32)
        rule, bands = self.row, rows.shape[1]
        if not rule.shortest <= bands <= rule.longest:
            lengths = " to ".join(f"{each:,}" for each in sorted({rule.shortest, rule.longest}))
            raise ValueError(f"must have rows of {lengths} values, not {bands:,}")
        # fmin and fmax pass over gaps, where min gives NaN, which fails any comparison.
        least = np.fmin.reduce(rows, None) if rule.gaps else rows.min()
        if math.isnan(least) and not rule.gaps:
            raise ValueError("must have no gaps")
        if least < rule.lowest or np.fmax.reduce(rows, None) > _LARGEST:
            raise ValueError(f"must hold finite numbers from {rule.lowest:g} to {_LARGEST:g}")
        return rows


def _check_rectangle(rows: Any) -> None:
    if not isinstance(rows, list):
        raise ValueError("must be a list of rows, and not an empty one")
    for number, row in enumerate(rows):
        if not isinstance(row, np.ndarray):
            raise ValueError(f"row {number} must be a flat list of numbers")
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} values, but row 0 has {len(rows[0])}")
    check_shape(len(rows), len(rows[0]))


def _as_array(values: list[float | None]) -> Floats:
    try:
        return np.frombuffer(struct.pack(f"{len(values)}d", *values))  # A third of NumPy's time.
    except struct.error:
        return np.array(values, np.float64)  # A gap becomes NaN.


def _rising(wavelengths_nm: Floats) -> Floats:
    if fault := grid_fault(wavelengths_nm):
        raise ValueError(fault)
    return wavelengths_nm


_SPECTRUM = Row(1, limits.BANDS, gaps=True)
_RETURN = Row(1, limits.BANDS, lowest=0)
_Grid = Annotated[Any, Row(2, limits.BANDS), AfterValidator(_rising)]


class Batch(Value):
    rows_field: ClassVar[str]
    """The field that a .npy body stands for."""


class _OnGrid(Value):
    wavelengths_nm: _Grid | None = Field(None, description="Rising; by default the model's own")

    def _check_length(self, bands: int) -> Self:
        if self.wavelengths_nm is not None and len(self.wavelengths_nm) != bands:
            raise ValueError(
                f"There are {len(self.wavelengths_nm)} wavelengths but {bands} values; "
                "the lengths must match."
            )
        return self


class SpectrumBody(_OnGrid, SampleDetails):
    campaign: CampaignName | None = None
    sample_id: Name
    instrument: Name | None = Field(None, description="The spectrometer's serial number")
    condition: Name | None = Field(None, description="For a rescan, what has changed: `wet`, say")
    reflectance: Annotated[Any, _SPECTRUM] = Field(
        description="Fractions, not percent; null marks a gap"
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if all(map(math.isnan, self.reflectance)):
            raise ValueError("The reflectance is nothing but gaps.")
        return self._check_length(len(self.reflectance))


class SpectraBody(_OnGrid, Batch):
    rows_field = "spectra"
    spectra: Annotated[Any, Rows(_SPECTRUM)]

    @field_validator("wavelengths_nm", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        """A batch's flat lists come as arrays, and one grid is quickly checked as a list."""
        if isinstance(given, list):
            raise ValueError("must be a flat list of numbers")
        return given.tolist() if isinstance(given, np.ndarray) else given

    @model_validator(mode="after")
    def _fits(self) -> Self:
        return self._check_length(self.spectra.shape[1])


class OneReturn(SampleDetails):
    campaign: CampaignName | None = None
    sample_id: Name | None = None
    confirmed_label: Name | None = Field(None, description="What it is known to be")


class SonarBody(OneReturn):
    energies: Annotated[Any, _RETURN] = Field(description="As many as the model has bands")


class SonarRowBody(OneReturn):
    row: str = Field(description="The energies as text, with any id and label around them")


class ReturnsBody(Batch):
    rows_field = "returns"
    returns: Annotated[Any, Rows(_RETURN)]
