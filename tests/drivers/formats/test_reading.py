import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.errors import FileFormatError
from drivers.formats.limits import MAX_SCAN_BYTES
from drivers.formats.names import is_panel, sample_name
from drivers.formats.reading import is_ignored, is_instrument_file, read_file
from tests.drivers.files import sed_bytes, sig_bytes
from tests.fuzz.parsers import SEEDS, read_everything


@pytest.mark.parametrize(
    ("name", "head", "ignored"),
    [
        ("x.sig.jpg", b"\xff\xd8\xff\xe0", True),
        ("readme.txt", b"Day 2, pit 3.\nScans 1, 2 and 3 were in cloud.\n", True),
        ("notes.md", b"350,0.1\n351,0.2\n352,0.3\n", True),
        ("report.docx", b"PK\x03\x04", True),
        ("day/._x.sig", b"\x00\x05\x16\x07", True),
        ("day\\~$assays.xlsx", b"", True),
        ("Thumbs.db", b"\xd0\xcf", True),
        ("x.sig.part", sig_bytes()[:512], True),
        ("empty.txt", b"", True),
        ("empty.SIG", b"", False),
        ("broken.sig", b"\xff\xd8", False),
        ("renamed.txt", sig_bytes()[:512], False),
        ("renamed", sed_bytes({"Reflect. %": 1})[:512], False),
        ("leaf.txt", b"Wavelength\tleaf\r\n350\t0.1\r\n351\t0.2\r\n", False),
        ("leaf.txt", "350,5 0,1\n351,5 0,2\n".encode("utf-16"), False),
        ("wide.txt", b"id\t350\t351\t352\na\t0.1\t0.2\t0.3\n", False),
        ("sonar.txt", b"id,label," + b",".join(b"band_%02d" % i for i in range(60)), False),
        ("soil.csv.gz", b"\x1f\x8b", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_folder_import_passes_over(name, head, ignored):
    assert is_ignored(name, head) == ignored


def test_instrument_files_by_name():
    assert all(map(is_instrument_file, ["a.SIG", "b.sed", "c.asd", "DC.013"]))
    assert not any(map(is_instrument_file, ["a.sig.jpg", "._a.sig", "a.csv", "sig"]))


@pytest.mark.parametrize(
    ("file_name", "sample"),
    [
        ("BNL13001_000.sig", "BNL13001"),
        ("day 1/rocks._0002.sig", "rocks"),
        ("C:\\scans\\HR.071710.0009.sig", "HR.071710"),
        ("BNL13001_000_moc.sig", "BNL13001"),
        ("ww00045.asd", "ww"),
        ("DC.013", "DC"),
        ("BNL13001.sig", "BNL13001"),
        ("BNL03001.sig", "BNL03001"),
        ("A-17.sig", "A-17"),
        ("core_7_2.sig", "core_7"),
        ("0001.sig", "0001"),
    ],
)
def test_sample_names(file_name, sample):
    assert sample_name(file_name) == sample


def test_panel_names():
    assert all(map(is_panel, ["ACPL_1_WR_000.sig", "wr_003.sig", "pit.WR.sig"]))
    assert not any(map(is_panel, ["WREN_000.sig", "day_WR_1/rock_000.sig"]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"350,1\n351,2\n", "doesn't begin"), (sig_bytes() * 70, "limit of 2 MB")],
    ids=["empty", "foreign", "huge"],
)
def test_a_broken_sig_is_never_read_as_a_table(data, cause):
    assert len(sig_bytes()) * 70 > MAX_SCAN_BYTES
    with pytest.raises(FileFormatError, match=rf"a\.sig: .*{cause}"):
        read_file("a.sig", data)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@settings(max_examples=150)
@given(st.sampled_from(range(len(SEEDS))), st.data())
def test_a_damaged_file_gives_a_spectrum_or_our_own_error(seed, draw):
    data = bytearray(SEEDS[seed])
    for _ in range(draw.draw(st.integers(1, 4))):
        at = draw.draw(st.integers(0, min(len(data), 700)) | st.integers(0, len(data)))
        data[at : at + draw.draw(st.integers(0, 8))] = draw.draw(st.binary(max_size=8))
    for wavelengths in read_everything(bytes(data)):
        assert (np.diff(wavelengths) > 0).all()
