"""The numbers under a table's headings."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats import limits
from drivers.formats.cells import Row, is_summary
from drivers.formats.numbers import GAPS, is_number, to_number
from drivers.scan import LARGEST_VALUE, Floats

_MOST_DOUBLES = 4_000_000
"""A larger table is held in half the memory, to the seven digits that are stored anyway."""
_NO_DATA = -9999
# float() refuses commas, so a row with a mark other than the sheet's gets the careful reading.
_TO_POINTS = {",": str.maketrans(",.", ".,"), None: str.maketrans(".", ",")}


@dataclass(frozen=True, eq=False)
class Block:
    values: Floats
    lines: list[int]
    texts: dict[int, tuple[str, ...]]
    """The cells of every other column, by its position."""
    left_out: tuple[str, ...]


def read_block(
    rows: Iterable[Row],
    headings: list[str],
    columns: list[int],
    decimal_mark: str | None,
    *,
    spaced: bool,
) -> Block:
    """Reads `columns` as numbers. Rows of units, remarks and totals are left out, and named.

    In a `spaced` file a blank cell leaves no trace and shifts the rest, so rows must be full.
    """
    others = sorted(set(range(len(headings))) - set(columns))
    needed = max(columns) + 1
    contiguous = columns == list(range(columns[0], needed))
    numbers = array("d")  # Grows in place, where a list of rows would be held twice.
    kept: list[Row] = []
    left_out: list[Row] = []
    count = 0
    for row in rows:
        if row.cells == headings:
            continue
        cells = row.cells + [""] * (len(headings) - len(row.cells))
        signal = cells[columns[0] : needed] if contiguous else [cells[i] for i in columns]
        summary = others and is_summary(row.cell(others[0]))
        values = None if summary else _numbers(signal, decimal_mark, row.line)
        has_data = values is not None and not np.isnan(values).all()
        if has_data:
            _check_width(row, len(headings) if spaced else needed, len(headings))
        nameless = not has_data and all(row.cell(i).lower() in GAPS for i in others)
        if values is None or nameless or (not has_data and len(row.cells) < needed):
            left_out.append(Row(row.line, row.filled()[:1]))
            continue
        if len(numbers) > _MOST_DOUBLES and numbers.typecode == "d":
            numbers = array("f", np.frombuffer(numbers).astype("f").tobytes())
        numbers.frombytes(values.astype(numbers.typecode, copy=False).tobytes())
        kept.append(Row(row.line, [cells[i] for i in others]))
        limits.check_count(len(kept) * len(others), limits.MAX_TEXT_CELLS, "cells of text")
        count = len(kept) if has_data else count
    if not count:
        raise FileFormatError("it has headings but no rows of numbers.")

    # A row with no numbers is a sample with gaps, unless it is at the foot of the table.
    left_out += kept[count:]
    return Block(
        np.frombuffer(numbers, numbers.typecode).reshape(len(kept), len(columns))[:count],
        [row.line for row in kept[:count]],
        dict(zip(others, zip(*(row.cells for row in kept[:count]), strict=True), strict=True)),
        tuple(
            f"Line {row.line} ({' '.join(row.filled()[:1])[:60]}) has no spectrum."
            for row in sorted(left_out)
        ),
    )


def without_percent_signs(rows: Iterable[Row]) -> Iterator[Row]:
    """Where the headings say percent, a cell's own sign must not divide it a second time."""
    return (Row(row.line, [cell.removesuffix("%") for cell in row.cells]) for row in rows)


def _check_width(row: Row, needed: int, allowed: int) -> None:
    if len(row.cells) < needed:
        raise FileFormatError(
            f"line {row.line} has {len(row.cells)} cells where {needed} are needed, so it is "
            "truncated or has lost a cell."
        )
    if any(map(str.strip, row.cells[allowed:])):
        raise FileFormatError(
            f"line {row.line} has more cells than there are headings. "
            "Put quotes round any cell that holds the separator."
        )


def _numbers(cells: list[str], decimal_mark: str | None, line: int) -> Floats | None:
    """NaN for gaps; None for a row of words."""
    plain = cells
    if decimal_mark != ".":
        plain = "\0".join(cells).translate(_TO_POINTS[decimal_mark]).split("\0")
    try:
        values = _floats(plain)
    except ValueError:
        return _one_by_one(cells, decimal_mark, line)
    values[~(np.abs(values) < LARGEST_VALUE) | (values == _NO_DATA)] = np.nan
    return values


def _floats(cells: list[str]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array(["nan" if c.strip().lower() in GAPS else c for c in cells], dtype=float)


def _one_by_one(cells: list[str], decimal_mark: str | None, line: int) -> Floats | None:
    if not any(map(is_number, cells)) and any(to_number(cell, ".") is None for cell in cells):
        return None
    try:
        numbers = [to_number(cell, decimal_mark) for cell in cells]
        if None in numbers:
            word = cells[numbers.index(None)].strip()[:60]
            raise FileFormatError(f"{word!r} is not a number. Correct it or leave it blank.")
    except FileFormatError as error:
        raise FileFormatError(f"line {line}: {error}") from None
    values = np.array(numbers, dtype=float)
    values[["%" in cell for cell in cells]] /= 100
    return values
