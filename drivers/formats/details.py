"""What a row says about its sample: hole, depths, purpose, position and notes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.formats.cells import Row, plain_text
from drivers.formats.header import Header
from drivers.formats.numbers import GAPS, Marks, is_number, to_number
from drivers.formats.purposes import Purpose, is_standards_name, purpose_of
from drivers.formats.units import LENGTH_UNIT, METRES, length_unit

DEPTH_ROLES = ("hole", "from", "to", "interval", "depth_unit")
DETAIL_ROLES = (
    *DEPTH_ROLES,
    *("purpose", "type", "qc_of", "standard", "original"),
    *("latitude", "longitude", "x", "y", "z", "notes", "instrument"),
)
_LENGTHS = ("from", "to", "interval", "depth", "length", "x", "y", "z")
_ANGLES = ("latitude", "longitude", "azimuth", "dip")
# Alone, a heading such as `y`, `height` or `start` may be anything.
_PARTNERS = {"x": {"y"}, "y": {"x"}, "z": {"x", "latitude"}, "from": {"to", "hole"}, "to": {"from"}}
_ANY_WILL_DO = ("notes", "instrument")
_UNIT_AT_END = re.compile(rf"(?<=\d) ?(?:{LENGTH_UNIT})$", re.IGNORECASE)
_DEGREES = re.compile(
    r"([NSEW-]?) ?(\d{1,3}(?:[.,]\d+)?)(?:[°º: ]+(\d\d?(?:[.,]\d+)?)"
    r"(?:['\u2032\u2019: ]+(\d\d?(?:[.,]\d+)?))?)?[°º'\"\u2032\u2033\u2019\u201d ]*([NSEW]?)"
)


@dataclass(frozen=True)
class Details:
    """None wherever the row says nothing. Depths are as written, even if negative or reversed."""

    hole: str | None = None
    from_m: float | None = None
    to_m: float | None = None
    purpose: Purpose | None = None
    qc_of: str | None = None
    """A standard's name, or the id of a duplicate's original."""
    latitude: float | None = None
    longitude: float | None = None
    x_m: float | None = None
    y_m: float | None = None
    z_m: float | None = None
    notes: str | None = None
    instrument: str | None = None
    problem: str | None = None
    """Why the row can't be used. The other fields are then empty."""


