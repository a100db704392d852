"""Finds the spectra in a file that is not an instrument's, whichever its layout."""

import re
from dataclasses import replace

from drivers.errors import FileFormatError
from drivers.formats.cells import Sheet, read_sheets
from drivers.formats.headings import is_axis
from drivers.formats.known import is_unread_format, unread_format
from drivers.formats.numbers import is_number
from drivers.formats.tables.across import Across, across_at, read_across
from drivers.formats.tables.axis import MANY_BANDS
from drivers.formats.tables.bands import are_sample_names
from drivers.formats.tables.columns import read_down
from drivers.formats.tables.down import Down, down_at
from drivers.formats.tables.envi import Partner, partner_names, plot_as_table, read_library
from drivers.formats.tables.long import read_long
from drivers.formats.tables.table import Table
from drivers.formats.tables.usgs import read_usgs

TITLES = {
    "envi plot": re.compile(rb"\W*ENVI ASCII Plot File"),
    "usgs": re.compile(rb"\W*s(?:plib)?07\w* +Record="),
    "viewspec": re.compile(rb"\W*Text conversion of header file"),
    "ecostress": re.compile(rb"\W*Name: .*\sType: ", re.DOTALL),
}
"""How other programs begin their text files."""


def find_tables(name: str, data: bytes, only: str | None, partner: Partner | None) -> list[Table]:
    """On the file's own terms. The first also reports the sheets that hold no spectra."""
    if is_unread_format(name):
        raise unread_format(name)
    if partner_names(name):
        return [read_library(name, data, partner)]
    if TITLES["usgs"].match(data[:512]):
        return [read_usgs(name, data, partner)]
    if TITLES["envi plot"].match(data[:512]):
        data = plot_as_table(data)
    elif TITLES["viewspec"].match(data[:512]):
        data = data.replace(b"\0", b"")  # It pads the operator's comment with them.
    elif TITLES["ecostress"].match(data[:512]):
        data = data.replace(b'"', b"'")  # Its descriptions are prose, with quotes left open.

    tables, others, errors = [], [], []
    for sheet in read_sheets(data, only):
        try:
            found = [replace(table, sheet=sheet.title) for table in _tables(name, sheet)]
        except FileFormatError as error:
            if not sheet.title:
                raise
            errors.append(f"Sheet {sheet.title!r}: {error}")
            continue
        tables += found
        others += [f"Sheet {sheet.title!r} holds no spectra."] * bool(sheet.head and not found)
    if not tables:
        raise FileFormatError(
            errors[0]
            if errors
            else "no spectra were found. A table needs a row of headings that are wavelengths (nm "
            "or µm) or numbered bands, or a column of wavelengths and one of values."
        )
    return [replace(tables[0], left_out=(*tables[0].left_out, *errors, *others)), *tables[1:]]


def _tables(name: str, sheet: Sheet) -> list[Table]:
    layout = _layout(sheet)
    if isinstance(layout, Across):
        return [read_across(name, sheet, layout)]
    if layout is None:
        return []
    return read_long(name, sheet, layout) or read_down(name, sheet, layout)


def _layout(sheet: Sheet) -> Across | Down | None:
    rows = sheet.head
    # In a spaced file, a sentence of the title may have more words than the table has columns.
    counted = rows[len(rows) // 2 :] if sheet.separator == " " else rows
    widest = max((len(row.filled()) for row in counted), default=0)
    for index, row in enumerate(rows):
        filled = row.filled()
        if down := down_at(sheet, index):
            return down
        if 2 * len(filled) <= widest:
            continue
        across = across_at(row, index)
        if across or (widest > 4 and 2 * sum(map(is_number, filled)) > len(filled)):
            # Either way the search ends, so that a row of data never passes for headings.
            return _down_below(sheet, index, across) or across
    return None


def _down_below(sheet: Sheet, index: int, across: Across | None) -> Down | None:
    """Spectra named KD101, KD102 look like bands, and their details like data."""
    starts = (i for i in range(index + 1, len(sheet.head)) if is_number(sheet.head[i].filled()[0]))
    first = next(starts, None)
    down = None if first is None else down_at(sheet, first)
    if down is None or not any(down.headings):
        return None
    plainly_bands = across and len(across.columns) >= MANY_BANDS and down.first_row == index + 1
    named = any(map(is_axis, down.headings)) or are_sample_names(down.headings[1:])
    return None if plainly_bands and not named else down
