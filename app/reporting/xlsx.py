"""A table as a workbook. XlsxWriter makes all but the rows, on which it is several times slower."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from app.errors import TooLargeError

_MOST_ROWS = 1_048_576
_SHEET = "xl/worksheets/sheet1.xml"
# What XML can't hold is written as _xHHHH_, and so is the start of text that looks like that.
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write(headings: Sequence[str], rows: Iterable[Sequence[object]], out: BinaryIO) -> None:
    import xlsxwriter
    from xlsxwriter.utility import xl_col_to_name

    with xlsxwriter.Workbook(empty := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Measurements")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(headings) - 1, 14)
        bold = book.add_format({"bold": True})
        for column, heading in enumerate(headings):
            sheet.write_string(0, column, heading, bold)
    letters = [xl_col_to_name(column) for column in range(len(headings))]
    with ZipFile(empty) as parts, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=3) as whole:
        for name in parts.namelist():
            if name != _SHEET:
                whole.writestr(name, parts.read(name))
        above, end, below = parts.read(_SHEET).partition(b"</sheetData>")
        with whole.open(_SHEET, "w") as xml:
            xml.write(re.sub(rb"<dimension [^>]*>", b"", above))
            for number, row in enumerate(rows, start=2):
                if number > _MOST_ROWS:
                    raise TooLargeError(f"A sheet holds {_MOST_ROWS:,} rows. Filter, or use CSV.")
                cells = [
                    f'<c r="{letter}{number}"{_content(cell)}</c>'
                    for letter, cell in zip(letters, row, strict=True)
                    if cell is not None
                ]
                xml.write(f'<row r="{number}">{"".join(cells)}</row>'.encode())
            xml.write(end + below)


@lru_cache(maxsize=1024, typed=True)
def _content(cell: object) -> str:
    """Text is always text: never a formula or a link."""
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v>'
    if isinstance(cell, int | float):
        return f"><v>{cell}</v>"
    text = _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(str(cell), quote=False))
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
