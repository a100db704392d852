"""One cell of results as a grade in percent. A unit is never guessed."""

import math
import re
from typing import NamedTuple

from drivers.errors import ask
from drivers.formats.assays.results import Qualifier
from drivers.formats.headings import key
from drivers.formats.numbers import Marks, doubtful_mark, to_number
from drivers.formats.units import GRADE_UNIT, PER_PERCENT, grade_unit

_QUALIFIERS: dict[str, Qualifier] = {
    **dict.fromkeys(("<", "≤", "<=", "\uff1c", "lt", "u", "l", "bdl"), "<"),
    **dict.fromkeys((">", "≥", ">=", "\uff1e", "gt", "g"), ">"),
}
_BELOW = ("bdl", "bd", "lod", "dl", "bld", "mdl", "lor", "x")
CODES = {
    **dict.fromkeys(("is", "ins", "nss"), "The laboratory had too little sample"),
    **dict.fromkeys(
        ("lnr", "snr", "nr", "ns", "notrecvd", "listednr"),
        "The laboratory did not receive or report it",
    ),
    **dict.fromkeys(("nd", *_BELOW), "Below a limit that is not stated"),
    **dict.fromkeys(("", "na", "nan", "null", "pending"), "Not analysed"),
}
_UNIT_AT_END = re.compile(rf"(?<=[\d\s])(?:{GRADE_UNIT.pattern})(?: ?cu)?$", re.IGNORECASE)
_NO_DATA = re.compile(r"9+(?:\.9+)?|0\.99+|(\d)\1\1+")
_MARKED_CEILING = re.compile(r"[1-9]\d*00\.11111")  # "Over range", where a cell must be a number.
_HIGHEST_DETECTION_LIMIT_PCT = 0.1


class Value(NamedTuple):
    pct: float | None
    qualifier: Qualifier = ""
    unit: str = ""
    problem: str | None = None


class NoUnitError(Exception):
    """A number stands where no unit is stated."""


def read_value(
    written: str, analyte: str, unit_text: str, flag: str, lower: str, marks: Marks
) -> Value:
    """`unit_text`, `flag` and the `lower` limit are as they stand above or beside the cell."""
    qualifier = _QUALIFIERS.get(written[0]) or _QUALIFIERS.get(flag.lower(), "")
    text, unit = written[:200].lstrip("<>≤≥=\uff1c\uff1e "), grade_unit(unit_text)
    if attached := _UNIT_AT_END.search(text):
        text, unit = text[: attached.start()], grade_unit(attached[0])
    elif unit_text and unit is None:
        return Value(None, problem=f"{unit_text[:60]!r} is not a known unit.")
    if key(text) in _BELOW and qualifier != ">" and lower:
        text, qualifier = lower.lstrip("<- "), "<"
    number = _number(text, qualifier, analyte, unit, marks)
    if number is None or math.isnan(number):
        cause = CODES.get(key(written), "Not a number") if qualifier != ">" else "Over range"
        return Value(None, unit=unit or "", problem=f"{cause}: {written[:60]!r}.")
    if unit is None:
        raise NoUnitError
    if _MARKED_CEILING.fullmatch(text):
        number, qualifier = math.trunc(number), ">"
    pct = float(f"{abs(number) / PER_PERCENT[unit]:.15g}")
    if number < 0:
        # Databases write "below 5" as -5, and "no result" as -99 or -9999.
        stated = to_number(lower, None, small=True) == -number
        likely = pct <= _HIGHEST_DETECTION_LIMIT_PCT and not _NO_DATA.fullmatch(f"{-number:g}")
        if qualifier == ">" or not (stated or likely):
            problem = f"{written} is negative, and more like a code than a detection limit."
            return Value(None, unit=unit, problem=problem)
        qualifier = "<"
    if pct > 100:
        return Value(
            None, unit=unit, problem=f"{written} {unit} is more than 100%. Check the unit."
        )
    return Value(pct, qualifier, unit)


def _number(
    text: str, qualifier: Qualifier, analyte: str, unit: str | None, marks: Marks
) -> float | None:
    if unit in ("ppm", "ppb") and (mark := doubtful_mark(text := marks.ungrouped(text))):
        # No method for copper ends at 10 ppm, though some for gold do.
        ceiling = qualifier == ">" and text.endswith("000")
        if ceiling and (analyte.startswith("Cu") or marks.decimal not in (mark, None)):
            text = text.replace(mark, "")
        elif mark != marks.decimal:
            whole, fraction = text.replace(mark, ""), text.replace(",", ".")
            raise ask(f"{text!r} could be {whole} or {fraction}.", "decimal_mark", ".,")
    return to_number(text, None, small=True)
