"""Reads a table with one row for each sample and wavelength, as R and databases write."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.cells import Sheet, plain_text
from drivers.formats.header import Header
from drivers.formats.source import naming
from drivers.formats.tables.axis import axis_numbers, rising_order, to_nm
from drivers.formats.tables.block import read_block, without_percent_signs
from drivers.formats.tables.down import Down
from drivers.formats.tables.scale import as_stated
from drivers.formats.tables.table import Table
from drivers.formats.units import signal_unit


def read_long(name: str, sheet: Sheet, layout: Down) -> list[Table]:
    """One table for each grid. Nothing unless a column of ids stands by one column of values."""
    named = [i for i in Header.of(layout.headings).columns("id") if i not in layout.axes]
    cells = [row.cell(named[0]) for row in sheet.head[layout.first_row :]] if named else []
    if len(layout.axes) != 1 or len(set(cells)) == len(cells):
        return []
    ((column, axis),) = layout.axes.items()
    rows, spaced = sheet.rows_from(layout.first_row), sheet.separator == " "
    stated = signal_unit(layout.headings[column])
    rows = without_percent_signs(rows) if stated == "percent" else rows
    block = read_block(rows, layout.headings, [column], sheet.usual_mark, spaced=spaced)
    samples: dict[str, list[int]] = defaultdict(list)
    for row, cell in enumerate(block.texts[named[0]]):
        samples[plain_text(cell) or f"line {block.lines[row]}"].append(row)
    grids: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for id_, own in samples.items():
        grids[tuple(block.texts[axis][row] for row in own)].append(id_)

    tables, heading = [], layout.headings[named[0]].strip()
    for grid, ids in grids.items():
        with naming(ids[0][:60]):
            wavelengths = to_nm(axis_numbers(grid)) if len(grid) > 1 else None
            if wavelengths is None:
                raise FileFormatError("its rows are not a run of wavelengths.")
            order = rising_order(wavelengths)
        values = block.values[np.array([samples[id_] for id_ in ids])[:, order], 0]
        fields = {heading: tuple(ids)}
        table = Table(tuple(ids), heading, wavelengths[order], values, fields, sheet.notes, name)
        tables.append(as_stated(table, stated))
    return [replace(tables[0], left_out=block.left_out), *tables[1:]]
