"""Re-scoring with one and two workers, and answers during jobs: python -m benchmarks.workers"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from app.calibration import rescoring
from app.jobs import following
from app.workspace.opening import open_site
from tests.app.postgres import running_postgres
from tests.app.promises.stock import SAMPLES, demo_model, ok, spectrum, unscored_campaign
from tests.app.service import (
    client,
    environment,
    follow,
    process,
    server_process,
    settings_of,
    wait_for,
)


def rows_per_s(env, log, workers, rows):
    """With no server running, which would be one more worker."""
    with server_process(env, log) as api:
        model = demo_model(api)
        unscored_campaign(api, env, "warm-up", 100)
        unscored_campaign(api, env, "pit", rows // SAMPLES)
    with open_site(settings_of(env)) as site, ExitStack() as running:

        def rescore_s(campaign):
            started_s = time.perf_counter()
            job = rescoring.start(site, rescoring.Rescore(campaign=campaign, model=model), "cli")
            wait_for(lambda: following.get(site, job.id).state == "done", timeout_s=3600)
            return time.perf_counter() - started_s

        for _ in range(workers):
            running.enter_context(process(env, log, "worker"))
        rescore_s("warm-up")
        return rows / rescore_s("pit")


def answers_until(url, ended):
    """Times one POST after another, and beside them one scan of ten repeats after another."""
    body, order = spectrum(), {"campaign": "demo", "sample_id": "SIM-SCAN"}

    def post(api):
        ok(api.post("/api/v1/spectra", json=body))

    def scan(api):
        started = ok(api.post("/api/v1/instrument/measure", json=order))
        assert follow(api, started["url"])["state"] == "done"

    def times_s(call):
        found = []
        with client(url) as api:
            while not (found and ended(api)):
                started_s = time.perf_counter()
                call(api)
                found.append(time.perf_counter() - started_s)
                time.sleep(0.02)
        return found

    with ThreadPoolExecutor() as pool:
        posts_s, scans_s = pool.map(times_s, (post, scan))
    median, p99 = 1000 * np.percentile(posts_s, (50, 99))
    return f"POST median {median:.0f} ms, p99 {p99:.0f} ms; scan median {np.median(scans_s):.1f} s"


def answers_during_jobs(env, log, rows):
    with server_process(env, log) as api:
        unscored_campaign(api, env, "pit", rows // SAMPLES)
        ok(api.post("/api/v1/instrument/reference"))
        until_s = time.monotonic() + 5
        yield "idle", answers_until(api.base_url, lambda _: time.monotonic() > until_s)
        for kind, order in (("rescore", {"model": demo_model(api)}), ("calibrate", {})):
            job = ok(api.post(f"/api/v1/admin/{kind}", json={"campaign": "pit"} | order))

            def ended(api, url=f"/api/v1/admin/jobs/{job['id']}"):
                state = ok(api.get(url))["state"]
                assert state != "failed"
                return state == "done"

            yield kind, answers_until(api.base_url, ended)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder, running_postgres() as postgres:
        log = Path(folder, "log")
        for workers in (1, 2):
            rate = rows_per_s(environment(folder, postgres.new_database()), log, workers, rows)
            print(f"Postgres, workers {workers}: {rate:,.0f} rows/s", flush=True)
        for name, url in (("SQLite", None), ("Postgres", postgres.new_database())):
            for during, found in answers_during_jobs(environment(folder, url), log, rows):
                print(f"{name}, {during}: {found}", flush=True)


if __name__ == "__main__":
    main()
