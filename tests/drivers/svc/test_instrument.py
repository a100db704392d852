from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.clock import ManualClock
from drivers.errors import InstrumentError, ReferenceNeededError
from drivers.simulator.bench import Bench, EmulatorPort
from drivers.simulator.emulator import IDENTITY, LinkFault
from drivers.simulator.scene import PANEL_REFLECTANCE, SceneFault, reflectance_of
from drivers.svc.instrument import SerialInstrument, open_serial
from drivers.svc.link import open_port
from drivers.svc.profile import PortSettings, load_profile


@pytest.fixture
def clock():
    return ManualClock()


def referenced_bench(clock=None, seed=1):
    bench = Bench(clock or ManualClock(), 0, seed, drift_per_10_min=0, patience_s=0.03)
    bench.instrument.take_reference()
    return bench


@pytest.fixture
def bench(clock):
    return referenced_bench(clock)


def assert_is_rock(scan, sample_id):
    truth = reflectance_of(sample_id, scan.wavelengths_nm) / PANEL_REFLECTANCE
    assert np.median(np.abs(scan.reflectance / truth - 1)) < 0.012
    assert np.abs(scan.reflectance - truth).max() < 0.08


def spy_on_requests(bench, listener):
    write = bench.emulator.write
    bench.emulator.write = lambda data: (listener(data), write(data))


def test_a_scan_is_the_rock_over_the_reference(clock):
    instrument = Bench(clock, 0, seed=1).instrument
    assert (instrument.connected, instrument.simulated) == (False, True)
    reference = instrument.take_reference()
    clock.advance(12.25)
    scan = instrument.take_scan("A-17")
    assert_is_rock(scan, "A-17")
    assert (scan.format, scan.instrument, instrument.name) == ("serial", IDENTITY, IDENTITY)
    assert (len(scan.target), scan.detector_starts) == (1024, (0, 512, 768))
    assert scan.reference is reference
    assert scan.taken_at - reference.taken_at == timedelta(seconds=12.25)
    assert scan.reference_age_s == instrument.reference_age_s == 12.25
    assert (scan.simulated, scan.saturated, instrument.connected) == (True, False, True)


def test_without_a_reference_nothing_is_scanned():
    bench, sent = Bench(), []
    spy_on_requests(bench, sent.append)
    with pytest.raises(ReferenceNeededError, match="no white reference"):
        bench.instrument.take_scan("A")
    assert (sent, bench.instrument.reference_age_s) == ([], None)


def test_a_reference_serves_at_599_s_and_not_at_601_s(bench, clock):
    clock.advance(599)
    assert bench.instrument.take_scan("A").reference_age_s == 599
    clock.advance(2)
    with pytest.raises(ReferenceNeededError, match="601 s old"):
        bench.instrument.take_scan("A")
    assert bench.instrument.take_scan("A", max_age_s=900).reference_age_s == 601


def test_a_reference_that_expires_during_the_scan_is_refused(bench, clock):
    clock.advance(599)
    spy_on_requests(bench, lambda data: clock.advance(2 if b"TARGET" in data else 0))
    with pytest.raises(ReferenceNeededError):
        bench.instrument.take_scan("A")


@pytest.mark.parametrize(
    ("asleep_s", "uptime_stops", "set_back_s"),
    [(700, False, 0), (700, True, 0), (0, False, 60), (700, False, 700), (700, True, 3600)],
)
def test_sleep_or_a_clock_set_back_needs_a_new_reference(
    bench, clock, asleep_s, uptime_stops, set_back_s
):
    clock.sleep_laptop(asleep_s, uptime_stops=uptime_stops)
    clock.set_back(set_back_s)
    with pytest.raises(ReferenceNeededError):
        bench.instrument.take_scan("A")
    bench.instrument.take_reference()
    assert bench.instrument.take_scan("A").reference_age_s == 0


