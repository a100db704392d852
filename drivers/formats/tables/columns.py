"""Reads a table with one column a spectrum, as ViewSpec, SPECCHIO and libraries write."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.cells import Row, Sheet, plain_text
from drivers.formats.headings import distinct, has_role, is_axis, key
from drivers.formats.names import spectrum_name, stem
from drivers.formats.numbers import has_digit
from drivers.formats.tables.axis import axis_numbers, rising_order, to_nm
from drivers.formats.tables.block import Block, read_block, without_percent_signs
from drivers.formats.tables.down import Down
from drivers.formats.tables.scale import as_stated
from drivers.formats.tables.table import Table
from drivers.formats.units import Stated, signal_unit
from drivers.scan import Floats

HEADING = "heading"
"""The field that keeps each column's heading as it was written."""

_SPREAD = r"(?:std|stdev|stddev|sd|standarddeviation|sigma|err|error|uncertainty|variance|fwhm)"
_QUANTITY = re.compile(
    r"(?:percent|pct|mean|avg|raw)?(?:r|ref|refl[a-z]*|abs|absorbance|log1r|counts|dn|(?:ir)?radiance"
    r"|intensity|reference|white|dark|target)(?:in)?(?:percent|percentage|pct)?\d?"
)
_NO_NAME = re.compile(r"(?:spectrum|column|col|sample|scan|value|unnamed|[vxy])\d*")
# ECOSTRESS and ViewSpec.
_SCALE_LINE = re.compile(r"y[ _]?units?\b|spectrum file is|#", re.IGNORECASE)
_LIBRARY_LINE = re.compile(
    r"x[ _]?units?\b.*(?:wavenumber|cm-1)|y[ _]?units?\b.*(?:transm|emis)", re.I
)


def read_down(name: str, sheet: Sheet, layout: Down) -> list[Table]:
    """One table for each grid of wavelengths."""
    titles = [" ".join(row.filled())[:300] for row in layout.above]
    if other := next(filter(_LIBRARY_LINE.match, titles), None):
        raise FileFormatError(f"it is not reflectance by wavelength: {other[:80]!r}.")
    if any(re.search("wavenumber|cm-1", layout.headings[i], re.I) for i in layout.axes.values()):
        raise FileFormatError("its first column is in wavenumbers. Convert them to nm.")
    columns, notes = _spectra(layout)
    stated = {column: _stated(layout, column, titles) for column in columns}
    rows = sheet.rows_from(layout.first_row)
    rows = without_percent_signs(rows) if "percent" in stated.values() else rows
    if len(set(layout.axes.values())) > 1 and sheet.separator != " ":  # Some grids end sooner.
        width = len(layout.headings)
        rows = (Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in rows)
    block = read_block(
        rows, layout.headings, columns, sheet.usual_mark, spaced=sheet.separator == " "
    )
    _check_count(titles, len(block.lines) + len(block.left_out))
    if len(columns) == 2 and not any(layout.headings) and _has_spread(block.values, titles):
        columns, notes = columns[:1], ("The third column was taken for the spread of the second.",)

    groups: dict[tuple[tuple[str, ...], Stated | None], list[int]] = defaultdict(list)
    for at, column in enumerate(columns):
        groups[block.texts[layout.axes[column]], stated[column]].append(at)
    tables = []
    for (cells, scale), group in groups.items():
        wavelengths, values = _on_axis(cells, block, group)
        table = Table(
            (), None, wavelengths, values, {}, notes + sheet.notes, name, sheet.usual_mark
        )
        numbers = [at + 1 for at in group] if len(columns) > 1 else []
        tables.append(
            as_stated(_named(table, layout, [columns[at] for at in group], numbers), scale)
        )
    return [replace(tables[0], left_out=block.left_out), *tables[1:]]


def _spectra(layout: Down) -> tuple[list[int], tuple[str, ...]]:
    """Without the columns that give a spectrum's spread, or the signals that it was made from."""
    keys = {column: key(layout.headings[column]) for column in layout.axes}
    columns = [
        column
        for column, text in keys.items()
        if not re.fullmatch(rf"(?:refl[a-z]*)?{_SPREAD}", text)
        and not re.search(rf"[ _.(]{_SPREAD}\)?$", layout.headings[column].strip(), re.IGNORECASE)
    ] or list(keys)
    if all(_QUANTITY.fullmatch(keys[column]) for column in columns):
        ratios = ("reflectance", "percent")
        columns = [c for c in columns if signal_unit(layout.headings[c]) in ratios] or columns
    others = ", ".join(layout.headings[column].strip() for column in keys if column not in columns)
    return columns, (f"These columns are no spectra, and were passed over: {others}.",) * bool(
        others
    )


