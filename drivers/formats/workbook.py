"""XLSX sheets as the text that their cells show.

calamine reads the values. It lays each sheet out as one block of memory and knows no number
formats, so sizes and formats are taken from the workbook's XML first.
"""

import copy
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from drivers.errors import FileFormatError
from drivers.formats import limits
from drivers.formats.numbers import decimal_mark_of

_ADDRESS = re.compile(rb"""r(?<![\w:]r)\s*=\s*["']([A-Za-z]*)0*(\d{1,12})""")
_CELL = re.compile(rb"<(?:\w{1,20}:)?c[\s>/]")
_STATED_COUNT = re.compile(rb"""uniqueCount\s*=\s*["']0*(\d{1,12})""")
_ROW_OR_CELL = re.compile(rb"<(?:\w{1,20}:)?(row|c)(?=[\s>/])([^<>]*)")
_STYLE = re.compile(rb"""\ss\s*=\s*["']0*(\d{1,9})""")
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_MAX_LISTING_BYTES = 16 * 2**20


def read_workbook(data: bytes) -> Iterator[tuple[str, str, Iterator[list[str]]]]:
    """The title, decimal mark and rows of each visible sheet."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        limits.check_count(len(archive.infolist()), limits.MAX_WORKBOOK_PARTS, "workbook parts")
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check_size(
            unpacked, limits.MAX_WORKBOOK_BYTES, "a workbook once unpacked (CSV holds more)"
        )
        _check_parts(archive)
        if {"content.xml", "xl/workbook.bin"} & set(archive.namelist()):
            raise FileFormatError("it is an ODS or XLSB workbook. Save it as XLSX or CSV.")
        sheets, formats = list(_visible_sheets(archive)), _formats(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title, path in sheets:
            formatted = _formatted_cells(archive.read(path), formats) if formats else {}
            values = book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            mark = _typed_decimal_mark(values)
            yield title.replace("\0", ""), mark, _shown(values, formatted, mark)
    except (FileFormatError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise FileFormatError(
            f"it can't be read as a workbook ({str(error)[:100]}). Save it again as XLSX or CSV."
        ) from None


def _check_parts(archive: zipfile.ZipFile) -> None:
    """Refuse what is small on disk and huge in memory: a far-off cell, a long text used often."""
    area = longest_text = text_cells = 0
    for part in archive.infolist():
        xml = _unpacked(archive, part)
        if "sharedstrings" in part.filename.lower():
            for stated in _STATED_COUNT.findall(xml):
                limits.check_count(int(stated), limits.MAX_WORKBOOK_CELLS, "texts")
            start = 0
            for found in re.finditer(rb"</(?:\w{1,20}:)?si>", xml):
                longest_text, start = max(longest_text, found.end() - start), found.end()
        elif b"sheetData" in xml:
            area += _area(xml)
            limits.check_count(area, limits.MAX_WORKBOOK_CELLS, "cells in a workbook")
            text_cells += xml.count(b'"s"') + xml.count(b"'s'")
    limits.check_size(longest_text * text_cells, 2 * limits.MAX_FILE_BYTES, "a workbook's text")


def _unpacked(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    """Reads one byte more than the part claims to have, since the limits rest on that claim."""
    probe = copy.copy(part)
    probe.file_size += 1
    deflated = part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if not deflated or len(xml := archive.open(probe).read(probe.file_size)) > part.file_size:
        raise zipfile.BadZipFile(f"{part.filename} is not packed as a workbook's parts are")
    return xml


def _area(xml: bytes) -> int:
    """The cells in the rectangle from A1 to the furthest value."""
    rows = columns = 0
    addressed = True
    for piece in _pieces(xml):
        # Formatting often reaches far beyond the values, and takes no memory.
        piece = re.sub(rb'<c r="[A-Z]+\d+" s="\d+"/>|<row r="\d+"', b"", piece)
        addressed &= piece.count(b'<c r="') == len(_CELL.findall(piece))
        addresses = _ADDRESS.findall(piece)
        columns = max([columns, *map(_column_number, {column for column, _ in addresses})])
        rows = max([rows, *map(int, {row for _, row in addresses})])
    if not addressed:
        # A cell without an address follows the one before it.
        lines = re.split(rb"<(?:\w+:)?row\b", xml, maxsplit=limits.MAX_WORKBOOK_CELLS)
        columns += max(len(_CELL.findall(line)) for line in lines)
        rows = max([len(lines), *(int(found[2]) for found in _ADDRESS.finditer(xml))])
    return rows * columns


def _pieces(xml: bytes) -> Iterator[bytes]:
    """About a megabyte at a time, cut between tags."""
    start = 0
    while start < len(xml):
        stop = xml.find(b"<", start + 2**20)
        stop = len(xml) if stop < 0 else stop
        yield xml[start:stop]
        start = stop


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))


def _listing(archive: zipfile.ZipFile, path: str) -> ElementTree.Element:
    limits.check_size(archive.getinfo(path).file_size, _MAX_LISTING_BYTES, path)
    return ElementTree.fromstring(archive.read(path))


def _visible_sheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    links = _listing(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    for sheet in _listing(archive, "xl/workbook.xml").iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        path = targets.pop(link).removeprefix("/").removeprefix("xl/")
        if sheet.get("state", "visible") == "visible" and not path.startswith("chartsheets"):
            yield sheet.attrib["name"], f"xl/{path}"


def _formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The styles that change what a number means: `%`, `<`, `>`, and the zeros that pad an id."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _listing(archive, "xl/styles.xml")
    codes = _BUILT_IN_FORMATS | {
        custom.attrib["numFmtId"]: custom.attrib["formatCode"]
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "")[:255]
        percent = "%" * ("%" in re.sub(r'"[^"]*"|\\.', "", code))
        # Only where every number gets the sign. A negative one is known for a limit anyway.
        limit = re.match(r'["\\]?([<>])', code)
        if percent or limit:
            formats[b"%d" % index] = (limit[1] if limit else "") + percent
        elif re.fullmatch(r"00+", code):
            formats[b"%d" % index] = code
    return formats


def _formatted_cells(xml: bytes, formats: dict[bytes, str]) -> dict[int, dict[int, str]]:
    """By row and column, counted from 0."""
    cells: dict[int, dict[int, str]] = {}
    row = column = 0
    for tag in _ROW_OR_CELL.finditer(xml):
        address = _ADDRESS.search(tag[2])
        if tag[1] == b"row":
            row, column = int(address[2]) if address else row + 1, 0
            continue
        row, column = (
            (int(address[2]), _column_number(address[1])) if address else (row, column + 1)
        )
        if (style := _STYLE.search(tag[2])) and (code := formats.get(style[1])):
            cells.setdefault(row - 1, {})[column - 1] = code
    return cells


def _typed_decimal_mark(values: Sequence[Sequence[object]]) -> str:
    """Numbers that are stored as text have their typist's mark, and the others are given it too."""
    texts = (cell for row in values for cell in row if isinstance(cell, str) and "," in cell)
    return "," if any(decimal_mark_of(text) == "," for text in texts) else "."


def _shown(
    values: Sequence[Sequence[object]], formatted: dict[int, dict[int, str]], mark: str
) -> Iterator[list[str]]:
    for index, row in enumerate(values):
        codes = formatted.get(index, {})
        yield [_text(value, codes.get(column, ""), mark) for column, value in enumerate(row)]


def _text(value: object, code: str, mark: str) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).replace("\0", "")
    if code.startswith(("<", ">")):
        return code[0] + _text(value, code[1:], mark)
    if code == "%":
        return f"{100 * value:.15g}%".replace(".", mark)
    return str(value).removesuffix(".0").zfill(len(code)).replace(".", mark)
