"""What a laboratory found."""

from dataclasses import dataclass
from math import isclose
from typing import Literal, NamedTuple

Qualifier = Literal["", "<", ">"]
Role = Literal["grade", "other_method", "repeat", "xrf"]
"""Only a `grade` decides or calibrates. A `repeat` is the laboratory's check on itself, and `xrf`
is a handheld reading."""
Unit = Literal["pct", "ppm"]
PER_PCT: dict[str, int] = {"pct": 1, "ppm": 10_000}


class Assay(NamedTuple):
    value_pct: float
    qualifier: str = ""
    """Empty, or `<` or `>` where the value is the laboratory's limit."""

    def equals(self, other: "Assay") -> bool:
        return self.qualifier == other.qualifier and isclose(self.value_pct, other.value_pct)

    def allows(self, other: "Assay") -> bool:
        """Whether this is a limit, and the other says the same more exactly."""
        if other.qualifier not in ("", self.qualifier):
            return False
        if self.qualifier == "<":
            return other.value_pct <= self.value_pct
        return self.qualifier == ">" and other.value_pct >= self.value_pct

    def written(self, unit: str = "pct") -> str:
        number = f"{self.qualifier}{self.value_pct * PER_PCT[unit]:g}"
        return f"{number}%" if unit == "pct" else f"{number} {unit}"


class AssayRecord(NamedTuple):
    """One result as it is kept, in its table's order."""

    id: str
    campaign_id: str
    sample_key: str
    analyte: str
    role: Role
    value_pct: float
    qualifier: str
    unit: str | None
    """As the laboratory stated it."""
    method: str | None
    certificate: str | None
    file_id: str | None
    created_at: str
    ended_at: str | None = None
    """When it was replaced, corrected or withdrawn."""

    @property
    def assay(self) -> Assay:
        return Assay(self.value_pct, self.qualifier)


@dataclass(frozen=True)
class Certificate:
    """The results of one laboratory job in one sheet that still stand."""

    certificate: str | None
    """Its number, or else the sheet's name."""
    file_id: str | None
    loaded_at: str
    samples: int
    results: int
