"""Rows of text cells from CSV, TSV, plain text and workbooks, for every reader of tables."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import NamedTuple

from drivers.errors import FileFormatError, ask
from drivers.formats import limits
from drivers.formats.known import check_not_known
from drivers.formats.numbers import is_number, shown_decimal_mark
from drivers.formats.source import open_text

_HEAD_ROWS = 100
_HEAD_CELLS = 40_000
_SAMPLED_CELLS = 40
_SAMPLED_CHARACTERS = 2000
_END = "\uffff"
_SUMMARY = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|mean|average|median|m(?:in|ax)(?:imum)?"
    r"|(?:std?|standard)\.? ?dev(?:iation)?)\W*",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]


@dataclass(frozen=True)
class Sheet:
    """Its rows, without the empty ones. `rest` is read once, so a large table is never held."""

    title: str
    head: list[Row]
    rest: Iterator[Row]
    decimal_mark: str | None
    separator: str | None
    """None in a workbook."""

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Sheet {self.title!r} was read.",) if self.title else ()

    @property
    def usual_mark(self) -> str | None:
        """A point where nothing shows it; but semicolons come from where 1.234 is a thousand."""
        return self.decimal_mark or (None if self.separator == ";" else ".")

    def rows_from(self, index: int) -> Iterator[Row]:
        return chain(self.head[index:], self.rest)

    def all_rows(self) -> list[Row]:
        """For the tables that are held as text."""
        rows, cells = [], 0
        for row in self.rows_from(0):
            rows.append(row)
            cells += len(row.cells)
            limits.check_count(cells, limits.MAX_TEXT_CELLS, "cells of text")
        return rows


def read_sheets(data: bytes, only: str | None = None, *, spaced: bool = True) -> Iterator[Sheet]:
    """The visible sheets of a workbook, or `only` that one; or the one sheet of a text file.

    `spaced` says whether spaces may be what parts the columns.
    """
    check_not_known(data)
    if data.startswith(b"PK\x03\x04"):
        yield from _workbook_sheets(data, only)
        return
    lines = _lines(open_text(_unzipped(data) if data.startswith(b"\x1f\x8b") else data))
    first = list(islice(lines, 2 * _HEAD_ROWS))
    separator = _separator([line[:_SAMPLED_CHARACTERS] for line in first])
    separator = separator if spaced or separator != " " else ","
    yield _sheet("", _split(chain(first, lines), separator), separator)


def _workbook_sheets(data: bytes, only: str | None) -> Iterator[Sheet]:
    from drivers.formats.workbook import read_workbook

    others = []
    for title, mark, cells in read_workbook(data):
        if only is not None and title.strip().casefold() != only.strip().casefold():
            others.append(title)
            continue
        yield _sheet(title, (Row(*row) for row in enumerate(cells, start=1)), None, mark)
        if only is not None:
            return
    if only is not None:
        raise ask(f"it has no sheet {only!r}.", "sheet", others)


def plain_text(cell: str) -> str:
    """Without the guards that make a spreadsheet keep a cell as text: `'=1` and `="007"`."""
    text = cell.replace("\xa0", " ").strip()  # A no-break space looks like any other.
    if text.startswith(("'=", "'+", "'-", "'@")):
        return text[1:]
    return text[2:-1] if text.startswith('="') and re.fullmatch(r'="[^"]*"', text) else text


def is_summary(label: str) -> bool:
    """Whether a row with this label sums up the others."""
    return bool(_SUMMARY.fullmatch(label))


def _sheet(
    title: str, rows: Iterable[Row], separator: str | None, mark: str | None = None
) -> Sheet:
    rest = _within_limits(rows)
    head, cells = [], 0
    for row in islice(rest, _HEAD_ROWS):
        head.append(row)
        cells += len(row.filled())
        if cells > _HEAD_CELLS and len(head) > _HEAD_ROWS / 2:
            break
    sample = (c for row in head for c in row.cells[:: 1 + len(row.cells) // _SAMPLED_CELLS])
    mark = mark or shown_decimal_mark(sample) or ("." if separator == "," else None)
    return Sheet(title, head, rest, mark, separator)


def _within_limits(rows: Iterable[Row]) -> Iterator[Row]:
    count = widest = 0
    for row in rows:
        if not any(map(str.strip, row.cells)):
            continue
        count, widest = count + 1, max(widest, len(row.cells))
        limits.check_count(count, limits.MAX_ROWS, "rows")
        limits.check_count(widest, limits.MAX_COLUMNS, "columns")
        limits.check_count(count * widest, limits.MAX_CELLS, "cells")
        yield row


def _unzipped(data: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FileFormatError(f"it is damaged or truncated ({error}). Copy it again.") from None
    limits.check_size(len(unpacked), limits.MAX_FILE_BYTES, "a table once unpacked")
    return unpacked


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    longest = limits.MAX_LINE_CHARACTERS
    for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), start=1):
        limits.check_count(len(line), longest, "characters in a line")
        limits.check_count(number, limits.MAX_LINES, "lines")
        if "\0" in line:
            raise FileFormatError(
                f"line {number} holds a zero byte, so it is not text. Save it as CSV or XLSX."
            )
        yield line.rstrip("\x1a")


def _separator(lines: list[str]) -> str:
    """The separator that sets numbers apart.

    csv.Sniffer is misled by title rows and by decimal commas.
    """
    numeric_lines, numeric_share = {}, {}
    for separator in "\t;|, ":
        rows = [line.split(separator.strip(" ") or None) for line in lines]
        rows = [row[:_SAMPLED_CELLS] for row in rows if len(row) > 1]
        numbers = [sum(is_number(cell.strip('"<> \n')) for cell in row) for row in rows]
        # A mere presence counts for a little, in case every number has a unit attached.
        numeric_lines[separator] = sum(1 if count else 0.01 for count in numbers)
        numeric_share[separator] = sum(numbers) / (sum(map(len, compress(rows, numbers))) or 1)
    # Commas and spaces also occur inside cells, so the other three go first.
    best = max("\t;|", key=numeric_lines.__getitem__)
    if numeric_lines[best] > numeric_lines[","] / 2:
        return best
    spaced = numeric_share[" "] > max(numeric_share[","], 0.5)
    if not numeric_lines[","] or (spaced and numeric_lines[" "] > numeric_lines[","] / 2):
        return " "
    return ","


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    # The end marker comes back as a row of its own unless an open quote has swallowed it.
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        pass
    raise FileFormatError(f"line {line} opens a quote that is not closed, or has too long a cell.")
