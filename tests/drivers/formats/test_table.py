import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from drivers.errors import FileFormatError
from drivers.formats import limits
from drivers.formats.table import read_table

CLEAN = "sample,site,Cu,350,351.5,1000\n007,Peña,0.52,0.1,0.2,-0.3\nA 9,Nord,1.5,0.4,0.5,0.6\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, name="t.csv"):
    return read_table(name, text.encode() if isinstance(text, str) else text)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        GERMAN.replace(";1000", ";1.000"),
        GERMAN.replace(";1000", ";1 000").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " | "),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.replace("\n", ",,\r\n,,,\r\n"),
        CLEAN.replace("-0.3", "−0.3"),
        "Pit 3, 17 March\nWavelength range:,350,1000\n\n" + CLEAN + "Mean,,1,1,1,1\nBy the lab\n",
        "sep=;\n" + GERMAN,
        CLEAN.replace("\n007", "\n,,%,nm,nm,nm\n007"),
        CLEAN.replace("\nA 9", "\nsample,site,Cu,350,351.5,1000\nA 9"),
        CLEAN.replace("350,351.5,1000", "0.35,0.3515,1"),
        CLEAN.replace("350,351.5,1000", "X350,X351.5,X1000"),
        CLEAN.replace("350,351.5,1000", "350 nm,351.5nm,1000 (nm)"),
        CLEAN.replace("351.5,1000", "\uff13\uff15\uff11\uff0e\uff15,1000\uff4e\uff4d"),
        CLEAN.replace("351.5", "\u200b351.5"),
        CLEAN.replace("0.1,0.2", "10%,20 %").replace("007", '"=""007"""'),
        "1000,Cu,350,sample,351.5,SITE\n-0.3,0.52,0.1,007,0.2,Peña\n0.6,1.5,0.4,A 9,0.5,Nord",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda _: "",
)
def test_every_way_of_saving_gives_the_same_table(text):
    table = read(text)
    assert (table.ids, table.id_column) == (("007", "A 9"), "sample")
    assert table.wavelengths_nm.tolist() == [350, 351.5, 1000]
    assert table.values.tolist() == [[0.1, 0.2, -0.3], [0.4, 0.5, 0.6]]
    assert table.column("site") == ("Peña", "Nord")
    assert table.numbers(" cu").tolist() == [0.52, 1.5]


@pytest.mark.parametrize(
    "heading", ["", "Wavelength (nm){}Reflectance\n", "x{0}y\n-{0}-\n", "nm{0}R\n-{0}-\n"]
)
@pytest.mark.parametrize(
    ("separator", "mark"),
    [(",", "."), (", ", "."), ("\t", ","), ("  ", "."), (" ", ","), (";", ",")],
)
def test_two_columns_are_one_spectrum(heading, separator, mark):
    rows = "352.5|12.5\n351.5|11.5\n350.5|10.5\n".replace(".", mark).replace("|", separator)
    table = read(heading.format(separator) + rows, "day/leaf.txt")
    assert table.ids == ("leaf",)
    assert table.wavelengths_nm.tolist() == [350.5, 351.5, 352.5]
    assert table.values.tolist() == [[10.5, 11.5, 12.5]]


def test_one_column_a_spectrum():
    table = read("remark,Wavelength (µm),a,b\nok,0.35,1,2\nok,1.001,3,\n")
    assert (table.ids, table.wavelengths_nm.tolist()) == (("a", "b"), [350, 1001])
    np.testing.assert_array_equal(table.values, [[1, 3], [2, np.nan]])
    assert read("Sample,11,12\nWavelength,a,b\n350,1,2\n351,3,4\n").ids == ("a", "b")
    assert read("wavelength,1001,1002\n350,1,2\n351,3,4\n").ids == ("1001", "1002")


