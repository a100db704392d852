import io
import zipfile

import pytest

from drivers.errors import FileFormatError
from drivers.formats import limits
from drivers.formats.table import read_table
from tests.drivers.files import choice, copper, sheet_of, workbook

SPECTRA = [["id", 350, 351.5], [1001, 0.1, 1.234], ["007", 0.2, 0.3]]


def edited(data, old, new):
    file = io.BytesIO()
    source = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    assert any(old in source.read(name) for name in source.namelist())
    return file.getvalue()


def test_the_first_visible_sheet_with_spectra_is_read():
    old = [["id", 400, 401], ["old", 1, 1]]
    table = read_table("t.xlsx", workbook([["Notes"]], [], old, SPECTRA, hidden=[2]))
    assert table.ids == ("1001", "007")
    assert table.values.tolist() == [[0.1, 1.234], [0.2, 0.3]]
    assert table.notes == ("Sheet 'Sheet4' was read.", "Sheet 'Sheet1' holds no spectra.")


def test_cells_are_read_as_they_are_shown():
    rows = [
        ["Sample", "Cu %"],
        ["A0", "I.S."],
        [(12, "00000"), (0.0123, "0.00%")],
        ["A2", (1.23, '0.00"%"')],
        ["A3", 1.234],
        ["A4", "0,5"],
    ]
    assert copper(workbook(rows)) == {"00012": "1.23", "A2": "1.23", "A3": "1.234", "A4": "0.5"}


@pytest.mark.parametrize("cell", [b'<c s="2" r="C3"', b"<c  t='n' s = '2' r='C3'", b'<c s="2"'])
def test_a_percent_format_is_found_however_the_cell_is_written(cell):
    data = workbook([["Sample", "Cu %"], ["A1", (0.0123, "0.00%")]])
    assert copper(edited(data, b'<c r="C3" s="2"', cell)) == {"A1": "1.23"}


def test_a_limit_that_only_the_cells_format_shows():
    cells = [(0.01, '"<"0.00'), (1, "\\>0"), (0.0002, "<0.00%"), (0.5, "[<1]0.00;0")]
    rows = [["Sample", "Cu %"], *([f"A{n}", cell] for n, cell in enumerate(cells))]
    assert copper(workbook(rows)) == {"A0": "<0.01", "A1": ">1", "A2": "<0.02", "A3": "0.5"}


def test_numbers_stored_as_text():
    rows = [["Sample", "Cu ppm"], ["A1", "412,5"], ["A2", "3.870"], ["A3", 1.234]]
    assert copper(workbook(rows)) == {"A1": "0.04125", "A2": "0.387", "A3": "0.0001234"}
    rows = [["Sample", "Cu ppm"], ["A1", 412], ["A2", ">10,000"]]
    assert copper(workbook(rows)) == {"A1": "0.0412", "A2": ">1"}


def assays(*rows):
    return [["Sample", "Cu %"], *rows]


def test_a_quality_control_sheet_never_gives_the_grade():
    qc, results = assays(["A1", 0.6], ["CRM 1", 2]), assays(["A1", 0.5])
    data = workbook(qc, results, [["Thank you"]], titles=["QC", "Results", "Notes"])
    assert copper(data) == {"A1": "0.5"}
    sheet = sheet_of(data)
    assert [(r.value_pct, r.repeat) for r in sheet.samples[0].results] == [
        (0.5, False),
        (0.6, True),
    ]
    assert "Sheet 'Notes' was passed over: it holds no results." in sheet.notes
    assert choice(sheet_of, workbook(qc, [["?"]], titles=["QC", "Data"])) == (
        "sheet",
        ("QC", "Data"),
    )


def test_sheets_are_read_together_unless_they_disagree():
    assert copper(workbook(assays(["A1", 1]), assays(["A2", 2]))) == {"A1": "1", "A2": "2"}
    data = workbook(assays(["A1", 1]), assays(["A1", 2]), titles=["First", "Final"])
    assert choice(sheet_of, data) == ("sheet", ("First", "Final"))
    assert copper(data, sheet="final") == {"A1": "2"}


def test_far_off_formatting_is_harmless():
    far = b'<row r="1048576"><c r="XFD1048576" s="1"/></row></sheetData>'
    assert len(read_table("t.xlsx", edited(workbook(SPECTRA), b"</sheetData>", far)).ids) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'<c r="D4"', b'<c r="Z200000"', "cells in a workbook"),
        (b"</sheetData>", b'<row r="200000">' + b"<c><v>1</v></c>" * 30, "cells in a workbook"),
        (b'uniqueCount="2"', b'uniqueCount="5000000"', "texts"),
        (b"</workbook>", b"", "can't be read as a workbook"),
    ],
    ids=["far cell", "far row", "stated count", "damage"],
)
def test_what_would_exhaust_memory_is_refused_first(old, new, cause):
    with pytest.raises(FileFormatError, match=rf"t\.xlsx: .*{cause}"):
        read_table("t.xlsx", edited(workbook(SPECTRA), old, new))


def test_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 2**20)
    with pytest.raises(FileFormatError, match="limit of 1 MB for a workbook once unpacked"):
        read_table(
            "t.xlsx", edited(workbook(SPECTRA), b"<sheetData>", b"<sheetData>" + b" " * 2**20)
        )


def test_a_long_text_used_in_many_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(FileFormatError, match="a workbook's text"):
        read_table("t.xlsx", workbook([["x" * 30_000] * 100]))
