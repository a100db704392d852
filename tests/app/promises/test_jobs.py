"""Jobs are shared, outlive whoever works on them, and give each measurement one result."""

import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import psycopg
import pytest
from sqlalchemy import select

from app.calibration import rescoring
from app.jobs.kinds import KINDS
from app.store import jobs, tables
from models.shipped import shipped
from tests.app.promises.stock import (
    SAMPLES,
    count,
    database,
    demo_model,
    is_up,
    ok,
    sonar,
    spectrum,
    unscored_campaign,
)
from tests.app.service import (
    environment,
    follow,
    problem,
    process,
    run_job,
    server_process,
    serving,
    wait_for,
)

COPIES = 10  # And as many steps, since a step is made SAMPLES long here.
ROWS = SAMPLES * COPIES


def start(api, path, **body):
    return ok(api.post(f"/api/v1/admin/{path}", json={"campaign": "pit"} | body))["id"]


def ended(api, job):
    return follow(api, f"/api/v1/admin/jobs/{job}")


def has_begun(env, job):
    return count(env, tables.jobs, tables.jobs.c.id == job, tables.jobs.c.done > 0)


WITH_A_BRAKE = f"""
import os
from app.cli.main import main
from app.calibration import rescoring
from app.jobs.queue import Task

def advance(task, *arguments, real=Task.advance, **options):
    before = task.part.remaining
    real(task, *arguments, **options)
    while task.part.remaining < before and os.path.exists("brake") and not task.stop.wait(0.02):
        pass

Task.advance, rescoring.ROWS_PER_STEP = advance, {SAMPLES}
main()
"""


def with_a_brake(folder):
    """A file, and the options of a process whose jobs wait after each step while it is there."""
    return folder / "brake", {"program": (sys.executable, "-c", WITH_A_BRAKE), "cwd": folder}


@contextmanager
def held_midway(api, env, brake, path, **body):
    """On SQLite: starts a job, which waits to store its second step until the block ends."""
    brake.touch()
    job = start(api, path, **body)
    wait_for(lambda: has_begun(env, job))
    with database(env) as opened, opened.write() as connection:
        brake.unlink()
        assert jobs.get(connection, job).state == "running"
        yield job


def assert_scored_as_if_undisturbed(api, env, model):
    """Each copy of a spectrum has one result, on show, and it is the grade of a plain predict."""
    batch = {"spectra": [spectrum(number)["reflectance"] for number in range(SAMPLES)]}
    grades = ok(api.post("/api/v1/predict/copper?campaign=demo", json=batch))["copper_pct"]
    m, r = tables.measurements.c, tables.results.c
    query = select(m.id, tables.samples.c.name, r.shown, r.value).where(r.model_id == model)
    scored = tables.measurements.join(tables.results).join(tables.samples)
    with database(env) as opened, opened.read() as connection:
        rows = connection.execute(query.select_from(scored)).all()
    assert len(rows) == len({row.id for row in rows}) == ROWS
    assert all(row.shown for row in rows)
    assert count(env, tables.results, r.shown, r.model_id != model) == 0
    expected = [grades[int(row.name.rpartition("-")[2])] for row in rows]
    # In float32, the last digits depend on how many rows are scored together.
    assert [row.value for row in rows] == pytest.approx(expected, abs=1e-3)


@pytest.mark.long
def test_on_postgres_a_job_outlives_a_worker_the_server_and_the_database(postgres, tmp_path):
    env, log = environment(tmp_path / "data", url := postgres.new_database()), tmp_path / "log"

    def executors():
        with psycopg.connect(url) as connection:
            query = "SELECT DISTINCT executor_id FROM dbos.workflow_status WHERE status = 'PENDING'"
            return len(connection.execute(query).fetchall())

    brake, braked = with_a_brake(tmp_path)
    brake.touch()
    with (
        process(env, log, "worker", **braked) as doomed,
        process(env, log, "worker", **braked) as survivor,
    ):
        with server_process(env, log, **braked) as api:
            unscored_campaign(api, env, "pit", COPIES)
            job = start(api, "rescore", model=(model := demo_model(api)))
            # Each takes two parts at most, and the job has more than four.
            wait_for(lambda: has_begun(env, job) and executors() == 3)
            doomed.kill()
            api.process.kill()
        with postgres.down():
            brake.unlink()
            wait_for(lambda: "waiting: The database is unavailable" in log.read_text())
        wait_for(lambda: count(env, tables.jobs, tables.jobs.c.state == "done"))
        with postgres.down():
            survivor.terminate()
            assert survivor.wait(60) == 0
    with serving(env) as api:
        assert ended(api, job)["done"] == ROWS
        assert_scored_as_if_undisturbed(api, env, model)
    with psycopg.connect(url) as connection:
        kinds = connection.execute("SELECT DISTINCT serialization FROM dbos.workflow_status")
        assert kinds.fetchall() == [("portable_json",)]