@pytest.mark.parametrize("pattern", ["band_{:02}", "V{}", "{}", None])
def test_numbered_bands_and_the_uci_layout(pattern):
    energies = np.random.default_rng(0).random((2, 60)).round(4)
    lines = [[*map(str, row), label] for row, label in zip(energies, "RM", strict=True)]
    if pattern:
        lines.insert(0, [*(pattern.format(i + 1) for i in range(60)), "label"])
    table = read("\n".join(map(",".join, lines)))
    assert (table.ids, table.wavelengths_nm, table.numbers("label")) == (("1", "2"), None, None)
    assert table.column("label") == ("R", "M")
    assert np.array_equal(table.values, energies)


def test_gaps_are_nan_and_values_are_never_rescaled():
    table = read("id,350,351,352\na,,NA,-1.23e34\nb,n/a,45.5,6866\n")
    np.testing.assert_array_equal(table.values, [[np.nan] * 3, [np.nan, 45.5, 6866]])


@pytest.mark.parametrize(
    ("heading", "cells", "ids"),
    [
        ("id", ["'=1+2", "'plain"], ("=1+2", "'plain")),
        ("id", ["a", ""], ("a", "line 3")),
        ("id", ["", ""], ("1", "2")),
        ("id,site", [",a", ",b"], ("1", "2")),
        ("id,sample", [",a", ",b"], ("a", "b")),
        ("bag", ["B1", "B2"], ("B1", "B2")),
        ("Bag no.", ["7", "9"], ("7", "9")),
        ("Cu", ["7", "9"], ("1", "2")),
        ("site", ["x", "x"], ("1", "2")),
    ],
)
def test_ids(heading, cells, ids):
    assert read(f"{heading},350,351\n{cells[0]},1,2\n{cells[1]},3,4\n").ids == ids


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN[:-5], "line 3 has 5 cells .* truncated"),
        ("id Cu 350 351 depth\n 1 0.1 0.2 5\n 2 0.3 0.4 6\n", "line 2 has 4 cells where 5"),
        ("Wavelength a b c d\n350 0.1 0.2 0.3\n351 0.3 0.4 0.5\n", "line 2 has 4 cells where 5"),
        ("id,Cu,500\nS1,20,0.2\nS2,25,0.3\n", "no spectra"),
        (CLEAN.replace("Nord", "Nord,2"), "line 3 has more cells"),
        (CLEAN.replace("0.5,0.6", "0.5,high"), "line 3: 'high' is not a number"),
        (CLEAN.replace("Peña", '"Peña'), "line 2 opens a quote"),
        (CLEAN.replace("351.5", "350"), "350 occurs twice"),
        (CLEAN.partition("\n")[0], "no rows"),
        ('id,350,351\na,"6,866",950\n', "could be 6866 or 6.866"),
        ("id;350;351\na;6.866;950\n", "could be 6866 or 6.866"),
        ("nm,r\n350,1\n351,2\nabout 352,3\n", "line 4: 'about 352'"),
        ("a,0.31,0.35,0.33,0.4\nb,0.2,0.3,0.5,0.9\nc,0.2,0.3,0.5,0.9\n", "no spectra"),
        ("Sample,Cu\n1001,0.5\n1002,0.7\n1003,0.9\n", "no spectra"),
        (b"\xff\xd8\xff\xe0\x00\x10JFIF", "not text"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "truncated"),
    ],
    ids=lambda _: "",
)
def test_refusals_name_the_file_and_the_cause(text, cause):
    with pytest.raises(FileFormatError, match=rf"t\.csv: .*{cause}"):
        read(text)


def test_columns_that_cannot_be_used_are_explained():
    table = read("id,Cu,Fe,Fe,350,351\na,1,1,1,1,2\nb,,1,1,1,2\nc,trace,1,1,1,2\nd,2,1,1,1,2\n")
    with pytest.raises(FileFormatError, match=r"t\.csv: .*row 3 \(id c\): 'trace'"):
        table.numbers("Cu")
    with pytest.raises(FileFormatError, match="are: id, Cu, Fe column 3, Fe column 4"):
        table.column("Fe")


