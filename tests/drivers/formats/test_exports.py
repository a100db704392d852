"""Spectra as other programs export them."""

import numpy as np
import pytest

from drivers.errors import FileFormatError
from drivers.formats.details import Details
from drivers.formats.reading import (
    is_ignored,
    is_ignored_folder,
    is_partner,
    read_file,
    read_spectra,
)
from tests.drivers.files import choice, workbook

GRID = range(400, 700, 10)


def down(*cells, separator=","):
    return "".join(separator.join(map(str, [nm, *cells])) + "\n" for nm in GRID)


def spectra(text, name="pit.txt", **options):
    return read_spectra(name, text.encode() if isinstance(text, str) else text, **options)


def levels(text, **options):
    return {
        id_: round(float(values[0]), 6)
        for table in spectra(text, **options)
        for id_, values in zip(table.ids, table.values, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        "Wavelength_(nm),000001:B1001,000002:B1002\n" + down(0.2, 0.3),
        "Wavelength\tB1001.asd.ref\tC:\\day\\B1002.sig\n" + down(0.2, 0.3, separator="\t"),
        "Wavelength (nm) B1001 B1002\n" + down(0.2, 0.3, separator=" "),
        ",B1001,B1002\n" + down(0.2, 0.3),
        "nm,B1001 [%],B1002 (%R)\n" + down(20, 30),
        "File Name,B1001,B1002\nGain,1,1\nSensor,x,x\n" + down(20, 30),
        "Name,B1001,B1002\nWavelength,%R,%R\n" + down(20, 30),
        "nm,B1001,B1001 SD,B1002,B1002_sd\n" + down(0.2, 0.01, 0.3, 0.01),
        "ENVI ASCII Plot File [x]\nColumn 1: X Axis\nColumn 2: B1001~~2\nColumn 3: B1002~~3\n"
        + down(0.2, 0.3, separator="  "),
        "sample,nm,%R\nB1001,400,20\nB1001,410,21\nB1002,410,31\nB1002,400,30\n",
        "B1001,Wavelength,B1002\n0.2,400,0.3\n0.2,410,0.3\n",
        "nm,B1001,nm,B1002\n400,0.2,500,0.3\n410,0.2,510,0.3\n420,0.2,,\n430,0.2\n",
        "B1001,,B1002,\nWavelength (nm),%R,Wavelength (nm),%R\n400,20,400,30\n410,20,410,30\n",
        "id.layer_uuid_txt,scan_visnir.350_pcnt,scan_visnir.352_pcnt,scan_visnir.354_pcnt\n"
        "B1001,20,20,20\nB1002,30,30,30\n",
        "Wavelength,400,410,420\nB1001,0.2,0.2,0.2\nB1002,0.3,0.3,0.3\n",
    ],
    ids=lambda _: "",
)
def test_each_spectrum_has_its_samples_id(text):
    assert levels(text) == {"B1001": 0.2, "B1002": 0.3}


@pytest.mark.parametrize(
    "text",
    [
        'Name: Rock\nType: rock\nDescription: "grey, 6 in. core\nY Units: Reflectance (percent)\n\n'
        + down(4, separator="\t"),
        "Library\n wavelength reflectance standard deviation\n-----\n"
        + down(0.04, 0.02, separator=" "),
        down(0.04, 0.001),
        "Wavelength,Reference,Target,Reflectance\n" + down(1000, 40, 0.04),
        "Channel,Wavelength,Reflectance\n" + "".join(f"{nm - 399},{nm},0.04\n" for nm in GRID),
        "\r\nText conversion of header file x.asd\r\n\0\0\0\r\n"
        "Channel 1 wavelength = 400 step = 10\r\n"
        "Wavelength\tspectrum00000.asd\r\n" + down(0.04, separator="\t"),
        " splib07a Record=1: Rock ASDFRa AREF\n" + " 4.0e-002\n" * 2150 + "-1.23e+034\n",
    ],
    ids=lambda _: "",
)
def test_one_spectrum_is_named_after_its_file(text):
    assert levels(text) == {"pit": 0.04}
    assert not is_ignored("pit.txt", text.encode()[:512])


