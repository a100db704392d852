"""Scans whose grades decide nothing, because a check failed or the model has drifted.

app/checks/holding.py works the holds out, and app/store/decisions.py says `covers` in SQL.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Moment:
    """When a measurement was scanned, and on what."""

    id: str
    taken_at: str | None = None
    instrument: str | None = None

    def precedes(self, other: "Moment") -> bool:
        """By the instrument's clock where both have it, since files are imported in any order."""
        if self.taken_at and other.taken_at and self.taken_at != other.taken_at:
            return self.taken_at < other.taken_at
        return self.id < other.id


@dataclass(frozen=True)
class Hold:
    id: str
    """The measurement of the check that first failed, or the model that drifted."""
    reason: Literal["failed_check", "drift"]
    message: str
    model: str | None = None
    """Where given, only this model's results are held."""
    instrument: str | None = None
    after: Moment | None = None
    """The last good check; `null` if there was none."""
    until: Moment | None = None
    """The next good check; `null` while new scans are held too."""
    checks: tuple[str, ...] = ()
    """The measurements that failed."""

    def covers(self, scan: Moment, model_id: str) -> bool:
        return (
            (self.until is None or scan.precedes(self.until))
            and (self.after is None or self.after.precedes(scan))
            and self.model in (None, model_id)
            and may_be_one(self.instrument, scan.instrument)
        )


def may_be_one(instrument: str | None, other: str | None) -> bool:
    """A scan that names no instrument may have come from any."""
    return instrument is None or other is None or instrument == other


def hold_on(holds: Iterable[Hold], scan: Moment, model_id: str) -> Hold | None:
    return next((hold for hold in holds if hold.covers(scan, model_id)), None)


def hold_on_new(holds: Iterable[Hold], model_id: str) -> Hold | None:
    """The hold that a spectrum would come under if it were stored now."""
    return next((h for h in holds if h.until is None and h.model in (None, model_id)), None)
