import queue
import socket
import sys
import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest
import serial

from drivers.clock import ManualClock
from drivers.errors import InstrumentError, ReferenceNeededError
from drivers.simulator.emulator import Emulator, LinkFault
from drivers.simulator.scene import Scene, reflectance_of
from drivers.simulator.serving import serve
from drivers.svc.instrument import open_serial

PORTS = [0] if sys.platform == "win32" else [0, None]


@contextmanager
def served(port, seed=1):
    emulator = Emulator(Scene(ManualClock()), 0, seed)
    urls, stop = queue.Queue(), threading.Event()
    thread = threading.Thread(target=serve, args=(port, urls.put, emulator, stop))
    thread.start()
    try:
        yield urls.get(timeout=10), emulator
    finally:
        stop.set()
        thread.join()


def assert_scans(instrument, sample_id):
    scan = instrument.take_scan(sample_id)
    truth = reflectance_of(sample_id, scan.wavelengths_nm)
    assert np.median(scan.reflectance / truth) == pytest.approx(1.01, abs=0.02)
    assert scan.simulated


@pytest.mark.parametrize("port", PORTS)
def test_a_client_scans_after_another_left_mid_request_with_replies_unread(port):
    with served(port) as (url, _):
        with closing(open_serial(url, "emulator")) as first:
            first.connect()
        with serial.serial_for_url(url) as rude:
            rude.write(b"O 2\rO 3\r#12 TARG")
        with closing(open_serial(url, "emulator")) as instrument:
            instrument.take_reference()
            assert_scans(instrument, "A")


def test_the_driver_reconnects_after_the_connection_breaks_mid_scan():
    with served(0) as (url, emulator), closing(open_serial(url, "emulator")) as instrument:
        assert url.startswith("socket://127.0.0.1:")
        instrument.take_reference()
        emulator.inject(LinkFault.UNPLUG)
        with pytest.raises(InstrumentError, match="link broke"):
            instrument.take_scan("A")
        assert_scans(instrument, "B")


def test_an_emulator_started_again_on_the_same_port_needs_a_new_reference():
    with served(0) as (url, _):
        instrument = open_serial(url, "emulator")
        instrument.take_reference()
        instrument.close()
    with served(int(url.rpartition(":")[2]), seed=2), closing(instrument):
        with pytest.raises(ReferenceNeededError):
            instrument.take_scan("A")
        instrument.take_reference()
        assert_scans(instrument, "A")


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InstrumentError, match=f"port {port}"):
            serve(port, print)
