import platform
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from app.acquisition import choosing, serial
from app.acquisition.folder import identity_of
from app.settings import Settings
from app.workspace import backups
from drivers.clock import ManualClock
from drivers.simulator.bench import Bench
from drivers.simulator.detectors import WAVELENGTHS_NM
from drivers.simulator.emulator import LinkFault
from drivers.simulator.scene import PANEL_REFLECTANCE, SceneFault, grade_of, reflectance_of
from tests.app.api.user import configure, detail, get, listed, ok
from tests.app.service import environment, follow, problem, process, serving, settings_of, wait_for

EMULATE_OPTIONS = [("--port", "0")] + ([] if sys.platform == "win32" else [()])


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr(serial, "RETRY_S", 0.02)
    monkeypatch.setattr(serial, "_LINK_CHECK_S", 0.2)


class Rig:
    """A server on a bench. `hold_before(n)` stops the nth scan from now until `go_on`."""

    def __init__(self, **options):
        self.clock = ManualClock()
        self.bench = Bench(self.clock, scan_time_s=0, seed=1, **{"patience_s": 10} | options)
        self._scans_to_hold, self._held, self._go = None, threading.Event(), threading.Event()
        take_scan = self.bench.instrument.take_scan

        def held_scan(*arguments):
            if self._scans_to_hold is not None:
                self._scans_to_hold -= 1
                if self._scans_to_hold == 0:
                    self._held.set()
                    self._go.wait(30)
            return take_scan(*arguments)

        self.bench.instrument.take_scan = held_scan

    @contextmanager
    def hold_before(self, scan, api, **order):
        """Starts a measurement, and yields its URL while that scan is held back."""
        self._scans_to_hold = scan
        url = ok(start(api, **order), 202)["url"]
        assert self._held.wait(30)
        yield url
        self._go.set()

    def serving(self, env):
        return serving(env, station=lambda site: serial.SerialStation(site, self.bench.instrument))


def reference(api):
    return api.post("/api/v1/instrument/reference")


def start(api, sample_id="A-1", campaign="demo", **more):
    order = {"campaign": campaign, "sample_id": sample_id, **more}
    return api.post("/api/v1/instrument/measure", json=order)


def measure(api, **order):
    return follow(api, ok(start(api, **order), 202)["url"])


def wait_until(api, url, **fields):
    return wait_for(lambda: fields.items() <= (found := ok(api.get(url))).items() and found)


def assert_true_grade(run):
    assert run["state"] == "done", run
    result = run["measurement"]["result"]
    assert result["copper_pct"] == pytest.approx(grade_of(run["sample_id"]), abs=0.2), result


def test_reference_then_ten_scans_give_the_rocks_grade(env):
    with Rig().serving(env) as api:
        problem(start(api), 409, "reference_needed")
        assert get(api, "instrument")["reference_age_s"] is None
        state = ok(reference(api))
        assert (state["connected"], state["simulated"], state["reference_age_s"]) == (True, True, 0)
        problem(start(api, campaign="default"), 409, "simulated_instrument")

        run = measure(api, hole="DH1", from_m=2, to_m=4)
        assert_true_grade(run)
        (stored,) = listed(api, "demo")
        assert stored == run["measurement"] == get(api, "instrument")["acquisition"]["measurement"]
        assert (stored["simulated"], stored["hole"], stored["to_m"]) == (True, "DH1", 4)
        assert len(detail(api, stored)["scans"]) == 10
        assert len(get(api, f"instrument/acquisitions/{run['id']}/repeats", after=7)) == 3
        problem(api.get("/api/v1/instrument/acquisitions/none"), 404, "no_such_measurement")