class Columns:
    """Reads a row's cells by their role, with lengths in metres.

    `feet` serves for lengths whose heading states no unit. `wanted` names columns outright, under
    keys such as `hole_column`.
    """

    def __init__(
        self,
        header: Header,
        roles: tuple[str, ...],
        rows: Sequence[Row],
        decimal_mark: str | None,
        feet: bool = False,
        wanted: Mapping[str, str | None] | None = None,
    ) -> None:
        self.at: dict[str, int] = {}
        for role in roles:
            name = (wanted or {}).get(f"{role}_column")
            if name is None and role in _ANY_WILL_DO:
                column = next(iter(header.columns(role)), None)
            else:
                column = header.column(role, name)
            self.at |= {} if column is None else {role: column}
        for role, partners in _PARTNERS.items():
            if role in self.at and not partners & self.at.keys() and partners & set(roles):
                del self.at[role]
        self._names, self._usual = header.names, "ft" if feet else "m"
        numeric = [column for role, column in self.at.items() if role in (*_LENGTHS, *_ANGLES)]
        self._marks = Marks.of((row.cell(i) for row in rows for i in numeric), decimal_mark)
        self._units = {role: length_unit(" ".join(header.texts[i])) for role, i in self.at.items()}
        for pair in (("from", "to"), ("x", "y")):
            stated = self._units.get(pair[0]) or self._units.get(pair[1])
            self._units |= {role: self._units.get(role) or stated for role in pair}

    @property
    def passed_over(self) -> tuple[str, ...]:
        used = set(self.at.values())
        return tuple(name for i, name in enumerate(self._names) if i not in used)

    @property
    def notes(self) -> tuple[str, ...]:
        """Which lengths were converted, and which were not although feet were asked for."""
        lengths = [role for role in _LENGTHS if role in self.at]
        units = {self._names[self.at[role]]: self._units[role] or self._usual for role in lengths}
        if self._usual == "m" and set(units.values()) <= {"m"}:
            return ()
        return tuple(
            f"{', '.join(name for name in units if units[name] == unit)}: read in {unit}."
            for unit in dict.fromkeys(units.values())
        )

    def text(self, row: Row, role: str) -> str | None:
        text = plain_text(row.cell(self.at[role])) if role in self.at else ""
        return None if text.lower() in GAPS else text

    def number(self, row: Row, role: str) -> float | None:
        """An angle, which is under a thousand whichever its mark."""
        text = self.text(row, role)
        return None if text is None else self._number(text.rstrip("°º"), role, small=True)

    def metres(self, row: Row, role: str, text: str | None = None) -> float | None:
        if (text := text or self.text(row, role)) is None:
            return None
        unit = self._units[role]
        if role not in ("x", "y", "z") and (beside := self.text(row, "depth_unit")):
            unit = length_unit(beside) or unit
        if attached := _UNIT_AT_END.search(text):
            text, unit = text[: attached.start()], length_unit(attached[0])
        return round(self._number(text, role) * METRES[unit or self._usual], 6)

    def depths(self, row: Row) -> tuple[float | None, float | None]:
        if "from" in self.at or not (both := self.text(row, "interval")):
            return self.metres(row, "from"), self.metres(row, "to")
        ends = re.fullmatch(r"([\d.,]+) ?(?:[-–]|to) ?([\d.,]+)( ?[a-z]*)", both)
        if not ends:
            raise self._unreadable(both, "interval", "two depths, such as 12-14")
        start, end = (self.metres(row, "interval", ends[i] + ends[3]) for i in (1, 2))
        return start, end

    def degrees(self, row: Row, role: str) -> float | None:
        """A latitude or longitude: decimal, or with minutes and seconds."""
        if (text := self.text(row, role)) is None:
            return None
        limit, value = 90 if role == "latitude" else 180, to_number(text, None, small=True)
        if value is None and (found := _DEGREES.fullmatch(text.upper())):
            parts = [float(part.replace(",", ".")) for part in found.groups("0")[1:4]]
            value = parts[0] + parts[1] / 60 + parts[2] / 3600 if max(parts[1:]) < 60 else math.nan
            value *= -1 if {found[1], found[5]} & {"-", "S", "W"} else 1
        if value is None or not abs(value) <= limit:
            raise self._unreadable(text, role, f"a {role} in degrees")
        return value

    def details(self, row: Row) -> Details:
        try:
            return Details(
                self.text(row, "hole"),
                *self.depths(row),
                *self._purpose(row),
                self.degrees(row, "latitude"),
                self.degrees(row, "longitude"),
                self.metres(row, "x"),
                self.metres(row, "y"),
                self.metres(row, "z"),
                self.text(row, "notes"),
                self.text(row, "instrument"),
            )
        except FileFormatError as error:
            return Details(problem=str(error))

    def _purpose(self, row: Row) -> tuple[Purpose | None, str | None]:
        """A column of types may hold any word, such as `RC`; a column of purposes may not."""
        said, kind = self.text(row, "purpose"), self.text(row, "type")
        standard, original = self.text(row, "standard"), self.text(row, "original")
        if said and not purpose_of(said):
            raise self._unreadable(said, "purpose", "sample, standard, blank or duplicate")
        # As a type, `B` or `PD` may be a class of rock or a kind of drilling.
        words = [text for text in (said, standard, kind if len(kind or "") > 2 else "") if text]
        purposes = [purpose for text in words if (purpose := purpose_of(text))]
        purpose = next((each for each in purposes if each != "sample"), None)
        if purpose is None and standard and not (purpose_of(standard) or is_number(standard)):
            purpose = "standard"
        elif purpose is None and original and original != self.text(row, "id") and not said:
            purpose = "duplicate"
        named = standard or next(filter(is_standards_name, words), None)
        qc_of = {"standard": named, "duplicate": original}.get(purpose or "")
        return purpose or next(iter(purposes), None), self.text(row, "qc_of") or qc_of

    def _number(self, text: str, role: str, *, small: bool = False) -> float:
        text = text if small else self._marks.ungrouped(text)
        value = to_number(text, self._marks.decimal, small=small)
        if value is None or math.isnan(value):
            raise self._unreadable(text, role, "a number")
        return value

    def _unreadable(self, text: str, role: str, expected: str) -> FileFormatError:
        return FileFormatError(
            f"{text[:60]!r} under {self._names[self.at[role]]!r} is not {expected}."
        )
