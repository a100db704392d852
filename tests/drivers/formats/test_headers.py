"""What every instrument's header gives, whatever the format."""

import pytest

from drivers.formats.packed import pack, unpack
from drivers.formats.reading import read_file
from drivers.scan import serial_of
from tests.drivers.files import sed_bytes, sig_bytes


@pytest.mark.parametrize(
    ("instrument", "serial"),
    [
        ("HI: 6142041 (HR-1024i)", "6142041"),
        ("HI: a232152 (HR-1024i)", "A232152"),
        ("HR: 0761008", "0761008"),
        ("3700: 1002", "1002"),
        ("PSR+3500_SN1566060 [3]", "1566060"),
        ("PSR+3500_1676083", "1676083"),
        ("ASD 641", "641"),
        ("SVC,HR-1024i,6142041,2.1", "6142041"),
        ("HR-1024 S/N 0761008", "0761008"),
        ("6142041", "6142041"),
        ("ASD 0", ""),
        ("Model: HR-1024", ""),
        ("HR-1024 (Orelight emulator)", ""),
        ("", ""),
    ],
)
def test_serial_numbers(instrument, serial):
    assert serial_of(instrument) == serial


def test_a_packed_scan_keeps_its_serial():
    assert unpack(pack(read_file("a.sig", sig_bytes()))).serial == "0000001"


def test_zero_bytes_in_a_header_reach_no_text():
    padded = {"instrument": "HI: 77\0\0", "optic": "A\0, B\0", "comm\0": "\0", "time": "\0x"}
    sed = sed_bytes({"Reflect. %": 1}, header={"Instrument": "PSR_SN77\0", "Comment": "\0"})
    for scan in (read_file("a.sig", sig_bytes(header=padded)), read_file("a.sed", sed)):
        assert scan.serial == "77"
        assert "\\x00" not in repr(scan)


def test_a_clock_that_was_never_set_gives_no_time():
    scan = read_file("a.sig", sig_bytes(header={"time": "1/2/0001 1:00:00 AM, 1/2/0001 1:01:00"}))
    assert (scan.taken_at, scan.reference_taken_at) == (None, None)
    assert "could not be read" in scan.notes[0]
