"""What a campaign predicts: analytes, by their symbols, and the labels of sonar returns."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["spectrum", "sonar"]

COPPER = "Cu"
SONAR = "sonar"
ROCK, METAL = "rock", "metal"
MAIN_TARGET: dict[Kind, str] = {"spectrum": COPPER, "sonar": SONAR}
"""Every campaign has these two. A measurement's `result` is that of its kind's main target."""


@dataclass(frozen=True)
class Target:
    name: str
    model: str | None = None
    """The active model."""
    previous_model: str | None = None
    """The one that a rollback returns to."""


def kind_of(target: str) -> Kind:
    """The kind of measurement from which a target is predicted."""
    return "sonar" if target == SONAR else "spectrum"