def _stated(layout: Down, column: int, titles: list[str]) -> Stated | None:
    """By the column's heading, a row of units or a title. A sample's name says nothing."""
    cells = [layout.headings[column], *(row.cell(column) for row in layout.above[-2:])]
    texts = [text for text in cells if _QUANTITY.fullmatch(key(text))]
    texts += ["%R" for text in cells if text.strip("()[] ") == "%"]
    texts += filter(_SCALE_LINE.match, titles)
    if not any(layout.headings):
        texts += titles[-1:]
    found = [unit for text in texts if (unit := signal_unit(text))]
    return next((unit for unit in found if unit != "reflectance"), next(iter(found), None))


def _check_count(titles: list[str], rows: int) -> None:
    for title in titles:
        stated = re.match(r"number of x values\W+(\d{1,9})\b", title, re.IGNORECASE)
        if stated and rows < int(stated[1]):
            raise FileFormatError(f"it is truncated: it has {rows} of its {stated[1]} values.")


def _has_spread(values: Floats, titles: list[str]) -> bool:
    if any(re.search(r"deviation|\bs(?:t?d|igma)\b|error|uncertain", t, re.I) for t in titles):
        return True
    value, spread = np.nansum(np.abs(values), axis=0)
    return bool(spread <= value / 10)


def _on_axis(cells: tuple[str, ...], block: Block, group: list[int]) -> tuple[Floats, Floats]:
    values = block.values if len(group) == block.values.shape[1] else block.values[:, group]
    rows = [
        row for row, cell in enumerate(cells) if cell.strip() or not np.isnan(values[row]).all()
    ]
    numbers = axis_numbers(cells[row] for row in rows)
    wavelengths = to_nm(numbers) if rows else None
    if wavelengths is None:
        odd = np.abs(numbers - np.nanmedian([*numbers, 0]))
        row = rows[int(np.argmax(odd))] if rows else 0
        raise FileFormatError(
            f"line {block.lines[row]}: {cells[row][:60]!r} is not a wavelength like the others."
        )
    order = rising_order(wavelengths)
    return wavelengths[order], values[np.array(rows)[order]].T


def _named(table: Table, layout: Down, columns: list[int], numbers: list[int]) -> Table:
    """`numbers` serve where there are no headings; it is empty for the only spectrum of a file."""
    headings = [_heading(layout, column) for column in columns]
    if not numbers:
        own = spectrum_name(headings[0])
        is_name = has_digit(own) and not _NO_NAME.fullmatch(key(own))
        if not is_name or signal_unit(own) or "%" in own:
            return replace(table, ids=(stem(table.name),), fields=_details(layout, columns))
    given = tuple(
        heading or f"{stem(table.name)}-{number}"
        for heading, number in zip(headings, numbers or [1], strict=True)
    )
    fields = {**_details(layout, columns), HEADING: given}
    return replace(table, ids=tuple(map(spectrum_name, given)), id_column=HEADING, fields=fields)


def _heading(layout: Down, column: int) -> str:
    """Where it only says `Reflectance`, the name stands above it or above its wavelengths."""
    heading, axis = plain_text(layout.headings[column]), layout.axes[column]
    if not _QUANTITY.fullmatch(key(heading)) and heading != "%":
        return heading
    for row in reversed(layout.above):
        if row.cells != layout.headings and len(row.cells) >= len(layout.headings) - 1 > 1:
            own_axis = axis == column - 1 and len(set(layout.axes.values())) > 1
            if has_role(row.cell(0), "id") or not row.cell(0) or own_axis:
                return plain_text(row.cell(column) or (row.cell(axis) if own_axis else ""))
    return ""


def _details(layout: Down, columns: list[int]) -> dict[str, tuple[str, ...]]:
    """From rows with a label and a cell for each spectrum, such as SPECCHIO's `Latitude`."""
    if len(set(layout.axes.values())) > 1 or not any(layout.headings):
        return {}
    axis = layout.axes[columns[0]]
    rows = [
        row
        for row in layout.above
        if row.cells != layout.headings
        and len(row.cells) == len(layout.headings)
        and row.cell(axis)
        and not is_axis(row.cell(axis))
        and all(row.cell(column) for column in columns[:2])
    ]
    labels = distinct([row.cell(axis) for row in rows])
    return {
        label: tuple(plain_text(row.cell(column)) for column in columns)
        for label, row in zip(labels, rows, strict=True)
    }