def test_a_reference_serves_for_ten_minutes_that_can_be_trusted(sqlite_env):
    rig = Rig()
    with rig.serving(sqlite_env) as api:
        ok(reference(api))
        rig.clock.advance(599)
        assert_true_grade(measure(api, repeats=3))
        for spoil in (
            lambda: rig.clock.advance(601),
            lambda: rig.clock.sleep_laptop(601),
            lambda: rig.clock.sleep_laptop(601, uptime_stops=True),
            lambda: rig.clock.set_back(60),
        ):
            ok(reference(api))
            spoil()
            problem(start(api), 409, "reference_needed")
        configure(api, "demo", max_reference_age_s=60)
        ok(reference(api))
        rig.clock.advance(61)
        assert "60 s" in problem(start(api), 409, "reference_needed")["detail"]
        assert len(listed(api, "demo")) == 1


@pytest.mark.parametrize("in_view", [SceneFault.PANEL_LEFT, SceneFault.PROBE_SLIPPED])
def test_a_reference_that_expires_midway_pauses_until_the_sample_is_back(env, in_view):
    rig = Rig()
    with rig.serving(env) as api:
        ok(reference(api))
        with rig.hold_before(4, api) as url:
            rig.clock.advance(601)
        assert "601 s" in wait_until(api, url, state="paused", done=3)["message"]
        problem(start(api, "A-2"), 409, "instrument_busy")
        rig.bench.scene.inject(in_view, scans=8, after=1)
        ok(reference(api))
        run = follow(api, url)
        assert_true_grade(run)
        found = detail(api, run["measurement"])
        assert len({scan["reference"] for scan in found["scans"]}) == 2
        assert len(found["scans"]) == 10
        assert not any("left out" in note for note in found["processing_notes"])


def test_a_measurement_keeps_the_instrument_until_it_is_cancelled(sqlite_env):
    rig = Rig()
    with rig.serving(sqlite_env) as api:
        ok(reference(api))
        with rig.hold_before(3, api) as url:
            assert "A-1" in problem(start(api, "A-2"), 409, "instrument_busy")["detail"]
            assert ok(start(api, "a-1", guided=True), 202)["url"] == url
            problem(reference(api), 409, "instrument_busy")
            assert ok(api.post(f"{url}/cancel"))["state"] == "cancelled"
            following = ok(start(api, "A-2"), 202)["url"]
        assert_true_grade(follow(api, following))
        assert ok(api.post(f"{following}/cancel"))["state"] == "done"
        assert [each["sample_id"] for each in listed(api, "demo")] == ["A-2"]


def test_link_faults_never_give_a_wrong_grade_and_a_pulled_cable_is_shown(sqlite_env):
    rig = Rig(patience_s=0.5)
    with rig.serving(sqlite_env) as api:
        ok(reference(api))
        for fault in LinkFault:
            rig.bench.emulator.inject(fault, after=1)
            assert_true_grade(measure(api, sample_id=fault.name, repeats=3))
        with rig.hold_before(2, api) as url:
            rig.bench.emulator.plugged_in = False
        run = follow(api, url)
        assert run["state"] == "failed" and "cable" in run["message"]
        assert "cable" in wait_for(lambda: get(api, "instrument")["problem"])
        assert "cable" in problem(start(api), 503, "instrument_unavailable")["detail"]
        rig.bench.emulator.plugged_in = True
        wait_for(lambda: not get(api, "instrument")["problem"])
        assert "is back" in ok(api.get(url))["message"]
        assert_true_grade(measure(api, repeats=3))
        assert len(listed(api, "demo")) == len(LinkFault) + 1


