"""The serial driver joined to the emulator inside one process, with no port of any kind."""

import time
from dataclasses import replace

from drivers.clock import SYSTEM_CLOCK, Clock
from drivers.simulator.conditions import USUAL, Conditions
from drivers.simulator.emulator import SCAN_TIME_S, Emulator
from drivers.simulator.scene import DRIFT_PER_10_MIN, Scene
from drivers.svc.instrument import SerialInstrument
from drivers.svc.link import READ_WAIT_S
from drivers.svc.profile import load_profile


class EmulatorPort:
    """The emulator behind the part of pyserial's interface that the driver uses."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator

    @property
    def in_waiting(self) -> int:
        return int(self._emulator.next_due_s() == 0)

    def read(self, size: int, /) -> bytes:
        due_s = self._emulator.next_due_s()
        time.sleep(READ_WAIT_S if due_s is None else min(due_s, READ_WAIT_S))
        return self._emulator.read()

    def write(self, data: bytes, /) -> None:
        self._emulator.write(data)

    def close(self) -> None:
        self._emulator.hang_up()


class Bench:
    """An instrument, with the `scene` and the `emulator` into which tests inject faults.

    A scan takes `scan_time_s` of real time and never moves a manual clock. `patience_s` is how
    much longer the driver waits for a reply.
    """

    def __init__(
        self,
        clock: Clock = SYSTEM_CLOCK,
        scan_time_s: float = SCAN_TIME_S,
        seed: int | None = None,
        drift_per_10_min: float = DRIFT_PER_10_MIN,
        patience_s: float = 0.5,
        conditions: Conditions = USUAL,
    ) -> None:
        self.scene = Scene(clock, drift_per_10_min, conditions)
        self.emulator = Emulator(self.scene, scan_time_s, seed)
        profile = replace(load_profile("emulator"), timeout_s=scan_time_s + patience_s)
        self.instrument = SerialInstrument(
            "the simulator", lambda: EmulatorPort(self.emulator), profile, clock
        )


def open_simulator(
    clock: Clock = SYSTEM_CLOCK,
    scan_time_s: float = SCAN_TIME_S,
    seed: int | None = None,
    drift_per_10_min: float = DRIFT_PER_10_MIN,
    conditions: Conditions = USUAL,
) -> SerialInstrument:
    return Bench(clock, scan_time_s, seed, drift_per_10_min, conditions=conditions).instrument
