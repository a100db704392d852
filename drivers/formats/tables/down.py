"""Where a table with one column a spectrum keeps its wavelengths, headings and other details."""

import re
from dataclasses import dataclass

from drivers.formats.cells import Row, Sheet
from drivers.formats.headings import has_role, is_axis, key, role_of
from drivers.formats.numbers import is_number, to_number
from drivers.formats.tables.axis import axis_numbers, is_ordered, to_nm
from drivers.formats.tables.bands import are_sample_names

_LEADING_COLUMNS = 10
_FEWEST_UNNAMED_ROWS = 20
_COUNTER = re.compile(r"(?:chan(?:nel)?|ch|band|pixel|index|row|id|n)(?:no|number)?|no")
_NAME_LABELS = ("filename", "spectrumname", "x", "band", "bands", "")


@dataclass(frozen=True)
class Down:
    first_row: int
    headings: list[str]
    """Blank where there are none."""
    axes: dict[int, int]
    """For each column of values, its column of wavelengths."""
    above: list[Row]
    """The titles, and any rows that describe each spectrum."""


def down_at(sheet: Sheet, index: int) -> Down | None:
    """If this row is the first whose leading number is a wavelength."""
    rows, row = sheet.head, sheet.head[index]
    numeric = [i for i, cell in enumerate(row.cells[:_LEADING_COLUMNS]) if is_number(cell)]
    if not numeric or len(row.cells) < 2:
        return None
    for above in reversed(rows[:index]):
        leading = enumerate(above.cells[:_LEADING_COLUMNS])
        axis = next((i for i, cell in leading if _is_axis_heading(cell)), None)
        if axis is None or axis not in numeric or len(above.filled()) < 2:
            continue
        if not _has_wavelengths(rows[index:], axis):
            return None
        if headings := _fitted(above, row, sheet):
            return _layout(rows, index, headings, axis)
        break
    axis = numeric[0]
    return _unnamed(sheet, index, axis) if _has_wavelengths(rows[index:], axis) else None


def _is_axis_heading(cell: str) -> bool:
    return is_axis(cell) and not cell.strip().endswith(":") and "range" not in key(cell)


def _fitted(headings: Row, first: Row, sheet: Sheet) -> list[str] | None:
    """None for words that are a sentence, and not one heading a column."""
    cells = headings.cells
    if sheet.separator == " ":  # Spaces part the words of a heading too.
        cells = re.findall(r"\S+(?: [(\[]\S*)?", " ".join(cells).lstrip("# "))
        if len(cells) != len(first.cells) <= 3:
            return None
    return cells if len(headings.filled()) >= len(first.filled()) / 2 else None


def _unnamed(sheet: Sheet, index: int, axis: int) -> Down | None:
    """No heading says `wavelength`, so the numbers must: numbered samples are no spectrum."""
    rows, first = sheet.head, sheet.head[index]
    width, last = len(first.filled()), rows[index - 1] if index else Row(0, [])
    if first.filled()[0] != first.cell(axis) or width < 2:
        return None
    if is_number(last.cell(axis)) and len(last.filled()) > 1:  # A lone number counts the rows.
        return None
    titles = rows[:index] if sheet.separator != " " else [last]
    full = [row for row in titles if len(row.cells) == len(first.cells) and row.cell(axis + 1)]
    names = next((row for row in full if key(row.cell(axis)) in _NAME_LABELS), None)
    if names is None and (len(full) > 2 or are_sample_names(last.cells[axis + 1 :])):
        names = next((row for row in full if has_role(row.cell(axis), "id")), None)
    if names is None and last in full and role_of(last.cell(axis)):
        return None
    if width == 2:
        if any(len(row.filled()) > 2 for row in rows[index : index + 3]):
            return None
        names = names or (last if last in full else None)
    elif not _is_long_axis(rows[index:], axis) or (last in full and names is None):
        return None
    return _layout(rows, index, names.cells if names else [""] * len(first.cells), axis)


def _is_long_axis(rows: list[Row], axis: int) -> bool:
    numbers = axis_numbers(row.cell(axis) for row in rows if is_number(row.cell(axis)))
    numeric = all(to_number(cell, None, small=True) is not None for cell in rows[0].cells)
    return numeric and len(numbers) >= _FEWEST_UNNAMED_ROWS and is_ordered(numbers)


def _layout(rows: list[Row], index: int, headings: list[str], axis: int) -> Down | None:
    axes, data = {}, rows[index:]
    for column, heading in enumerate(map(str.strip, headings)):
        describes = not heading or _COUNTER.fullmatch(key(heading)) or role_of(heading)
        if column == axis or (column < axis and describes):
            continue
        if is_axis(heading) and _has_wavelengths(data, column):
            axis = column
        elif any(is_number(row.cell(column)) for row in data) or (
            heading and not has_role(heading, "notes") and not _has_words(data, column)
        ):
            axes[column] = axis
    return Down(index, headings, axes, rows[:index]) if axes else None


def _has_words(rows: list[Row], column: int) -> bool:
    return any(to_number(row.cell(column), None, small=True) is None for row in rows[:5])


def _has_wavelengths(rows: list[Row], column: int) -> bool:
    cells = [cell for row in rows if is_number(cell := row.cell(column))]
    filled = sum(bool(row.cell(column)) for row in rows)
    return len(cells) > max(1, filled / 2) and to_nm(axis_numbers(cells)) is not None
