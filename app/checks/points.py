"""One graded scan, as the quality figures and charts show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from app.domain.assay import PER_PCT, Assay, Unit
from app.domain.decision import Decision, decide
from app.domain.target import COPPER
from app.store.readings import Reading

_INTERVAL_SDS = 1.645  # Half of a 90% interval, in standard deviations.


@dataclass(frozen=True)
class Analyte:
    symbol: str = COPPER
    unit: Unit = "pct"
    cutoff_pct: float | None = None

    def number(self, pct: float) -> str:
        """In its own unit. Small ones get more decimals, so that they don't all read 0.00."""
        value = pct * PER_PCT[self.unit]
        size = abs(value)
        return f"{value:z.{0 if size >= 100 else 3 if 0 < size < 0.1 else 2}f}"

    @property
    def label(self) -> str:
        return f"{'%' if self.unit == 'pct' else self.unit} {self.symbol}"

    def amount(self, pct: float) -> str:
        return f"{self.number(pct)}{'' if self.unit == 'pct' else ' '}{self.label}"


@dataclass(frozen=True)
class Point:
    measurement: str
    sample_id: str
    at: str
    value_pct: float
    low_pct: float
    high_pct: float
    decision: Decision | None = None
    """The model's own call."""
    lab_pct: float | None = None
    """Half the limit for a grade below detection, and the limit for one over range."""
    lab_qualifier: str = ""
    flagged: bool = False
    """A check outside its limits, or an assay outside the interval."""
    copper_pct: float | None = None
    lab_copper_pct: float | None = None
    """For copper, these two repeat `value_pct` and `lab_pct`."""

    @property
    def error_pct(self) -> float | None:
        """Laboratory minus predicted. An assay over range gives the least that the error can be,
        and none if the prediction is over range too."""
        if self.lab_pct is None:
            return None
        error = self.lab_pct - self.value_pct
        return None if self.lab_qualifier == ">" and error <= 0 else error


def point_of(
    reading: Reading, analyte: Analyte, assay: Assay | None = None, *, flagged: bool = False
) -> Point:
    value, low, high = reading.value, reading.low, reading.high
    assert value is not None and low is not None and high is not None
    lab_pct, qualifier = assay or (None, "")
    if assay:
        too_rich = assay.value_pct > high and qualifier != "<"
        flagged = too_rich or (assay.value_pct < low and qualifier != ">")
        lab_pct = assay.value_pct / 2 if qualifier == "<" else assay.value_pct
    call = decide(low, high, None, analyte.cutoff_pct).decision
    copper = (value, lab_pct) if analyte.symbol == COPPER else (None, None)
    scan = (reading.id, reading.sample_id, reading.created_at)
    return Point(*scan, value, low, high, call, lab_pct, qualifier, flagged, *copper)


def claimed_sd(points: Sequence[Point]) -> float:
    """The error that the model itself claims at these points."""
    return median(point.high_pct - point.value_pct for point in points) / _INTERVAL_SDS