def test_samples_names_are_not_taken_for_wavelengths():
    assert levels("Sample,KD1001,KD1002,KD1003\n" + down(0.2, 0.3, 0.4))["KD1003"] == 0.4
    assert levels("Sample,X1001,X1002,X1003\n" + down(0.2, 0.3, 0.4))["400"] == 0.2


def test_repeats_share_a_name():
    (columns,) = spectra("nm,A100000.asd,A100001.asd,B7.001,C-17\n" + down(0.2, 0.2, 0.2, 0.2))
    assert columns.ids == ("A100000", "A100001", "B7.001", "C-17")
    assert columns.sample_names == ("A1", "A1", "B7", "C-17")
    (rows,) = spectra("id,400,410\nA1_1,0,1\nA1_2,0,1\nA2 rep 1,0,1\n")
    assert rows.sample_names == ("A1", "A1", "A2")


def test_details_beside_or_above_the_spectra():
    (rows,) = spectra("id,HoleID,From_ft,To_ft,Cu,400,410\nA1,H,0,10,1,0,1\nA2,H,x,1,1,0,1\n")
    details = rows.details()
    assert (details.rows[0].to_m, details.passed_over) == (3.048, ("Cu",))
    assert "'x' under 'From_ft'" in details.rows[1].problem
    (columns,) = spectra("File Name,A1,A2\nLatitude,-24,-25\n" + down(0.2, 0.3))
    assert [row.latitude for row in columns.details().rows] == [-24, -25]


def test_columns_that_only_look_like_details():
    (table,) = spectra("id,class,std,y,height,start,parent,400,410\nA1,B,0.2,1,2,10:00,shale,0,1\n")
    assert table.details().rows == (Details(),)


def test_no_row_or_sheet_is_passed_over_in_silence():
    first = [["id", 400, 410], ["A1", 0.2, 0.2], ["A2"], ["A3", 0.2, 0.2], ["A4", 20, 20], ["A5"]]
    first[2:2] = [[f"B{number}", 0.2, 0.2] for number in range(10)]
    data = workbook(first, [["id", 500, 510], ["C1", 0.3, 0.3]], [["Notes"]])
    one, two = spectra(data)
    assert (len(one.ids), two.ids) == (12, ("C1",))
    assert one.left_out == (
        "Line 17 (A5) has no spectrum.",
        "Sheet 'Sheet3' holds no spectra.",
        "A2 has no values.",
        "A4 is on another scale than the rest.",
    )
    assert "Sheet 'Sheet2' was not read." in read_file("a.xlsx", data).notes
    assert read_file("a.xlsx", data, sheet="Sheet2").ids == ("C1",)


@pytest.mark.parametrize(
    ("heading", "value", "given", "scale", "expected"),
    [
        ("y", 0.2, None, "reflectance", 0.2),
        ("y", 20, None, "reflectance", 0.2),
        ("Reflectance", 3, None, "reflectance", 0.03),
        ("Reflectance (%)", 3, None, "reflectance", 0.03),
        ("Reflectance (%)", 3, "reflectance", "reflectance", 0.03),
        ("Reflectance (%)", 0.2, "reflectance", "reflectance", 0.2),
        ("Absorbance", 0.2, None, "absorbance", 0.2),
        ("Counts", 20, None, "counts", 20),
        ("y", 0.2, "absorbance", "absorbance", 0.2),
        ("y", 20_000, None, "counts", 20_000),
        ("y", 2000, "counts", "counts", 2000),
        ("y", 2000, "ten_thousandths", "reflectance", 0.2),
    ],
)
def test_scales(heading, value, given, scale, expected):
    (table,) = spectra(f"Wavelength,{heading}\n" + down(value), scale=given)
    assert (table.scale, table.values[0, 0]) == (scale, pytest.approx(expected))


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("nm,y\n" + down(3), None),
        ("nm,y\n" + down(2000), None),
        ("nm,y\n" + down(20), "reflectance"),
        ("nm,%R\n" + down(0.2), None),
        ("nm,Counts\n" + down(0.2), None),
        ("nm,a,b\n" + down(0.2, 20), None),
    ],
    ids=lambda _: "",
)
def test_a_doubtful_scale_is_asked_for(text, given):
    assert choice(spectra, text, scale=given)[0] == "scale"