@pytest.mark.parametrize(
    "limit",
    ["MAX_ROWS", "MAX_LINES", "MAX_COLUMNS", "MAX_CELLS", "MAX_TEXT_CELLS", "MAX_LINE_CHARACTERS"],
)
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(FileFormatError, match="limit of 2 "):
        read(CLEAN)


def test_too_many_bands_and_too_much_once_unpacked(monkeypatch):
    with pytest.raises(FileFormatError, match="limit of 10,000 bands"):
        read(",".join(map(str, range(350, 10_351))))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(FileFormatError, match="limit of 1 MB"):
        read(gzip.compress(b" " * 2**21))


@given(
    arrays(float, st.tuples(st.integers(1, 5), st.integers(2, 6)), elements=st.floats(-1e6, 1e6)),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", ".")]),
)
def test_any_numbers_come_back_exactly(values, dialect):
    separator, mark = dialect
    rows = [["id", *(f"{350.5 + i}" for i in range(values.shape[1]))]]
    rows += [[f"s{i}", *map(repr, row)] for i, row in enumerate(values.tolist())]
    text = "\n".join(separator.join(row) for row in rows).replace(".", mark)
    assert np.array_equal(read(text).values, values)


@pytest.mark.parametrize(
    ("heading", "sign", "expected"),
    [("Reflectance (%)", "", 0.12), ("%R", "", 0.12), ("Refl. %", "%", 0.12), ("Cu 2%", "", 12)],
)
def test_a_heading_can_say_that_reflectance_is_in_percent(heading, sign, expected):
    rows = "".join(f"{nm},12{sign}\n" for nm in range(400, 410))
    assert read(f"Wavelength,{heading}\n{rows}").values.tolist() == [[expected] * 10]


@pytest.mark.parametrize(
    ("bands", "stray", "wavelengths_nm"),
    [
        ("350,351,352", "1", [350, 351, 352]),
        ("R350,R351,R352", "R2", [350, 351, 352]),
        ("0.35,1.001,2.5", "2024", [350, 1001, 2500]),
        ("1,2,3", "2024", None),
    ],
)
def test_a_numbered_heading_on_another_scale_is_a_field(bands, stray, wavelengths_nm):
    table = read(f"id,{stray},{bands}\na,7,0.1,0.2,0.3\n")
    np.testing.assert_array_equal(table.wavelengths_nm, wavelengths_nm)
    assert (table.values.tolist(), table.column(stray)) == ([[0.1, 0.2, 0.3]], ("7",))


@pytest.mark.parametrize("bands", [range(50, 400, 10), [*range(100, 149), *range(168, 225)]])
def test_a_long_run_of_numbers_that_are_no_wavelengths_is_numbered_bands(bands):
    cells = ",".join(map(str, bands))
    table = read(f"id,Cu,{cells}\na,7,{cells}\n")
    assert (table.wavelengths_nm, table.values.tolist()) == (None, [list(bands)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["½", "±1", "€", "20°C", "Größe", "µ"])
def test_a_lone_sign_survives_its_encoding(name, encoding):
    assert read(f"id,350,351\n{name},1,2\n".encode(encoding)).ids == (name,)


@pytest.mark.parametrize(
    ("before", "bands", "after"),
    [
        ([2023, 2024], range(400, 2501, 10), [2025]),
        ([], range(400, 1001, 10), [2024]),
        ([], range(2000, 2501, 10), []),
        ([], range(1700, 2011, 10), []),
    ],
)
def test_a_year_beside_the_bands_is_no_band(before, bands, after):
    headings = [*before, *bands, *after]
    text = f"id,{','.join(map(str, headings))}\nA\xa01{',0.2' * len(headings)}\n"
    table = read_table("a.csv", text.encode())
    assert (table.ids, table.wavelengths_nm.tolist()) == (("A 1",), list(bands))
    assert list(table.fields)[1:] == [str(year) for year in before + after]
