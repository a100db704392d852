"""Checked values."""

from contextlib import suppress
from datetime import date
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from app import limits
from app.domain.faults import FieldsError, fault_of

NAME_LENGTH = 200
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$"
    ),
]
Text = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
Percent = Annotated[float, Field(ge=0, le=100)]
Nanometres = Annotated[float, Field(gt=0, le=100_000)]
Repeats = Annotated[int, Field(ge=1, le=limits.REPEATS)]


def _day(text: str) -> str:
    with suppress(ValueError):
        if date.fromisoformat(text).isoformat() == text:
            return text
    raise ValueError("must be a day, written as YYYY-MM-DD")


Day = Annotated[str, Field(json_schema_extra={"format": "date"}), AfterValidator(_day)]


class Value(BaseModel):
    # A misspelt field must not pass unnoticed: it could change what a spectrum means.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


V = TypeVar("V", bound=Value)


def checked(kind: type[V], fields: object) -> V:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)
        raise FieldsError([fault_of(each, each["loc"]) for each in found]) from None