@pytest.mark.parametrize(
    ("fault", "cause"), [(SceneFault.NO_LIGHT, "no light"), (SceneFault.SATURATION, "saturated")]
)
def test_a_useless_reference_is_refused_and_does_not_leave_the_old_one(bench, fault, cause):
    bench.scene.inject(fault)
    with pytest.raises(InstrumentError, match=cause):
        bench.instrument.take_reference()
    assert bench.instrument.reference_age_s is None


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (LinkFault.CUT, "cut short"),
        (LinkFault.DELAY, "did not answer"),
        (LinkFault.CORRUPT, "checksum"),
        (LinkFault.UNPLUG, "link broke"),
    ],
)
def test_a_link_fault_is_an_error_and_the_next_scan_reconnects(bench, fault, cause):
    bench.emulator.inject(fault)
    with pytest.raises(InstrumentError, match=cause):
        bench.instrument.take_scan("A")
    assert not bench.instrument.connected
    assert_is_rock(bench.instrument.take_scan("B"), "B")
    assert bench.instrument.connected


def test_a_repeated_reply_is_not_taken_for_the_next_rock(bench):
    bench.emulator.inject(LinkFault.REPEAT)
    for sample_id in "AB":
        assert_is_rock(bench.instrument.take_scan(sample_id), sample_id)


@pytest.mark.parametrize("old", [b"o\r\n", b"E: Unknown Command\r\n", b"\xff\0 12.5 13", b"#1 "])
def test_old_bytes_at_the_start_are_passed_over(old):
    bench = Bench(scan_time_s=0, seed=1)
    bench.emulator.queue_old_bytes(old)
    bench.instrument.take_reference()
    assert_is_rock(bench.instrument.take_scan("A"), "A")


@settings(max_examples=20)
@given(st.lists(st.sampled_from([None, *LinkFault]), max_size=5), st.integers(0, 1000))
def test_no_run_of_faults_gives_a_wrong_spectrum(faults, seed):
    bench = referenced_bench(seed=seed)
    for number, fault in enumerate(faults):
        if fault:
            bench.emulator.inject(fault)
        if fault in (None, LinkFault.REPEAT):
            assert_is_rock(bench.instrument.take_scan(str(number)), str(number))
        else:
            with pytest.raises(InstrumentError):
                bench.instrument.take_scan(str(number))
    assert_is_rock(bench.instrument.take_scan("last"), "last")


def test_connect_checks_the_link_and_keeps_the_reference(bench):
    bench.instrument.connect()
    bench.emulator.plugged_in = False
    with pytest.raises(InstrumentError, match="unplugged"):
        bench.instrument.connect()
    assert not bench.instrument.connected
    bench.emulator.plugged_in = True
    bench.instrument.connect()
    assert_is_rock(bench.instrument.take_scan("A"), "A")


def test_a_restart_that_the_link_does_not_show_still_needs_a_new_reference(bench):
    bench.emulator.restart()
    with pytest.raises(ReferenceNeededError, match="restarted"):
        bench.instrument.take_scan("A")
    bench.instrument.take_reference()
    assert_is_rock(bench.instrument.take_scan("A"), "A")


def test_a_sample_id_never_reaches_the_wire(bench):
    sent, sample_id = [], "pit {sequence}\rO 8\r\u94dc\ud800"
    spy_on_requests(bench, sent.append)
    assert_is_rock(bench.instrument.take_scan(sample_id), sample_id)
    assert b"".join(sent).count(b"\r") == 2
    assert b"pit" not in b"".join(sent)


def test_the_emulator_is_simulated_under_a_profile_that_says_otherwise(bench):
    profile = replace(load_profile("emulator"), simulated=False)
    instrument = SerialInstrument("COM9", lambda: EmulatorPort(bench.emulator), profile)
    assert not instrument.simulated
    instrument.take_reference()
    assert instrument.simulated
    assert instrument.take_scan("A").simulated


def test_without_a_profile_there_is_no_instrument():
    with pytest.raises(InstrumentError, match="ORELIGHT_SERIAL_PROFILE"):
        open_serial("loop://", None)


def test_a_port_that_cannot_be_opened_is_named(tmp_path):
    (tmp_path / "plain-file").touch()
    for url in (str(tmp_path / "missing"), str(tmp_path / "plain-file"), "nonsense://"):
        instrument = open_serial(url, "emulator")
        with pytest.raises(InstrumentError, match="can't be opened") as raised:
            instrument.connect()
        assert url in str(raised.value)


def test_a_port_that_only_echoes_is_no_instrument():
    with pytest.raises(InstrumentError, match="garbled or unexpected"):
        SerialInstrument(
            "loop://",
            lambda: open_port("loop://", PortSettings()),
            replace(load_profile("emulator"), request_end="\r\n"),
        ).connect()
