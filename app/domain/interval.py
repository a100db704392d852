"""A sample as the mine sees it: one place, and one grade with its source."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from app.domain.decision import Decision
from app.domain.result import Status
from models.minerals.identify import Identification

GradeSource = Literal["assay", "model"]


@dataclass(slots=True)
class Interval:
    """Not frozen, since that takes five times as long to make, and a plan makes thousands."""

    sample_key: str
    sample_id: str
    hole: str | None
    from_m: float | None
    to_m: float | None
    x: float | None
    y: float | None
    z: float | None
    """The interval's middle or, where its hole has no collar, the sample's own position."""
    lab_copper_pct: float | None
    lab_qualifier: str | None
    decision: Decision | None
    measurement: str | None
    """The scan that stands for the sample, which the fields below are of."""
    status: Status | None
    predicted_pct: float | None
    low_pct: float | None
    high_pct: float | None
    model: str | None
    scans: int
    chosen_by_user: bool
    simulated: bool
    copper_pct: float | None
    """The assay, or else the prediction."""
    source: GradeSource | None
    hold: str | None
    """`failed_check` or `drift`, where the grade is a prediction that is in doubt."""
    minerals: Identification | None = None

    @property
    def depths_m(self) -> tuple[float, float]:
        """For one that is known to have both."""
        assert self.from_m is not None and self.to_m is not None
        return self.from_m, self.to_m


class Standing(NamedTuple):
    """Of a sample's scans the greatest stands for it. The grade itself has no say."""

    chosen_by_user: bool
    graded: bool
    sound: bool
    original: bool
    """Neither a duplicate nor a rescan under another condition."""
    measurement: str
    """Ids rise with time, so the newest wins a tie."""


def best_grade(
    lab_pct: float | None, predicted_pct: float | None
) -> tuple[float | None, GradeSource | None]:
    if lab_pct is not None:
        return lab_pct, "assay"
    return predicted_pct, None if predicted_pct is None else "model"
