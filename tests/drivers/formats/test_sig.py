import re
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import FileFormatError
from drivers.formats.reading import read_file
from tests.drivers.files import NOON, ONE_NM_GRID, WAVELENGTHS_NM, sig_bytes

WHOLE = sig_bytes()
REMOVED = {"factors": "0.9, 0.9, 1.0 [Overlap: Remove @ 990,1900, Matching Type: None]"}
WITHOUT_OVERLAPS = np.delete(WAVELENGTHS_NM, np.r_[496:518, 765:770])


def read(name="scan.sig", **header):
    return read_file(name, sig_bytes(header=header))


def test_both_signals_and_the_whole_header_are_kept():
    scan = read(weather='{"wind": "3, N"}', comm="a=b")
    assert (scan.format, scan.instrument) == ("sig", "HI: 0000001 (HR-1024i)")
    assert scan.detector_starts == (0, 512, 768)
    assert (scan.taken_at, scan.reference_age_s) == (NOON, 60)
    assert scan.reflectance[200] == pytest.approx(0.3, abs=1e-3)
    assert scan.target[200] / scan.reference.signal[200] == pytest.approx(0.3, abs=1e-3)
    assert {("weather", '{"wind": "3, N"}'), ("comm", "a=b")} <= set(scan.header)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\r\n", "\n").encode(),
        lambda text: text.replace("\r\n", "\r\r\n").encode(),
        lambda text: text.replace("SIG Data", "HR-1024").replace("  ", " ").encode(),
        lambda text: text.replace("= ", "=").replace("  ", "\t").encode(),
        lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("made up", "Größe 3°").encode("cp1252"),
        lambda text: (text + "0.0  0.00  0.00  0.00\r\n").encode(),
        lambda text: (text + "2517.0  1.00  1.00  100.00\r\n12  3").encode(),
        lambda text: (text + "\r\n \r\n\x1a").encode(),
    ],
)
def test_other_spellings_give_the_same_scan(change):
    scan, plain = read_file("a.sig", change(WHOLE.decode())), read_file("a.sig", WHOLE)
    assert np.array_equal(scan.reflectance, plain.reflectance)
    assert np.array_equal(scan.wavelengths_nm, plain.wavelengths_nm)
    assert scan.taken_at == plain.taken_at


@pytest.mark.parametrize(
    ("written", "expected", "assumed"),
    [
        ("7/17/10 10:52:09 AM", "2010-07-17 10:52:09", False),
        ("8/9/10 12:52:36 AM", "2010-08-09 00:52:36", True),
        ("07/22/2021 12:18:37PM", "2021-07-22 12:18:37", False),
        ("02/08/2024 10:08:06AM", "2024-02-08 10:08:06", True),
        ("22/07/2021 03:18:37 PM", "2021-07-22 15:18:37", False),
        ("02/08/2024 10:08:06", "2024-08-02 10:08:06", True),
        ("05/05/2024 10:08:06", "2024-05-05 10:08:06", False),
        ("27.05.2025 09:42:59", "2025-05-27 09:42:59", False),
        ("12/10/2022 04:56:57 p.\xa0m.", "2022-10-12 16:56:57", True),
        ("2019-08-02 18:04:37", "2019-08-02 18:04:37", False),
        ("2019/8/2 下午 6:04:37", "2019-08-02 18:04:37", False),
        ("11-lug-15 13.08.32", "2015-07-11 13:08:32", False),
        ("11-lug-1513.08.32", "2015-07-11 13:08:32", False),
        ("7/29/20171:55:32 AM", "2017-07-29 01:55:32", False),
        ("7/29/1711:55:32 AM", "2017-07-29 11:55:32", False),
        ("7/29/2017, 1:55:32 PM", "2017-07-29 13:55:32", False),
    ],
)
def test_dates_in_every_locale(written, expected, assumed):
    scan = read(time=f"{written}, {written}")
    assert scan.taken_at == scan.reference.taken_at == datetime.fromisoformat(expected)
    assert any("assumed" in note for note in scan.notes) == assumed


def test_the_name_or_a_change_of_day_settles_an_ambiguous_date():
    named = read("240208_1008_R001_T002.sig", time="02/08/2024 10:07:06, 02/08/2024 10:08:06")
    assert (named.taken_at.month, named.notes) == (2, ())
    assert read("HRPDA.080910.0001.sig", time=", 08/09/10 13:00:00").taken_at.month == 8
    assert read(time="02/08/2024 23:59:00, 02/09/2024 00:01:00").reference_age_s == 120


@pytest.mark.parametrize("time", [", 3/17/2026 1:00:00 PM", "soon, later", "", None])
def test_a_missing_time_leaves_the_age_unknown(time):
    assert read(time=time).reference_age_s is None


@pytest.mark.parametrize(
    ("longitude", "expected"),
    [
        ("01116.9879,E, 01130.0000,E", 11.5),
        ("00524.2136W     , 00530.0000W", -5.5),
        ("00530.0000W     ,        ", -5.5),
        ("     ,     ", None),
        ("00575.0000W, 00575.0000W", None),
    ],
)
def test_positions(longitude, expected):
    assert read(longitude=longitude).longitude == expected


