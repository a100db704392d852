"""The wavelengths of a table or certificate, in either unit and any order."""

import re
from collections.abc import Iterable
from itertools import compress, takewhile

import numpy as np
from numpy.typing import NDArray

from drivers.errors import FileFormatError
from drivers.formats.limits import MAX_BANDS, check_count
from drivers.formats.numbers import to_number
from drivers.scan import Floats

MANY_BANDS = 20
_SHORTEST_NM, _LONGEST_NM = 150, 30_000
_YEAR = re.compile(r"199\d|20[0-4]\d")
_MOST_YEARS = 10
_THOUSANDS = re.compile(r"[1-9][.,]\d{3}")


def axis_numbers(texts: Iterable[str]) -> Floats:
    """NaN for what is no number."""
    cells = [text.strip() for text in texts]
    numbers = np.array([to_number(cell, None, small=True) for cell in cells], dtype=float)
    if (numbers >= _SHORTEST_NM).any():
        # Among nanometres, 1,001 and 1.001 have a thousands separator.
        numbers[[bool(_THOUSANDS.fullmatch(cell)) for cell in cells]] *= 1000
        return numbers.round(9)
    return numbers


def to_nm(numbers: Floats) -> Floats | None:
    """Nanometres or micrometres, told by their size; None if they can't be wavelengths."""
    if numbers.max() < _SHORTEST_NM and (numbers % 1).any():
        numbers = np.round(numbers * 1000, 6)
    return numbers if numbers.min() >= _SHORTEST_NM and numbers.max() <= _LONGEST_NM else None


def on_one_scale(texts: dict[int, str]) -> dict[int, str]:
    """Without the few headings on another scale: a 1 among nanometres, a year among micrometres."""
    numbers = np.array([to_number(text, None, small=True) for text in texts.values()], dtype=float)
    # 1.001 may be 1001 nm, so it is at home on either scale.
    either = np.array([_THOUSANDS.fullmatch(text.strip()) for text in texts.values()], dtype=bool)
    large = numbers >= _SHORTEST_NM
    small = ~large & ~either
    if not (large.any() and small.any() and numbers[large].min() > 3 * numbers[small].max()):
        return texts
    strays = small if small.sum() <= large.sum() else large
    return dict(compress(texts.items(), ~strays))


def without_years(texts: dict[int, str]) -> dict[int, str]:
    """Without headings such as 2024 that stand at either end of the bands, and far from it."""
    columns = list(texts)
    for end in (columns, columns[::-1]):
        years = list(takewhile(lambda column: _YEAR.fullmatch(texts[column]), end))
        following = end[len(years) : len(years) + MANY_BANDS]
        if 0 < len(years) <= _MOST_YEARS and len(following) == MANY_BANDS:
            year, *bands = axis_numbers(texts[column] for column in (years[-1], *following))
            if abs(year - bands[0]) > 5 * np.abs(np.diff(bands)).max():
                return without_years({i: text for i, text in texts.items() if i not in years})
    return texts


def is_ordered(numbers: Floats) -> bool:
    """Rising or falling, but for the steps back between detectors."""
    steps = np.diff(numbers)
    return bool(min((steps <= 0).sum(), (steps >= 0).sum()) <= len(steps) // 100)


def rising_order(positions: Floats) -> NDArray[np.intp]:
    check_count(len(positions), MAX_BANDS, "bands")
    unique, order, counts = np.unique(positions, return_index=True, return_counts=True)
    if len(unique) < len(positions):
        raise FileFormatError(
            f"the band {unique[counts > 1][0]:g} occurs twice. Remove one, or import the "
            "instrument's own files."
        )
    return order
