"""What loading collars and surveys tells the user."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from app.domain.hole import Hole
from app.geology.hole_files import File
from drivers.formats.holes.listing import Listing

_MOVED_M = 1.0


@dataclass(frozen=True)
class Problem:
    file: str
    line: int
    cause: str


@dataclass
class HoleReport:
    stored: bool = False
    crs: str | None = None
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """Holes whose stored collar or surveys are replaced."""
    unchanged: int = 0
    surveys: int = 0
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the files were read, such as which sign of dip was taken."""

    def read(self, file: File, listing: Listing[Any]) -> None:
        self.problems += [Problem(file.name, *each) for each in listing.problems]
        passed = [f"Passed over: {', '.join(listing.passed_over)}."] * bool(listing.passed_over)
        self.notes += [f"{file.name}: {note}" for note in (*listing.notes, *passed)]


def a_few(holes: Sequence[str]) -> str:
    return ", ".join(holes[:5]) + f" and {len(holes) - 5} more" * (len(holes) > 5)


def moves(pairs: Sequence[tuple[Hole, Hole]]) -> list[str]:
    """The farthest first, since a wrong unit or grid shows there."""
    found = [(math.dist((a.x, a.y, a.z), (b.x, b.y, b.z)), a.name) for a, b in pairs]
    return [f"{name} by {m:,.0f} m" for m, name in sorted(found, reverse=True) if m >= _MOVED_M]
