"""One row a sample. Whatever stands above the headings is a title."""

import re
from dataclasses import dataclass

import numpy as np

from drivers.formats.cells import Row, Sheet, plain_text
from drivers.formats.header import Header
from drivers.formats.headings import distinct, has_role, key
from drivers.formats.numbers import is_number
from drivers.formats.sonar import SONAR_BANDS
from drivers.formats.tables.axis import (
    MANY_BANDS,
    axis_numbers,
    is_ordered,
    on_one_scale,
    rising_order,
    to_nm,
    without_years,
)
from drivers.formats.tables.bands import numbered_series
from drivers.formats.tables.block import read_block, without_percent_signs
from drivers.formats.tables.scale import as_stated
from drivers.formats.tables.table import Table
from drivers.formats.units import Stated, signal_unit
from drivers.scan import Floats


@dataclass(frozen=True, eq=False)
class Across:
    first_row: int
    headings: list[str]
    columns: list[int]
    positions: Floats
    """For each of the columns, its wavelength in nm or its number."""
    has_wavelengths: bool
    stated: Stated | None = None


def across_at(row: Row, index: int) -> Across | None:
    """If a table of this kind begins at this row."""
    return _band_headings(row, index) or _sonar(row, index)


def read_across(name: str, sheet: Sheet, layout: Across) -> Table:
    order = rising_order(layout.positions)
    columns = [layout.columns[i] for i in order]
    rows, mark = sheet.rows_from(layout.first_row), sheet.usual_mark
    rows = without_percent_signs(rows) if layout.stated == "percent" else rows
    block = read_block(rows, layout.headings, columns, mark, spaced=sheet.separator == " ")
    names = distinct([plain_text(heading) for heading in layout.headings])
    fields = {
        names[column]: tuple(map(plain_text, cells))
        for column, cells in block.texts.items()
        if layout.headings[column].strip() or any(map(str.strip, cells))
    }
    id_column = _id_column(fields)
    given = fields[id_column] if id_column else map(str, range(1, len(block.lines) + 1))
    ids = tuple(text or f"line {line}" for text, line in zip(given, block.lines, strict=True))
    wavelengths = layout.positions[order] if layout.has_wavelengths else None
    table = Table(
        ids, id_column, wavelengths, block.values, fields, sheet.notes, name, mark, block.left_out
    )
    return as_stated(table, layout.stated)


def _band_headings(row: Row, index: int) -> Across | None:
    words, texts = numbered_series(row.cells)
    named = any(has_role(cell, "id") for i, cell in enumerate(row.cells) if i not in texts)
    if words or named:
        texts = on_one_scale(texts)
    texts = texts if words else without_years(texts)
    # Any row of a narrow table has two numbers, so those alone don't make headings.
    if len(texts) < (2 if not words and (named or index == 0) else 3):
        return None
    numbers = axis_numbers(texts.values())
    wavelengths = None if words.startswith("scan_mir") else to_nm(numbers)
    counted = numbers.min() <= 1 and (np.diff(np.sort(numbers)) == 1).all()
    other_axis = named and len(numbers) >= MANY_BANDS and is_ordered(numbers)
    if wavelengths is None and not (counted or words or other_axis):
        return None
    # A table without headings must not have its first row taken for them.
    could_be_data = not is_ordered(numbers) or numbers.max() < 0.7
    if could_be_data and not (words or named):
        return None
    positions = numbers if wavelengths is None else wavelengths
    stated = signal_unit(words)
    return Across(index + 1, row.cells, list(texts), positions, wavelengths is not None, stated)


def _sonar(row: Row, index: int) -> Across | None:
    """The UCI layout: no headings, 60 energies and perhaps a label."""
    labels = len(row.filled()) - SONAR_BANDS
    if labels not in (0, 1) or not all(is_number(row.cell(i)) for i in range(SONAR_BANDS)):
        return None
    headings = [""] * SONAR_BANDS + ["label"] * labels
    numbers = np.arange(SONAR_BANDS, dtype=np.float64)
    return Across(index, headings, list(range(SONAR_BANDS)), numbers, has_wavelengths=False)


def _id_column(fields: dict[str, tuple[str, ...]]) -> str | None:
    """The column headed as one, or else the first if it tells the rows apart and is no quantity."""
    names = list(fields)
    filled = [name for name in names if any(fields[name])]
    # In a table of spectra, `id` names the row and `sample` groups rows.
    named = [i for i, name in enumerate(filled) if key(name) == "id"]
    if named := named or Header.of(filled).columns("id"):
        return filled[named[0]]
    if not names or not any(fields[names[0]]) or key(names[0]) in ("label", "class"):
        return None
    first, cells = names[0], fields[names[0]]
    numbers = sum(is_number(cell) and not cell.startswith("00") for cell in cells)
    headed = first == "column 1" or re.search(r"(?:\b|_)(?:id|no|nr)\b", first, re.IGNORECASE)
    is_id = len(set(cells)) == len(cells) and (headed or 2 * numbers < len(cells))
    return first if is_id and not has_role(first, "hole") else None
