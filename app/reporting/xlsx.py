"""A table as a workbook. XlsxWriter makes all but the rows, on which it is several times slower."""

import io
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from html import escape
from types import NoneType
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from app.errors import TooLargeError
from app.runs import in_runs

_MOST_ROWS = 1_048_576
_EMPTY = "<c/>"
_SHEET = "xl/worksheets/sheet1.xml"
# What XML can't hold is written as _xHHHH_, and so is the start of text that looks like that.
_NOT_AS_IT_IS = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write(headings: Sequence[str], rows: Iterable[Sequence[object]], out: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(empty := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Measurements")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(headings) - 1, 14)
        bold = book.add_format({"bold": True})
        for column, heading in enumerate(headings):
            sheet.write_string(0, column, heading, bold)
    with ZipFile(empty) as parts, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as whole:
        for name in parts.namelist():
            if name != _SHEET:
                whole.writestr(name, parts.read(name))
        above, end, below = parts.read(_SHEET).partition(b"</sheetData>")
        head = re.sub(rb"<dimension [^>]*>", b"", above)
        # Each piece is compressed while the next is made.
        with whole.open(_SHEET, "w") as xml, ThreadPoolExecutor(1) as packer:
            written, count = packer.submit(xml.write, head), 1
            for run in in_runs(rows, 2000):
                if count + len(run) > _MOST_ROWS:
                    raise TooLargeError(f"A sheet holds {_MOST_ROWS:,} rows. Filter, or use CSV.")
                piece, count = _rows(run, count + 1).encode(), count + len(run)
                written.result()
                written = packer.submit(xml.write, piece)
            written.result()
            xml.write(end + below)


def _rows(run: Sequence[Sequence[object]], first: int) -> str:
    """A cell's place follows from its order, so an empty one is written too."""
    columns = map(_column, zip(*run, strict=True))
    numbered = enumerate(zip(*columns, strict=True), first)
    return "".join([f'<row r="{number}">{"".join(cells)}</row>' for number, cells in numbered])


def _column(values: Sequence[object]) -> Iterable[str]:
    types = {*map(type, values)} - {NoneType}
    if len(types) > 1:  # As keys, True and 1 would be one.
        return map(_cell, values)
    if types != {float}:
        return map({each: _cell(each) for each in {*values}}.__getitem__, values)
    # The JSON writer prints the shortest exact digits, many times faster than Python does.
    numbers = orjson.dumps(values)[1:-1].decode().replace(",", "</v></c>,<c><v>")
    return f"<c><v>{numbers}</v></c>".replace("<c><v>null</v></c>", _EMPTY).split(",")


def _cell(value: object) -> str:
    """Text is always text: never a formula or a link."""
    if isinstance(value, str):
        text = _NOT_AS_IT_IS.sub(_as_code, value)
        return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    return _EMPTY if value is None else f"<c><v>{value}</v></c>"


def _as_code(found: re.Match[str]) -> str:
    return escape(found[0]) if found[0] in "&<>" else f"_x{ord(found[0]):04X}_"