def test_a_spoilt_scan_is_stored_ungraded_and_its_id_is_offered_again(sqlite_env):
    rig = Rig()
    with rig.serving(sqlite_env) as api:
        rig.bench.scene.inject(SceneFault.NO_LIGHT)
        assert "no light" in problem(reference(api), 503, "instrument_unavailable")["detail"]
        ok(reference(api))
        for fault, words in {
            SceneFault.PANEL_LEFT: "white panel",
            SceneFault.NO_LIGHT: "signal",
            SceneFault.SATURATION: "saturated",
        }.items():
            rig.bench.scene.inject(fault, scans=3)
            result = measure(api, repeats=3)["measurement"]["result"]
            assert (result["status"], result["copper_pct"]) == ("bad_scan", None)
            assert words in result["message"]
        assert get(api, "campaigns/demo/next")["next_sample_id"] == "A-1"

        rig.bench.scene.inject(SceneFault.PROBE_SLIPPED, after=4)
        run = measure(api)
        assert_true_grade(run)
        assert "Scan 5 was left out" in detail(api, run["measurement"])["processing_notes"][0]
        assert get(api, "campaigns/demo/next")["next_sample_id"] == "A-2"


def test_the_next_reference_at_least_halves_the_error_of_drifting_light(env):
    def error(found):
        grid, values = map(np.array, found["spectrum"].values())
        truth = reflectance_of("A-1", grid) / np.interp(grid, WAVELENGTHS_NM, PANEL_REFLECTANCE)
        return np.median(np.abs(values / truth - 1))

    rig = Rig(drift_per_10_min=0.03)
    with rig.serving(env) as api:
        ok(reference(api))
        rig.clock.advance(450)
        made = measure(api)["measurement"]
        before = detail(api, made)
        rig.clock.advance(150)
        assert ok(reference(api))["reference_drift_pct"] == pytest.approx(3, abs=0.6)
        rig.clock.advance(100)
        ok(reference(api))
        after = detail(api, made)
        assert error(after) < error(before) / 2
        assert [past["revision"] for past in after["results"]] == [1, 2]
        assert [past["result"] for past in after["results"]] == [before["result"], after["result"]]


@pytest.mark.parametrize("options", EMULATE_OPTIONS)
def test_the_emulate_command_serves_the_serial_driver(tmp_path, options):
    log = tmp_path / "emulator.log"
    with process({}, log, "emulate", *options) as emulator:
        wait_for(lambda: log.read_text().endswith("=emulator\n"))
        command, *variables = log.read_text().splitlines()
        announced = dict(line.split("=") for line in variables)
        assert f"--instrument {announced['ORELIGHT_INSTRUMENT']} --serial-profile" in command
        with serving(environment(tmp_path / "data") | announced) as api:
            assert ok(reference(api))["kind"] == "serial"
            problem(start(api, campaign="default"), 409, "simulated_instrument")
            assert_true_grade(measure(api, repeats=3))
            emulator.kill()
            emulator.wait()
            assert "Errno" not in problem(reference(api), 503, "instrument_unavailable")["detail"]
            assert not get(api, "instrument")["connected"]


@pytest.mark.parametrize(
    ("instrument", "profile", "words"),
    [
        ("serial:{}/no-port", "emulator", "no-port"),
        ("serial:{}/no-port", None, "ORELIGHT_SERIAL_PROFILE"),
        ("serial:{}/no-port", "no-profile.toml", "no-profile.toml"),
        ("folder:{}/no-folder", None, "no-folder"),
        ("hr1024", None, "simulator, folder:PATH or serial:URL"),
    ],
)
def test_a_failing_instrument_is_shown_and_never_replaced(tmp_path, instrument, profile, words):
    env = environment(tmp_path, instrument=instrument.format(tmp_path), serial_profile=profile)
    with serving(env) as api:
        assert words in wait_for(lambda: get(api, "instrument")["problem"])
        state = get(api, "instrument")
        assert not state["connected"] and state["kind"] != "simulator"
        assert (
            words
            in problem(start(api, campaign="default"), 503, "instrument_unavailable")["detail"]
        )
        assert reference(api).is_error and start(api).is_error


def test_a_restart_during_a_scan_is_told_and_keeps_the_bag(env):
    rig = Rig()
    with rig.serving(env) as api:
        ok(reference(api))
        with rig.hold_before(2, api, hole="DH1", from_m=50, to_m=51) as url:
            rig.clock.advance(601)
        wait_until(api, url, state="paused")
    with Rig().serving(env) as api:
        last = get(api, "instrument")["acquisition"]
        assert (last["sample_id"], last["state"]) == ("A-1", "failed")
        assert "restarted" in last["message"]
        ok(reference(api))
        assert measure(api, guided=True, offered=True, repeats=1)["measurement"]["from_m"] == 50


