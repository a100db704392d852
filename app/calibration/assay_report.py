"""What the import of a laboratory's sheet tells its user."""

from dataclasses import dataclass
from typing import Literal

from app.checks.accuracy import Verdict
from app.domain.assay import Unit

Fate = Literal["replaced", "needs_replace", "limit_refused"]


@dataclass(frozen=True)
class Line:
    line: int
    lab_id: str
    """Its id in the sheet, or else its hole and depths."""
    sample_id: str | None
    copper_pct: float | None
    qualifier: str
    reason: str | None = None


@dataclass(frozen=True)
class Difference:
    """A stored grade beside the sheet's."""

    line: int
    sample_id: str
    analyte: str
    old_pct: float
    old_qualifier: str
    old_certificate: str | None
    old_withdrawn: bool
    new_pct: float
    new_qualifier: str
    fate: Fate


@dataclass(frozen=True)
class Unread:
    """A cell of a known sample that gives no value. A missing copper grade is a `Line`."""

    line: int
    sample_id: str
    analyte: str
    reason: str


@dataclass(frozen=True)
class AnalyteRead:
    analyte: str
    columns: tuple[str, ...]
    unit: str
    """As the sheet states it."""
    shown_in: Unit
    new_grades: int


@dataclass(frozen=True)
class AssayReport:
    """Where the sheet has copper, a line's list says what becomes of its copper."""

    stored: bool
    id_column: str | None
    """`null` for a sheet that has only holes and depths."""
    copper_column: str | None
    unit: str | None
    matched: list[Line]
    unmatched: list[Line]
    conflicting: list[Line]
    notes: tuple[str, ...]
    certificate: str
    analytes: list[AnalyteRead]
    new: dict[str, int]
    """How many results are not stored yet: `grade`, `other_method`, `repeat` and `xrf`."""
    differences: list[Difference]
    unread: list[Unread]
    passed_over: tuple[str, ...]
    """The columns that were not read."""
    headings: tuple[str, ...]
    verdicts: list[Verdict]
    """What the certificate says of each active model."""
    warnings: list[str]
