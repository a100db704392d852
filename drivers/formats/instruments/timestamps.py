"""Timestamps as written in the locale of whichever computer drove the instrument."""

import re
from datetime import datetime, timedelta

_STAMP = re.compile(
    r"(\d{1,4})[-/. ]+(\d{1,2}|[^\W\d]{3,10})[-/. ]+(\d{4}(?![:.]\d)|\d\d?)\.?[ ,T]*"
    r"(?P<before>[^\W\d]{2})? ?(\d\d?)[:.](\d\d?)(?:[:.](\d\d?(?:[.,]\d+)?))? ?(?P<after>\D*)"
)
_MORNING = ("am", "上午", "午前", "오전", "πμ")
_AFTERNOON = ("pm", "下午", "午後", "오후", "μμ")
# English, German, Dutch, French, Italian, Spanish and Portuguese.
_MONTHS = (
    ("jan", "gen", "ene", "jän"),
    ("feb", "fev", "fév"),
    ("mar", "mär", "mrz", "mrt"),
    ("apr", "avr", "abr"),
    ("may", "mai", "mag", "mei"),
    ("jun", "giu", "juin"),
    ("jul", "lug", "juil"),
    ("aug", "ago", "aoû", "aou"),
    ("sep", "set"),
    ("oct", "okt", "ott", "out"),
    ("nov",),
    ("dec", "dez", "dic", "déc"),
)

YEARS = range(1970, 2200)
"""A date outside these is a clock that was never set, and Windows can't format the early ones."""

Times = tuple[datetime | None, datetime | None]


def read_times(
    reference: str, target: str, *, month_first: bool, file_name: str = ""
) -> tuple[Times, tuple[str, ...]]:
    """The times of the reference and the target, and notes on what had to be assumed.

    `month_first` is the format's usual order. It is followed unless the dates themselves, a change
    of day between them or a date in the file's name settle the matter.
    """
    usual, other = (
        (_parse(reference, order), _parse(target, order))
        for order in (month_first, not month_first)
    )
    notes = []
    times = usual
    if usual != other:
        for_usual, for_other = _evidence(usual, file_name), _evidence(other, file_name)
        if for_other > for_usual:
            times = other
        elif for_other == for_usual:
            order = "month" if month_first else "day"
            notes.append(
                f"The date in {target or reference!r} is ambiguous; {order} first was assumed."
            )
    notes += [
        f"The time {text[:60]!r} could not be read."
        for text, time in zip((reference, target), times, strict=True)
        if text and time is None
    ]
    return times, tuple(notes)


def _evidence(times: Times, file_name: str) -> tuple[int, bool, bool]:
    """Compares higher the likelier this reading of the two dates is."""
    known = [time for time in times if time]
    # SVC's programs name files YYMMDD_hhmm_Rnnn_Tnnn and HR.MMDDYY.nnnn or HRPDA.MMDDYY.nnnn.
    named = any(
        spelling in file_name
        for t in known
        for spelling in f"{t:%y%m%d_ HR.%m%d%y. HRPDA.%m%d%y.}".split()
    )
    close = len(known) == 2 and abs(known[1] - known[0]) < timedelta(hours=12)
    return len(known), close, named


def _parse(text: str, month_first: bool) -> datetime | None:
    found = _STAMP.fullmatch(" ".join(text[:80].split()))
    if not found:
        return None
    first, middle, last, before, hours, minutes, seconds, after = found.groups("")
    if len(first) == 4:
        year, month, day = first, middle, last
    elif month_first and middle.isdecimal():
        month, day, year = first, middle, last
    else:
        day, month, year = first, middle, last
    hour = int(hours)
    if half := re.sub(r"[. ]", "", before + after).lower():
        if half not in _MORNING + _AFTERNOON:
            return None
        if hour <= 12:
            hour = hour % 12 + 12 * (half in _AFTERNOON)
    full_year = int(year) if len(year) == 4 else 1980 + (int(year) - 80) % 100
    if full_year not in YEARS:
        return None
    try:
        start = datetime(full_year, _month(month), int(day), hour, int(minutes))
        return start + timedelta(seconds=float(seconds.replace(",", ".") or 0))
    except (ValueError, OverflowError):
        return None


def _month(text: str) -> int:
    for number, starts in enumerate(_MONTHS, start=1):
        if text.lower().startswith(starts):
            return number
    return int(text)
