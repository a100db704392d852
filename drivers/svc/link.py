"""One request and its verified reply, over anything that pyserial can open."""

import itertools
import re
import secrets
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Protocol

import serial

from drivers.svc.profile import CHECKSUMS, FRAMING_GROUPS, Command, PortSettings, Profile

READ_WAIT_S = 0.01
"""Each read takes all that arrives in this time, since not every port says how much is waiting."""
_QUIET_S = 0.05
_LARGEST_REPLY = 1 << 20
_CHUNK = 1 << 16


class LinkError(Exception):
    """A reply can't be trusted. The message is a clause that says why."""


class Port(Protocol):
    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...
    def close(self) -> None: ...


def plain_cause(error: Exception) -> str:
    """The system's own words, without the numbers and repetitions that pyserial wraps them in."""
    return re.split(r"\[(?:Errno|WinError) -?\d+\] ", str(error))[-1]


def open_port(url: str, settings: PortSettings) -> Port:
    # pyserial's RFC 2217 client refuses a write timeout, and has one of its own.
    write_timeout_s = None if url.lower().startswith("rfc2217:") else 5
    try:
        return serial.serial_for_url(
            url,
            timeout=READ_WAIT_S,
            write_timeout=write_timeout_s,
            exclusive=True,
            **asdict(settings),
        )
    except Exception as error:  # Each URL handler has errors of its own, termios.error among them.
        raise LinkError(f"the port can't be opened ({plain_cause(error)})") from error


class Link:
    """An open port. After any error it must be closed, since late bytes may be on their way."""

    def __init__(self, port: Port, profile: Profile) -> None:
        self._port = port
        self._profile = profile
        # A random start keeps a reply to an earlier connection from fitting a request on this one.
        self._sequences = itertools.count(10**8 + secrets.randbelow(8 * 10**8))

    def close(self) -> None:
        self._port.close()

    def ask(self, command: Command, sample: int = 0) -> tuple[str, dict[str, str]]:
        """Send the command, and give its reply with the groups that the profile names in it."""
        timeout_s = command.timeout_s or self._profile.timeout_s
        sequence = str(next(self._sequences))
        request = self._render(command.send, sequence, sample)
        self._discard_old_bytes(timeout_s)
        self._port.write((request + self._profile.request_end).encode("latin-1"))
        replies = self._replies(command.reply_end or self._profile.reply_end, timeout_s)
        # A reply without our number is a late or repeated answer to an earlier request.
        reply = next(text for text in replies if not command.sequenced or sequence in text)
        match = command.reply.fullmatch(reply)
        if match is None:
            raise LinkError(f"the reply to {request!r} was garbled or unexpected: {reply[:40]!r}")
        groups = {name: text for name, text in match.groupdict().items() if text is not None}
        if command.sequenced and groups.get("sequence") != sequence:
            raise LinkError(f"the reply to {request!r} answers another request")
        if "checksum" in command.reply.groupindex:
            expected = self._checksum(groups.get("checked", ""))
            if groups.get("checksum", "").lower() != expected.lower():
                raise LinkError(f"the reply to {request!r} failed its checksum")
        return reply, {name: text for name, text in groups.items() if name not in FRAMING_GROUPS}

    def _render(self, template: str, sequence: str, sample: int) -> str:
        before = template.partition("{checksum}")[0].format(sequence=sequence, sample=sample)
        checksum = self._checksum(before) if "{checksum}" in template else ""
        return template.format(sequence=sequence, sample=sample, checksum=checksum)

    def _checksum(self, text: str) -> str:
        return CHECKSUMS[self._profile.checksum or ""](text.encode("latin-1"))

    def _discard_old_bytes(self, timeout_s: float) -> None:
        if not self._port.in_waiting:
            return
        started_s = heard_s = time.monotonic()
        while True:
            if self._port.read(_CHUNK):
                heard_s = time.monotonic()
                if heard_s - started_s > timeout_s:
                    raise LinkError("it keeps sending without being asked")
            elif time.monotonic() - heard_s > _QUIET_S:
                return

    def _replies(self, reply_end: str, timeout_s: float) -> Iterator[str]:
        """Whole replies as they arrive. It ends only by raising."""
        deadline_s = time.monotonic() + timeout_s
        unended, received = "", 0
        while True:
            # The time is read first, so that a busy computer still takes what came in time.
            overdue = time.monotonic() > deadline_s
            data = self._port.read(_CHUNK)
            received += len(data)
            if received > _LARGEST_REPLY:
                raise LinkError("it sent more than 1 MB without a proper reply")
            *replies, unended = (unended + data.decode("latin-1")).split(reply_end)
            for reply in replies:
                self._refuse_error(reply)
                yield reply
            # An error may lack its line end, so silence ends it too.
            if not data:
                self._refuse_error(unended)
            if overdue:
                what = "its reply was cut short" if unended else "it did not answer"
                raise LinkError(f"{what} within {timeout_s:g} s")

    def _refuse_error(self, reply: str) -> None:
        if self._profile.error_prefix and reply.startswith(self._profile.error_prefix):
            raise LinkError(f"it answered {reply[:80].strip()!r}")
