"""Numbers as people and spreadsheets write them, with either decimal mark."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.scan import LARGEST_VALUE

GAPS = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "null", "none", "inf", "-inf"}
    | {"#n/a", "#nv", "#div/0!", "#num!", "#value!"}
)
_LONGEST = 64
_LOOK_ALIKES = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,")
_PLAIN = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,\s'\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


@dataclass(frozen=True)
class Marks:
    """How to read `1,234` and `1.234`."""

    decimal: str | None
    certain: bool
    """Whether the other mark can only set off thousands."""

    @classmethod
    def of(cls, cells: Iterable[str], usual: str | None, given: str | None = None) -> "Marks":
        if given:
            return cls(given, certain=True)
        shown = {decimal_mark_of(cell) for cell in set(cells)} - {""}
        if len(shown) == 1:
            return cls(shown.pop(), certain=True)
        return cls(None if shown else usual, certain=False)

    def ungrouped(self, text: str) -> str:
        """Without a doubtful mark that can only set off thousands."""
        mark = doubtful_mark(text) if self.certain else ""
        return text.replace(mark, "") if mark and mark != self.decimal else text


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def is_number(text: str) -> bool:
    text = _bare(text)
    return len(text) <= _LONGEST and bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def to_number(text: str, decimal_mark: str | None, *, small: bool = False) -> float | None:
    """NaN for a gap and None for a word. A trailing % is dropped, not applied.

    `1,234` and `1.234` are refused unless their mark is the sheet's `decimal_mark`, or the value
    is known to be `small`: under a thousand.
    """
    text = _bare(text)
    if text.lower() in GAPS:
        return math.nan
    if len(text) > _LONGEST:
        return None
    either = _EITHER.fullmatch(text)
    if either and either[1] != decimal_mark and not small:
        whole, fraction = text.replace(either[1], ""), float(text.replace(",", "."))
        raise FileFormatError(
            f"{text!r} could be {whole} or {fraction:g}. "
            "Save the numbers without thousands separators, or as a workbook."
        )
    if not _PLAIN.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped:
            return None
        text = text.replace(grouped[1], "")
    value = float(text.replace(",", "."))
    return value if abs(value) < LARGEST_VALUE else math.nan


def shown_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark in most of the numbers that can be read only one way."""
    marks: Counter[str] = Counter()
    for cell in cells:
        marks[decimal_mark_of(cell)] += 1
    return None if marks["."] == marks[","] else max(".,", key=marks.__getitem__)


def decimal_mark_of(cell: str) -> str:
    """Empty unless it is a number that can be read only one way.

    A limit such as `<0.01` shows nothing, since laboratories write it with a point among commas.
    """
    text = _bare(cell)
    if not is_number(text) or _EITHER.fullmatch(text):
        return ""
    mark = max(".,", key=text.rfind)
    return mark if text.count(mark) == 1 else ""


def doubtful_mark(text: str) -> str:
    """The mark in `1,234` or `1.234`, which may set off thousands or decimals; else empty."""
    found = _EITHER.fullmatch(_bare(text))
    return found[1] if found else ""


def _bare(text: str) -> str:
    text = text.strip().removeprefix("'").removesuffix("%").rstrip()
    return text if text.isascii() else text.translate(_LOOK_ALIKES)
