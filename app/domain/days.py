"""Days as a user counts them, in their own time zone."""

from datetime import UTC, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from app.domain.values import Name


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("must be the name of a time zone, such as America/Santiago") from None


TimeZone = Annotated[Name, AfterValidator(_zone)]


def start_in_utc(day: str, zone: str | None, days_on: int = 0) -> str:
    """As stored times are written. Without a zone, this computer's applies."""
    # Windows can't convert times outside these years, and nothing was stored then.
    start = datetime.fromisoformat(min(max(day, "1971-01-01"), "2999-01-01"))
    start = (start + timedelta(days_on)).replace(tzinfo=ZoneInfo(zone) if zone else None)
    return start.astimezone(UTC).isoformat(timespec="milliseconds")
