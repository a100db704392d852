"""The tables of one sheet. A certificate of many pages has new headings on each."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from drivers.formats.assays.analytes import named
from drivers.formats.assays.layout import ResultColumn, heading_score, result_columns
from drivers.formats.assays.options import Options
from drivers.formats.assays.values import CODES
from drivers.formats.cells import Row
from drivers.formats.header import SURE, Header, find_header, header_at, row_label
from drivers.formats.headings import has_role, key
from drivers.formats.numbers import has_digit, is_number

_SAMPLED_ROWS = 200


class Page(NamedTuple):
    header: Header
    columns: list[ResultColumn]
    rows: list[Row]


def pages_of(rows: list[Row], options: Options) -> Iterator[Page]:
    wanted = {key(text) for text in options.columns.values() if text}
    header = find_header(rows, lambda cells: heading_score(cells, wanted))
    while header:
        first = header.rows.stop
        sampled = rows[first : first + _SAMPLED_ROWS]
        columns = result_columns(header, sampled, options.columns.get("copper_column"))
        starts = (i for i in range(first, len(rows)) if _starts_page(rows[i], header, columns))
        following = next(
            (
                found
                for index in starts
                # The same single row again is no new table, and keeps the units of the first.
                if len((found := header_at(rows, index, first)).rows) > 1
                or rows[index].filled() != [*filter(None, header.headings)]
            ),
            None,
        )
        yield Page(header, columns, rows[first : following.rows.start if following else None])
        header = following


def turned(rows: list[Row]) -> list[Row]:
    """A sheet with one column a sample, as journals print, with one row a sample; else nothing."""
    table = [row for row in rows if len(row.filled()) > 1]
    analytes = [found for row in table if (found := named(row.filled()[0])) and found.sure]
    if 2 * len(analytes) <= len(table) or len(table) > _SAMPLED_ROWS:
        return []
    columns = zip_longest(*(row.cells for row in table), fillvalue="")
    lines = (Row(number, list(cells)) for number, cells in enumerate(columns, start=1))
    return [row for row in lines if row.filled()]


def _starts_page(row: Row, header: Header, columns: list[ResultColumn]) -> bool:
    if any(is_number(row.cell(column.index)) for column in columns):
        return False
    first = row.cell(header.margin)
    if first and first != header.headings[header.margin] and has_digit(first):
        return False
    # `NA` and `ND` are results before they are sodium and neodymium.
    cells = [cell for cell in row.filled() if key(cell) not in CODES]
    if any(is_number(cell.lstrip("<>")) for cell in cells):
        return False
    if any(has_role(cell, "id", "hole") for cell in cells) or row_label(first) == "analyte":
        return heading_score(cells, set()) >= SURE
    wide = (row.cell(column.index) for column in columns if column.named)
    return any((found := named(cell)) and found.sure for cell in wide if cell in cells)
