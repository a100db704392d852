"""Which simulated rock stands for a bag, so that checks behave in practice as real ones do."""

from functools import cache

from app.acquisition.state import Run
from drivers.simulator.scene import grade_of

_STOCK = 300


def rock_for(run: Run) -> str:
    """The emulator shows the rock that a name stands for, which a check's own id is not."""
    sample = run.sample
    if sample.purpose in (None, "sample"):
        return sample.sample_id
    name = sample.qc_of or sample.sample_id
    if sample.purpose == "blank":
        return f"blank {name}"
    certified_pct = run.campaign.settings.standards.get(name)
    is_certified = sample.purpose == "standard" and certified_pct is not None
    return _nearest(name, certified_pct) if is_certified else name


@cache
def _nearest(name: str, copper_pct: float) -> str:
    rocks = (name, *(f"standard {number}" for number in range(_STOCK)))
    return min(rocks, key=lambda rock: round(abs(grade_of(rock) - copper_pct), 1))
