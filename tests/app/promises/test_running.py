"""It can be run: logs, metrics, a clean stop, and the doctor."""

import json
import os
import shutil
import signal
import socket
from contextlib import suppress
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.store import tables
from app.workspace.doctor import examine
from tests.app.promises.stock import change, count, ok, scan_upload, sonar
from tests.app.service import (
    ADMIN_KEY,
    OPERATOR_KEY,
    client,
    environment,
    orelight,
    problem,
    server_process,
    settings_of,
    wait_for,
)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_during_a_scan_is_clean_and_the_log_is_json_without_keys(stop, tmp_path):
    env, log = environment(tmp_path / "data"), tmp_path / "log"
    with server_process(env, log) as api, client(api.base_url, None) as browser:
        ok(api.post("/api/v1/imports", files=scan_upload("rock")))
        assert browser.post("/signin", data={"key": OPERATOR_KEY}).status_code == 303
        browser.get(f"/nowhere?key={ADMIN_KEY}", headers={"Authorization": f"Bearer {ADMIN_KEY}x"})
        ok(api.post("/api/v1/instrument/reference"))
        order = {"campaign": "demo", "sample_id": "SIM-1", "repeats": 100}
        url = ok(api.post("/api/v1/instrument/measure", json=order))["url"]
        wait_for(lambda: ok(api.get(url))["done"])
        api.process.send_signal(stop)
        assert api.process.wait(60) == 0
    assert not (tmp_path / "data" / "orelight.db-wal").exists(), "the database was closed"
    assert count(env, tables.measurements) == count(env, tables.scans) == 1
    text = log.read_text()
    assert ADMIN_KEY not in text
    assert OPERATOR_KEY not in text
    entries = [
        json.loads(line) for line in text.rpartition("/api/v1/spectra\n")[2].splitlines() if line
    ]
    assert [(entry["level"], entry["message"]) for entry in entries] == [
        ("info", "files_imported"),
        ("warning", "A wrong key was offered"),
        ("info", "Stopped"),
    ]


def test_a_log_that_nobody_reads_stops_neither_serving_nor_stopping(sqlite_env, tmp_path):
    os.mkfifo(log := tmp_path / "log")
    unread = os.open(log, os.O_RDWR | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        while True:
            os.write(unread, bytes(4096))
    with server_process(sqlite_env, log) as api:
        ok(api.post("/api/v1/imports", files=scan_upload("rock")))
        problem(api.get("/readyz", headers={"Authorization": "Bearer x"}), 401, "wrong_key")
        api.process.terminate()
        assert api.process.wait(60) == 0
    os.close(unread)


def samples(api):
    return {
        (sample.labels["route"], sample.labels["status"]): sample.value
        for family in text_string_to_metric_families(api.get("/metrics").text)
        for sample in family.samples
        if sample.name == "orelight_request_seconds_count"
    }


def test_metrics_count_by_route_and_status_and_our_own_faults_too(sqlite_api, monkeypatch):
    before = samples(sqlite_api)
    ok(sqlite_api.get("/readyz"))
    ok(sqlite_api.post("/api/v1/sonar", json=sonar()))
    for number in range(3):
        sqlite_api.get(f"/api/v1/measurements/no-{number}")
    monkeypatch.setattr("app.workspace.campaigns.every", lambda _: 1 / 0)
    closing = {"Connection": "close"}
    problem(sqlite_api.get("/api/v1/campaigns", headers=closing), 500, "internal")
    added = {key: n - before.get(key, 0) for key, n in samples(sqlite_api).items()}
    assert {key: n for key, n in added.items() if n} == {
        ("/metrics", "200"): 1,
        ("/readyz", "200"): 1,
        ("/api/v1/sonar", "201"): 1,
        ("/api/v1/measurements/{id}", "404"): 3,
        ("/api/v1/campaigns", "500"): 1,
    }


def findings(env, port=0):
    return {each.subject: each for each in examine(settings_of(env), "127.0.0.1", port)}


def failures(env):
    return {subject: each.text for subject, each in findings(env).items() if not each.ok}


def test_the_doctor_passes_a_sound_installation_and_names_a_damaged_model(env):
    settings_of(env).folder()
    assert failures(env) == {}
    change(env, tables.models, tables.models.c.target == "sonar", content=b"PK rot")
    run = orelight(env, "doctor", "--port", 0)
    assert run.returncode == 1
    [line] = [line for line in run.stdout.splitlines() if line.startswith("FAIL")]
    assert all(word in line for word in ("models", "Sonar", "damaged"))


def test_the_doctor_names_the_serial_port_the_folder_and_the_disk(tmp_path, monkeypatch):
    for kind in ("serial", "folder"):
        instrument = f"{kind}:{tmp_path / 'absent'}"
        env = environment(tmp_path, instrument=instrument, serial_profile="emulator")
        assert "absent" in failures(env)["instrument"]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    assert "Only 1 MB" in failures(environment(tmp_path))["disk"]


def test_the_doctor_names_a_damaged_database(tmp_path):
    assert failures(env := environment(tmp_path)) == {}
    with (tmp_path / "orelight.db").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
    assert "estore a backup" in failures(env)["database"]


def test_the_doctor_shows_no_database_password(postgres, tmp_path):
    url = postgres.new_database().replace("orelight@", "orelight:secret@") + "?password=secret"
    found = findings(environment(tmp_path, url))
    assert found["database"].ok
    assert "secret" not in str(found)


def test_a_web_port_that_is_taken_is_named(sqlite_env):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is taken" in findings(sqlite_env, port)["web port"].text
        start = orelight(sqlite_env, "serve", "--port", port)
    assert start.returncode == 1
    assert f"Can't listen on 127.0.0.1:{port}" in start.stderr


def test_the_doctor_makes_no_data_folder(tmp_path):
    found = findings(environment(tmp_path / "mistyped"))
    assert all(each.ok for each in found.values()) and not [*tmp_path.iterdir()]
    assert "none yet" in found["database"].text and "mistyped" in found["database"].text