@pytest.mark.parametrize(
    ("grid", "header", "starts"),
    [
        (WITHOUT_OVERLAPS, REMOVED, (0, 496, 743)),
        (ONE_NM_GRID, REMOVED, (0, 641, 1551)),
        (np.r_[WAVELENGTHS_NM[:768], np.linspace(1911, 2515, 256)], {}, (0, 512, 768)),
        (WAVELENGTHS_NM[:512], {"instrument": "HI: 1 (HR-512i)"}, (0,)),
        (WAVELENGTHS_NM[:768], {"instrument": "HI: 1 (HR-768si)"}, (0, 512)),
        (WAVELENGTHS_NM[np.r_[:512, 513:1024:2]], {"instrument": "HR: 1"}, (0, 512, 640)),
        (WAVELENGTHS_NM[np.r_[:512, 515:1024:4]], {"instrument": "HI: 1 (HR-640i)"}, (0, 512, 576)),
    ],
)
def test_detectors_of_each_model_and_state(grid, header, starts):
    data = sig_bytes(wavelengths_nm=grid, header=header)
    assert read_file("a.sig", data).detector_starts == starts
    with pytest.raises(FileFormatError, match="truncated"):
        read_file("a.sig", b"".join(data.splitlines(keepends=True)[:-15]))


@pytest.mark.parametrize("grid", [np.arange(400.0, 2401), np.arange(350.0, 2501, 3)])
def test_a_file_may_be_resampled_to_a_shorter_range(grid):
    scan = read_file("a.sig", sig_bytes(wavelengths_nm=grid, header=REMOVED))
    assert np.array_equal(scan.wavelengths_nm, grid)
    with pytest.raises(FileFormatError, match="truncated"):
        read_file("a.sig", sig_bytes(wavelengths_nm=grid[:-1], header=REMOVED))


@pytest.mark.parametrize("end_nm", [400, 1000, 2300])
def test_a_resampled_file_that_is_cut_at_a_round_wavelength_is_refused(end_nm):
    with pytest.raises(FileFormatError, match=f"truncated: it ends at {end_nm} nm"):
        read_file("a.sig", sig_bytes(wavelengths_nm=np.arange(350.0, end_nm + 1), header=REMOVED))


def test_a_cell_on_the_wrong_row_is_refused():
    lines = WHOLE.splitlines(keepends=True)
    lines[100:102] = b"450.0  1.0  1.0\r\n", b"1.0  451.0  1.0  1.0  1.0\r\n"
    with pytest.raises(FileFormatError, match="line 101 is not a row"):
        read_file("a.sig", b"".join(lines))


def test_a_file_cut_at_any_line_end_or_within_its_last_row_is_refused():
    ends = [found.end() for found in re.finditer(b"\n", WHOLE)][:-1]
    for size in [*ends, *range(ends[-1], len(WHOLE) - 2)]:
        with pytest.raises(FileFormatError, match=r"cut\.sig: .*truncated"):
            read_file("cut.sig", WHOLE[:size])


def test_a_lost_or_damaged_row_is_refused():
    lines = WHOLE.splitlines(keepends=True)
    with pytest.raises(FileFormatError, match="missing or out of order"):
        read_file("a.sig", b"".join(lines[:600] + lines[601:]))
    with pytest.raises(FileFormatError, match=r"line 101 .*oops"):
        read_file("a.sig", b"".join([*lines[:100], b"450.0  oops  1.0  1.0\r\n", *lines[101:]]))


def test_a_division_by_zero_is_a_gap():
    lines = WHOLE.splitlines(keepends=True)
    lines[14] = b"339.0  0.00  0.00  -1.#IND\r\n"
    assert np.flatnonzero(np.isnan(read_file("a.sig", b"".join(lines)).reflectance)).tolist() == [0]


def test_files_without_reflectance_are_refused():
    for data in (
        sig_bytes(light=0, target_light=1, noise=0),
        sig_bytes(header={"units": "Irradiance, Radiance"}),
        re.sub(rb"  \S+  \S+\r", b"\r", WHOLE),
    ):
        with pytest.raises(FileFormatError, match=r"a\.sig: it holds no reflectance"):
            read_file("a.sig", data)


def test_ger_files_have_the_target_first():
    head = "///GER SIGNATUR FILE///\ninstrument= 1500: 7\ntime= 30.08.2005 11:34:13\ndata= \n"
    rows = [f"{nm}.00  500  2000 \n" for nm in range(300, 1100, 10)]
    scan = read_file("gr.082", "".join([head, *rows]).encode())
    assert (scan.format, scan.taken_at) == ("ger", datetime(2005, 8, 30, 11, 34, 13))
    assert set(scan.reflectance) == {0.25}
    for text in ("".join([head, *rows[:40]]), "".join([head, *rows])[:-3]):
        with pytest.raises(FileFormatError, match="truncated"):
            read_file("gr.082", text.encode())


@given(st.datetimes(datetime(1990, 1, 1), datetime(2070, 1, 1)))
def test_any_time_survives_the_vendors_spelling(time):
    scan = read_file("a.sig", sig_bytes(taken_at=time, reference_taken_at=time))
    assert scan.taken_at == time.replace(microsecond=0)


def test_reading_loads_nothing_heavy():
    script = (
        "import sys; from drivers.formats.reading import read_file;"
        "import drivers.reflectance.measurement; read_file('a.sig', sys.stdin.buffer.read());"
        "print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], input=WHOLE, capture_output=True, check=True
    )
    assert not {b"scipy", b"python_calamine"} & set(run.stdout.split())
