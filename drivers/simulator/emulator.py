"""An HR-1024 at the level of bytes, which speaks the `emulator` profile and can misbehave."""

import re
import secrets
import time
import zlib
from collections import deque
from enum import Enum, auto

import numpy as np

from drivers.scan import Floats
from drivers.simulator.detectors import FULL_SCALE, WAVELENGTHS_NM, detect, draw_dark_error
from drivers.simulator.scene import Scene

IDENTITY = "HR-1024 (Orelight emulator) S/N SIM0001"
SECOND_IDENTITY = "HR-1024 (Orelight emulator) S/N SIM0002"
SCAN_TIME_S = 0.1
_LONGEST_REQUEST = 256
_MOST_QUEUED_REPLIES = 64
_OUR_REQUEST = re.compile(
    r"(?P<checked>#(?P<sequence>\d+) (?P<words>[^#]+) \*)(?P<crc>[0-9a-f]{8})$"
)
_WRONG_COUNT = "E: Wrong Number Of Parameters"
_WRONG_VALUE = "E: Parameter Value Error"


class LinkFault(Enum):
    """What happens to the reply to a scan."""

    CUT = auto()
    """Its second half is lost."""
    DELAY = auto()
    """It comes only after the next request, when the driver has given up on it."""
    REPEAT = auto()
    """It comes twice, and once more ahead of the next reply."""
    CORRUPT = auto()
    """One byte, anywhere, becomes a different digit."""
    UNPLUG = auto()
    """The connection breaks half-way through it."""


class Emulator:
    """Bytes go in by `write` and come out by `read`. One thread at a time uses those two."""

    def __init__(
        self, scene: Scene, scan_time_s: float = SCAN_TIME_S, seed: int | None = None
    ) -> None:
        self.plugged_in = True
        self.ends_value_errors = True
        """The manual prints the value error without a line end, which may be a misprint."""
        self._scene = scene
        self._scan_time_s = scan_time_s
        self._rng = np.random.default_rng(seed)
        self._faults: list[LinkFault | None] = []
        self._request = b""
        self._late = b""
        # When each piece is due, and its bytes; None breaks the connection.
        self._output: deque[tuple[float, bytes | None]] = deque(maxlen=_MOST_QUEUED_REPLIES)
        self.restart()

    def restart(self) -> None:
        """Switch off and on. Each reply names the session, so a driver can tell."""
        self._session = f"orelight-emulator-{secrets.token_hex(4)}"
        self._dark_error = draw_dark_error(self._rng)

    def inject(self, fault: LinkFault, after: int = 0) -> None:
        """Spoil the reply to one scan or reference, once `after` good ones have passed."""
        self._faults = [*[None] * after, fault]

    def queue_old_bytes(self, data: bytes) -> None:
        self._output.append((0.0, data))

    def hang_up(self) -> None:
        """Forget what a departed client had half said or not yet heard."""
        self._request = b""
        self._output.clear()

    def write(self, data: bytes) -> None:
        self._require_cable()
        *requests, rest = (self._request + data).split(b"\r")
        self._request = rest[-_LONGEST_REQUEST:]
        for request in requests:
            if text := request[-_LONGEST_REQUEST:].decode("latin-1").strip():
                self._answer(text)

    def next_due_s(self) -> float | None:
        """How long until `read` has something, or None if nothing is on its way."""
        return max(0.0, self._output[0][0] - time.monotonic()) if self._output else None

    def read(self) -> bytes:
        """The next piece of output, if it is due. Raises ConnectionError if the cable is out."""
        self._require_cable()
        if self.next_due_s() != 0:
            return b""
        _, data = self._output.popleft()
        if data is None:
            raise ConnectionResetError("the emulator's cable was pulled")
        return data

    def _require_cable(self) -> None:
        if not self.plugged_in:
            raise ConnectionResetError("the emulator is unplugged")

    def _answer(self, request: str) -> None:
        if self._late:
            self._output.append((0.0, self._late))
            self._late = b""
        # A client that left mid-request on a terminal may have put a stump in front.
        ours = _OUR_REQUEST.search(request)
        if ours is None:
            reply = _answer_vendor(request.split())
            unended = reply == _WRONG_VALUE and not self.ends_value_errors
            self._output.append((0.0, reply.encode() + (b"" if unended else b"\r\n")))
        elif int(ours["crc"], 16) != zlib.crc32(ours["checked"].encode("latin-1")):
            self._output.append((0.0, b"E: Checksum Error\r\n"))
        else:
            self._answer_ours(ours["sequence"], ours["words"].split())

    def _answer_ours(self, sequence: str, words: list[str]) -> None:
        def frame(body: str) -> bytes:
            checked = f"#{sequence} {self._session} {body}".encode()
            return b"%s *%08x\r\n" % (checked, zlib.crc32(checked))

        match words:
            case ["IDENTIFY"]:
                second = self._scene.conditions.second_instrument
                reply = frame(f"identity {SECOND_IDENTITY if second else IDENTITY}")
            case ["WAVELENGTHS"]:
                reply = frame(f"wavelengths {_numbers(WAVELENGTHS_NM)}")
            case ["SAMPLE", key] if key.isdecimal():
                self._scene.place(int(key))
                reply = frame("sample")
            case ["REFERENCE" | "TARGET" as kind]:
                self._send_scan(frame(f"{kind.lower()} {self._scan(kind == 'REFERENCE')}"))
                return
            case _:
                reply = b"E: Unknown Command\r\n"
        self._output.append((0.0, reply))

    def _scan(self, is_reference: bool) -> str:
        if is_reference:
            self._dark_error = draw_dark_error(self._rng)
        signal = detect(self._scene.radiance(of_panel=is_reference), self._dark_error, self._rng)
        return f"{int(signal.max() >= FULL_SCALE)} {_numbers(signal)}"

    def _send_scan(self, reply: bytes) -> None:
        half = reply[: len(reply) // 2]
        pieces: list[bytes | None] = [reply]
        match self._faults.pop(0) if self._faults else None:
            case LinkFault.CUT:
                pieces = [half]
            case LinkFault.DELAY:
                pieces, self._late = [], reply
            case LinkFault.REPEAT:
                pieces, self._late = [reply, reply], reply
            case LinkFault.CORRUPT:
                at = self._rng.integers(len(reply))
                pieces = [reply[:at] + (b"3" if reply[at] == ord("7") else b"7") + reply[at + 1 :]]
            case LinkFault.UNPLUG:
                pieces = [half, None]
        due_s = time.monotonic() + self._scan_time_s
        self._output.extend((due_s, piece) for piece in pieces)


def _numbers(values: Floats) -> str:
    return " ".join(f"{value:.1f}" for value in values.tolist())


def _answer_vendor(words: list[str]) -> str:
    """The two commands that the vendor's manual publishes. Neither changes the emulated signal."""
    letter, *parameters = words
    limits = {"O": [(1, 8)], "I": [(10, 1000), (1, 40), (1, 10)]}.get(letter)
    if limits is None:
        return "E: Unknown Command"
    if len(parameters) != len(limits):
        return _WRONG_COUNT
    automatic = words == ["I", "0", "0", "0"]
    in_range = all(
        text.isdecimal() and low <= int(text) <= high
        for text, (low, high) in zip(parameters, limits, strict=True)
    )
    return letter.lower() if automatic or in_range else _WRONG_VALUE
