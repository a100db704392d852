"""One sonar return, as it is pasted from a file or a spreadsheet."""

import math
import re
from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.formats.limits import check_count
from drivers.formats.numbers import is_number, to_number

SONAR_BANDS = 60
_LONGEST = 20_000
_LABELS = {"r": "rock", "rock": "rock", "m": "metal", "metal": "metal", "mine": "metal"}
_SPLITS = ("train", "test")
# A comma parts cells only where nothing else does, since it is a decimal mark too.
_SEPARATORS = (r"\t", ";", r"\|", r",?\s+", ",", r"[,;\s]+")


@dataclass(frozen=True)
class SonarRow:
    sample_id: str | None
    energies: tuple[float, ...]
    label: str | None
    """`rock`, `metal`, or one of the labels given."""


def read_sonar_row(text: str, bands: int = SONAR_BANDS, labels: tuple[str, ...] = ()) -> SonarRow:
    """Energies in any separator, with any id, label and headings around them."""
    check_count(len(text), _LONGEST, "characters")
    lines = [line for line in text.replace("\0", "").splitlines() if line.strip()]
    if len(lines) > 1 and len(re.findall(r"[A-Za-z]_?\d", lines[0])) >= bands:
        lines = lines[1:]
    row = " ".join(lines).strip("[]() \ufeff")
    ways = ([c.strip("\"' ") for c in re.split(mark, row) if c.strip()] for mark in _SEPARATORS)
    tried = [(cells, _longest_run(cells)) for cells in ways]
    fitting = (way for way in tried if len(way[1]) in (bands, bands + 1))
    cells, run = next(fitting, max(tried, key=lambda way: len(way[1])))
    # An energy is at most 1, so a larger whole number before them is an id.
    if len(run) == bands + 1 and cells[run[0]].isdecimal() and cells[run[0]] != "0":
        run = run[1:]
    if len(run) != bands:
        raise FileFormatError(
            f"A sonar return is {bands} energies in a row, and this has {len(run)}. "
            "Paste one whole row."
        )
    if sum(map(is_number, cells)) >= 2 * bands:
        raise FileFormatError("This is more than one return. Paste one row at a time.")
    energies = tuple(to_number(cells[i], None, small=True) or 0.0 for i in run)
    for band, energy in enumerate(energies, start=1):
        if energy < 0 or math.isnan(energy):
            raise FileFormatError(f"Energy {band} is {energy:g}, and an energy can't be negative.")
    words = [cell for i, cell in enumerate(cells) if i not in run and cell.lower() not in _SPLITS]
    known = _LABELS | {label.lower(): label for label in labels}
    label = next((known[word.lower()] for word in words if word.lower() in known), None)
    sample_id = next((word for word in words if word.lower() not in known), None)
    return SonarRow(sample_id, energies, label)


def _longest_run(cells: list[str]) -> range:
    marks = "".join("n" if is_number(cell) else " " for cell in cells)
    return max((range(*run.span()) for run in re.finditer("n+", marks)), key=len, default=range(0))