def test_a_restore_under_the_server_leaves_it_answering(sqlite_api, sqlite_env, tmp_path):
    backups.back_up(settings_of(sqlite_env), tmp_path / "before.backup")
    ok(reference(sqlite_api))
    measure(sqlite_api, repeats=1)
    backups.restore(settings_of(sqlite_env), tmp_path / "before.backup", replace=True)
    assert get(sqlite_api, "instrument")["acquisition"] is None
    assert [sqlite_api.get(path).status_code for path in ("/", "/metrics")] == [200, 200]


def test_an_instrument_is_claimed_by_what_it_is(tmp_path, monkeypatch):
    def identities():
        ports = ("COM3", "socket://spectrometer:4001", "socket://localhost:4001")
        return [*map(choosing.port_identity, ports), identity_of(tmp_path)]

    assert identity_of(tmp_path / "a" / "..") == identity_of(tmp_path)
    assert choosing.port_identity("com3") == choosing.port_identity(r"\\.\COM3")
    here = identities()
    monkeypatch.setattr(platform, "node", lambda: "another laptop")
    assert [a == b for a, b in zip(here, identities(), strict=True)] == [False, True, False, False]


def test_an_admins_choice_is_used_at_once_and_kept(sqlite_api, tmp_path, monkeypatch):
    def choose(instrument):
        return sqlite_api.put("/api/v1/admin/instrument", json={"instrument": instrument})

    problem(choose(f"folder:{tmp_path}/none"), 422, "no_such_folder")
    problem(choose("serial:COM3"), 422, "unknown_instrument")
    problem(choose("serial:loop://"), 422, "unknown_port")
    (scans := tmp_path / "scans").mkdir()
    for _ in range(2):
        assert ok(choose(f"folder:{scans}"))["at_start"] == "simulator"
    ok(start(sqlite_api, campaign="default"), 202)
    problem(choose("simulator"), 409, "instrument_busy")
    monkeypatch.delenv("ORELIGHT_INSTRUMENT", raising=False)
    kept = choosing.choice_at_start(Settings(data_dir=tmp_path / "data"))
    assert kept.instrument == f"folder:{scans}"


def test_an_instrument_that_was_switched_away_from_is_free(env, tmp_path):
    with serving(env) as first, serving(env) as second:
        ok(reference(first))
        measure(first, repeats=1)
        problem(reference(second), 409, "instrument_busy")
        (scans := tmp_path / "scans").mkdir()
        ok(first.put("/api/v1/admin/instrument", json={"instrument": f"folder:{scans}"}))
        wait_for(lambda: reference(second).status_code == 200)


def test_checks_in_the_register_are_what_it_says(sqlite_env):
    with Rig().serving(sqlite_env) as api:
        configure(api, "demo", repeats=3, standards={"OREAS 502": 1.2})
        sheet = "Sample,Type,Duplicate of\nA1,,\nA2,Duplicate,A1\nA3,,\n"
        ok(api.post("/api/v1/campaigns/demo/register", files={"file": ("tray.csv", sheet)}))
        ok(reference(api))
        measure(api, sample_id="A1", guided=True)
        twin = measure(api, sample_id="A2", purpose="duplicate", guided=True)
        assert twin["sample"]["qc_of"] == twin["measurement"]["qc_of"] == "A1"
        problem(start(api, "A3", purpose="duplicate", guided=True), 409, "check_the_bag")
        standard = measure(api, sample_id="oreas 502", guided=True)["measurement"]
        assert standard["result"]["copper_pct"] == pytest.approx(1.2, abs=0.2)
        assert get(api, "campaigns/demo/next")["warnings"] == []