@pytest.mark.long
def test_on_sqlite_jobs_outlive_a_stop_and_a_kill(sqlite_env, tmp_path):
    env, log = sqlite_env, tmp_path / "log"
    brake, braked = with_a_brake(tmp_path)
    with server_process(env, log, **braked) as api:
        unscored_campaign(api, env, "pit", COPIES)
        model = demo_model(api)
        with held_midway(api, env, brake, "rescore", model=model) as rescore:
            api.process.terminate()
            wait_for(lambda: not is_up(api))
        assert api.process.wait(60) == 0
    assert "traceback" not in log.read_text().lower()
    with server_process(env, log, **braked) as api:
        assert ended(api, rescore)["state"] == "done"
        assert_scored_as_if_undisturbed(api, env, model)
        with held_midway(api, env, brake, "calibrate") as calibration:
            api.process.kill()
    with serving(env) as api:
        job = ended(api, calibration)
        assert job["state"] == "done"
        ok(api.put("/api/v1/admin/campaigns/pit/model", json={"model": job["model"]}))
    assert count(env, tables.models) == 3


def test_scans_and_posts_are_answered_during_a_job_and_a_cancelled_job_stops(api, env, monkeypatch):
    go_on, run = threading.Event(), rescoring.run

    def run_all_but_the_first_part_late(task):
        if task.part.after_id:
            go_on.wait(60)
        run(task)

    monkeypatch.setitem(KINDS, "rescore", (rescoring.RescoreJob, run_all_but_the_first_part_late))
    monkeypatch.setattr(rescoring, "ROWS_PER_STEP", SAMPLES)
    unscored_campaign(api, env, "pit", 3)
    ok(api.post("/api/v1/instrument/reference"))
    job = start(api, "rescore", model=(model := demo_model(api)))
    wait_for(lambda: has_begun(env, job))
    order = {"campaign": "demo", "sample_id": "SIM-1", "repeats": 1}
    scan = ok(api.post("/api/v1/instrument/measure", json=order))
    assert follow(api, scan["url"])["state"] == "done"
    ok(api.post("/api/v1/sonar", json=sonar()))
    cancelled = ok(api.post(f"/api/v1/admin/jobs/{job}/cancel"))
    assert cancelled["state"] == "cancelled"
    go_on.set()
    # Jobs run in order, so the rest of the first has had its turn by the end of this one.
    assert run_job(api, "rescore", campaign="demo")["state"] == "done"
    assert ended(api, job) == cancelled
    scored_by_the_job = count(env, tables.results, tables.results.c.model_id == model) - 1
    assert scored_by_the_job == cancelled["done"] < cancelled["total"]


def test_two_servers_agree_on_the_model_and_one_owns_the_instrument(env, tmp_path):
    with server_process(env, tmp_path / "log") as first, serving(env) as second:
        ok(first.post("/api/v1/admin/campaigns", json={"name": "pit", "simulated": True}))
        body = spectrum(campaign="pit")
        batch = {"spectra": [body["reflectance"]]}
        assert ok(second.post("/api/v1/spectra", json=body))["result"]["status"] == "uncalibrated"
        predict = "/api/v1/predict/copper?campaign=pit"
        assert ok(second.post(predict, json=batch))["model"] == [None]
        model = ok(first.post("/api/v1/admin/models", content=shipped("copper")))["id"]
        ok(first.put("/api/v1/admin/campaigns/pit/model", json={"model": model}))
        assert ok(second.post(predict, json=batch))["model"] == [model]
        assert ok(second.post("/api/v1/spectra", json=body))["result"]["model"] == model

        ok(first.post("/api/v1/instrument/reference"))
        problem(second.post("/api/v1/instrument/reference"), 409, "instrument_busy")
        first.process.kill()
        wait_for(lambda: ok(second.get("/api/v1/instrument"))["connected"])
        ok(second.post("/api/v1/instrument/reference"))


WATCHED_RESCORE = """
import json, sys
seen = []
def watch(event, arguments):
    if event.startswith(("socket.bind", "socket.connect", "socket.get", "socket.send", "pickle.")):
        if event != "socket.gethostname":
            seen.append(event)
            raise OSError("not allowed")
sys.addaudithook(watch)
from app.cli.main import cli
cli(["rescore", "--campaign", "demo"], standalone_mode=False)
print(json.dumps(seen))
"""


def test_dbos_opens_no_port_calls_nobody_and_stores_no_pickle(sqlite_env, tmp_path):
    with serving(sqlite_env) as api:
        ok(api.post("/api/v1/spectra", json=spectrum()))
    command = [sys.executable, "-c", WATCHED_RESCORE]
    run = subprocess.run(command, env=sqlite_env, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout.splitlines()[-1]) == []
    assert count(sqlite_env, tables.jobs, tables.jobs.c.state == "done") == 1
    with closing(sqlite3.connect(tmp_path / "data" / "orelight.db.jobs")) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchall() == [("delete",)]
        kinds = connection.execute("SELECT DISTINCT serialization FROM workflow_status")
        assert kinds.fetchall() == [("portable_json",)]
