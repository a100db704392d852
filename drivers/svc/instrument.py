"""The serial driver: white references, and scans divided by one that is fresh enough."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from drivers.clock import SYSTEM_CLOCK, Clock, Stopwatch
from drivers.errors import InstrumentError, ReferenceNeededError
from drivers.scan import Reference, Scan, ratio
from drivers.svc.link import Link, LinkError, Port, open_port, plain_cause
from drivers.svc.profile import Command, Profile, load_profile
from drivers.svc.reading import Reading, parse_reading
from drivers.svc.sample_key import sample_key

_EMULATOR_MARK = re.compile(r"[Oo]relight[ -]emulator")
_TAKE_A_REFERENCE = "Put the white panel under the probe and take a reference."


@dataclass(frozen=True)
class _HeldReference:
    reference: Reference
    reading: Reading
    stopwatch: Stopwatch


class SerialInstrument:
    """One thread at a time may call the methods. The properties never block or do I/O."""

    def __init__(
        self,
        address: str,
        open_port: Callable[[], Port],
        profile: Profile,
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        self._address = address
        self._open_port = open_port
        self._profile = profile
        self._clock = clock
        self._link: Link | None = None
        self._connected = False
        self._simulated = profile.simulated
        self._greeting: dict[str, str] = {}
        self._held: _HeldReference | None = None
        self._last_signal = np.empty(0)

    @property
    def name(self) -> str:
        return self._greeting.get("identity", self._profile.name)

    @property
    def simulated(self) -> bool:
        """True for the emulator's profile, and under any other once the emulator has answered."""
        return self._simulated

    @property
    def connected(self) -> bool:
        return self._connected

    @property
    def reference_age_s(self) -> float | None:
        """None when there is no reference, or its age can't be trusted."""
        held = self._held
        return None if held is None else held.stopwatch.elapsed_s()

    def connect(self) -> None:
        """Check the link, and open it afresh if it is closed or has gone dead."""
        if self._link is not None:
            with suppress(InstrumentError), self._closing_on_fault():
                self._greet(self._link)
        with self._closing_on_fault():
            self._open_link()

    def close(self) -> None:
        link, self._link, self._connected = self._link, None, False
        if link is not None:
            with suppress(OSError):
                link.close()

    def take_reference(self) -> Reference:
        """Scan the white panel. If that fails there is no reference, not even the earlier one."""
        self._held = None
        self.connect()
        stopwatch, taken_at = Stopwatch(self._clock), self._clock.now()
        reading = self._read(self._profile.reference)
        if reading.saturated:
            raise InstrumentError(
                "The white reference is saturated. Avoid glare or shorten the integration time, "
                "then take it again."
            )
        if not reading.lit:
            raise InstrumentError(
                "The white reference shows no light. Uncap the probe and light the panel, "
                "then take it again."
            )
        reference = Reference(reading.identity, reading.wavelengths_nm, reading.signal, taken_at)
        self._held = _HeldReference(reference, reading, stopwatch)
        return reference

    def take_scan(self, sample_id: str, max_age_s: float = 600.0) -> Scan:
        """Scan the target. The reference must be at most `max_age_s` old from start to finish."""
        self._fresh_reference(max_age_s)
        with self._closing_on_fault():
            self._open_link()
        taken_at = self._clock.now()
        _, age_s = self._fresh_reference(max_age_s)
        reading = self._read(self._profile.target, sample_key(sample_id))
        held, _ = self._fresh_reference(max_age_s)
        if not reading.comparable_with(held.reading):
            self._held = None
            raise ReferenceNeededError(
                f"The instrument was restarted or changed after the reference. {_TAKE_A_REFERENCE}"
            )
        return Scan(
            format="serial",
            instrument=reading.identity,
            wavelengths_nm=reading.wavelengths_nm,
            reflectance=ratio(reading.signal, held.reference.signal),
            target=reading.signal,
            reference=held.reference,
            taken_at=taken_at,
            reference_age_s=age_s,
            detector_starts=reading.detector_starts,
            saturated=reading.saturated,
            simulated=self._simulated,
        )

    def _fresh_reference(self, max_age_s: float) -> tuple[_HeldReference, float]:
        if self._held is None:
            raise ReferenceNeededError(f"There is no white reference. {_TAKE_A_REFERENCE}")
        age_s = self._held.stopwatch.elapsed_s()
        if age_s is None:
            raise ReferenceNeededError(
                "The computer's clock was set back, so the white reference's age is unknown. "
                + _TAKE_A_REFERENCE
            )
        if not age_s <= max_age_s:
            raise ReferenceNeededError(
                f"The white reference is {age_s:.0f} s old, and the limit is {max_age_s:g} s. "
                + _TAKE_A_REFERENCE
            )
        return self._held, age_s

    def _open_link(self) -> Link:
        if self._link is None:
            self._link = Link(self._open_port(), self._profile)
            self._greet(self._link)
            self._connected = True
        return self._link

    def _greet(self, link: Link) -> None:
        greeting = self._run(link, self._profile.connect)
        if greeting != self._greeting:
            self._held = None
        self._greeting = greeting

    def _read(self, commands: tuple[Command, ...], sample: int = 0) -> Reading:
        with self._closing_on_fault():
            groups = self._run(self._open_link(), commands, sample)
            reading = parse_reading(self._greeting | groups, self._profile)
            # Noise makes two lit scans differ, which exposes a repeat that has no sequence number.
            noisy = reading.lit and not reading.saturated
            if noisy and np.array_equal(reading.signal, self._last_signal):
                raise LinkError("it sent the previous spectrum again")
        self._last_signal = reading.signal
        return reading

    def _run(self, link: Link, commands: tuple[Command, ...], sample: int = 0) -> dict[str, str]:
        captured: dict[str, str] = {}
        for command in commands:
            reply, groups = link.ask(command, sample)
            captured |= groups
            self._simulated |= bool(_EMULATOR_MARK.search(reply))
        return captured

    @contextmanager
    def _closing_on_fault(self) -> Iterator[None]:
        try:
            yield
        except (LinkError, OSError) as error:
            self.close()
            broke = f"the link broke ({plain_cause(error)})"
            cause = error if isinstance(error, LinkError) else broke
            raise InstrumentError(
                f"The instrument at {self._address} failed: {cause}. "
                "Check its power, its cable and the serial profile, then try again."
            ) from error


def open_serial(url: str, profile: str | None, clock: Clock = SYSTEM_CLOCK) -> SerialInstrument:
    """`profile` is a TOML file or `emulator`. The port is opened only when it is first needed."""
    if not profile:
        raise InstrumentError(
            f"No serial profile is chosen, so nothing was sent to {url}. Give a TOML file with "
            "your instrument's commands, or `emulator` for Orelight's emulator, on the Instrument "
            "page, in --serial-profile or in ORELIGHT_SERIAL_PROFILE."
        )
    loaded = load_profile(profile)
    return SerialInstrument(url, lambda: open_port(url, loaded.port), loaded, clock)