def test_unlabelled_absorbance_is_told_by_its_water_bands():
    nm = np.arange(400, 2500, 10)
    water = sum(np.exp(-(((nm - middle) / 50) ** 2)) for middle in (1420, 1920))
    clay = 0.5 - 0.1 * water

    def text(values):
        return "nm,y\n" + "".join(f"{x},{y:.4f}\n" for x, y in zip(nm, values, strict=True))

    assert choice(spectra, text(-np.log10(clay)))[0] == "scale"
    assert spectra(text(-np.log10(clay)), scale="absorbance")[0].scale == "absorbance"
    in_sunlight = clay + water * np.resize([0.9, -0.2, 0.5], len(nm))
    assert [spectra(text(each))[0].scale for each in (clay, in_sunlight)] == ["reflectance"] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read(encoding):
    for padding in range(996, 1006):  # So that it falls on each side of a piece's end.
        text = f"id,400,410\n{'x' * (padding + 2048)},0.1,0.2\nPeña,0.1,0.2\n"
        assert read_file("a.csv", text.encode(encoding)).ids[1] == "Peña"


@pytest.mark.parametrize("value", [0.5, 3, 20, 2000])
def test_training_and_predicting_see_the_files_own_values(value):
    assert read_file("a.csv", f"id,400,410\na,{value},{value}\n".encode()).values[0, 0] == value


HEADER = (
    b"ENVI\nsamples = 3\nlines = 2\nbands = 1\nfile type = ENVI Spectral Library\ndata type = 2\n"
    b"byte order = 1\nreflectance scale factor = 10000\ndata ignore value = -1\n"
    b"spectra names = {\n A1\0,\n A2}\nwavelength = {0.4, 0.5,\n 2.5}\n"
)
BODY = np.array([[2000, -1, 2500], [3000, 3100, 3200]], ">i2").tobytes()


@pytest.mark.parametrize("header_name", ["lib.hdr", "lib.sli.hdr"])
def test_either_file_opens_an_envi_library(header_name):
    files = {header_name: HEADER, "lib.sli": BODY}
    for name, data in files.items():
        (table,) = spectra(data, f"day/{name}", partner=files.get)
        assert (table.ids, table.wavelengths_nm.tolist()) == (("A1", "A2"), [400, 500, 2500])
        np.testing.assert_array_equal(table.values, [[0.2, np.nan, 0.25], [0.3, 0.31, 0.32]])
    assert [is_partner(name, files) for name in files] == [True, False]


@pytest.mark.parametrize(
    ("name", "data", "other", "cause"),
    [
        ("lib.sli", BODY, None, r"lib\.hdr is missing"),
        ("lib.hdr", HEADER, None, r"lib\.sli is missing"),
        ("lib.hdr", HEADER, BODY[:-2], "truncated"),
        ("cube.hdr", b"ENVI\nbands = 200\n", None, "ENVI image"),
        ("a.csv", b"Wavenumber,k\n4000,0.1\n4100,0.1\n", None, "in wavenumbers"),
        ("a.spc", b"\0K", None, "GRAMS SPC"),
        ("a.tsg", b"[description]", None, "Spectral Geologist"),
        ("a.txt", b"##TITLE=rock", None, "JCAMP-DX"),
        ("a.txt", b" splib07a Record=1: Rock BECKb AREF\n0.1\n", None, "Wavelengths_BECK"),
        ("a.txt", b"Number of X Values: 9\n400 0.1\n410 0.1\n", None, "2 of its 9"),
        ("a.txt", b"X Units: Wavenumber (cm-1)\n4000 0.1\n4100 0.1\n", None, "not reflectance by"),
    ],
    ids=lambda _: "",
)
def test_what_is_not_read_is_named(name, data, other, cause):
    with pytest.raises(FileFormatError, match=cause):
        spectra(data, name, partner=lambda _: other)


def test_a_systems_own_folders():
    assert all(map(is_ignored_folder, ["E:\\$RECYCLE.BIN", "System Volume Information", ".git"]))
    assert not any(map(is_ignored_folder, ["day 1", "recycled ore"]))
