"""Checked values, and how their faults are told."""

from datetime import date
from typing import Annotated, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from app import limits
from app.errors import InvalidError

NAME_LENGTH = 200
CopperUnit = Literal["pct", "ppm"]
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
Day = Annotated[
    str,
    Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", json_schema_extra={"format": "date"}),
    AfterValidator(lambda text: date.fromisoformat(text).isoformat()),
]


class Value(BaseModel):
    # A misspelt field must not pass unnoticed: it could change what a spectrum means.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


V = TypeVar("V", bound=Value)


def checked(kind: type[V], fields: object) -> V:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InvalidError(describe([(e["loc"], e["msg"]) for e in error.errors()])) from None


def describe(faults: list[tuple[tuple[int | str, ...], str]]) -> str:
    """One line for the first few validation faults, each given as (field path, message)."""
    lines = []
    for path, message in faults[:5]:
        field = ".".join(str(part)[:80] for part in path)
        if message.startswith("String should match pattern '^[^"):
            message = "holds a character that is not allowed here"
        message = message.removeprefix("Value error, ")
        lines.append(f"{field}: {message}" if field else message)
    return "; ".join(lines)
