import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.clock import ManualClock
from drivers.simulator.emulator import Emulator
from drivers.simulator.scene import Scene

WRONG_COUNT = b"E: Wrong Number Of Parameters\r\n"
WRONG_VALUE = b"E: Parameter Value Error\r\n"


def new_emulator():
    return Emulator(Scene(ManualClock()), scan_time_s=0, seed=1)


def answer(emulator, request):
    emulator.write(request)
    return b"".join(iter(emulator.read, b""))


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"O 2\r", b"o\r\n"),
        (b"O 9\r", WRONG_VALUE),
        (b"O x\r", WRONG_VALUE),
        (b"O 1 2\r", WRONG_COUNT),
        (b"I 0 0 0\r", b"i\r\n"),
        (b"I 400 24 8\r\n", b"i\r\n"),
        (b"I 400 0 8\r", WRONG_VALUE),
        (b"I 400 24\r", WRONG_COUNT),
        (b"Z\r", b"E: Unknown Command\r\n"),
        (b"#1 TARGET *00000000\r", b"E: Checksum Error\r\n"),
    ],
)
def test_transcript(sent, expected):
    assert answer(new_emulator(), sent) == expected


def test_a_request_may_come_a_byte_at_a_time():
    emulator = new_emulator()
    assert [answer(emulator, bytes([byte])) for byte in b"O 2\r"] == [b"", b"", b"", b"o\r\n"]


def test_the_value_error_can_be_sent_as_the_manual_prints_it():
    emulator = new_emulator()
    emulator.ends_value_errors = False
    assert answer(emulator, b"O 9\r") == WRONG_VALUE.rstrip()


@given(st.binary(max_size=600))
def test_it_still_answers_after_any_bytes(noise):
    emulator = new_emulator()
    answer(emulator, noise + b"\r")
    assert answer(emulator, b"O 2\r") == b"o\r\n"
