"""GPS positions."""


def degrees_from_minutes(run_together: float, limit: float) -> float | None:
    """Decimal degrees from a receiver's signed `dddmm.mmmm`; None if it can't be a position."""
    degrees, minutes = divmod(abs(run_together), 100)
    value = degrees + minutes / 60
    if not (minutes < 60 and value <= limit):
        return None
    return value if run_together >= 0 else -value
