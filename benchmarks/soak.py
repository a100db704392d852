"""Mixed traffic at a bounded rate, with memory read each minute: python -m benchmarks.soak

Memory comes from the server's own metrics, which have it on Linux only.
"""

import argparse
import re
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from tests.app.promises.chores import Clerk
from tests.app.promises.stock import demo_model, ok, scan_upload, sonar, spectrum
from tests.app.service import client, environment, follow, server_process

PAGES = (
    *("/", "/measurements", "/quality", "/register", "/import", "/audit", "/report", "/minerals"),
    *("/holes", "/plan", "/lab-list", "/dispatches", "/rescans", "/sonar", "/admin/models"),
    *("/admin/assays", "/admin/people", "/admin/backups", "/admin/merge", "/admin/campaigns"),
    "/admin/instrument",
)
READS = (
    *("register", "tally", "events", "lab-list", "dispatches", "certificates", "quality"),
    *("holds", "minerals", "holes", "holes/export"),
)


def traffic(model):
    """Each kind of call, with the seconds between two of them."""
    batch = {"spectra": [spectrum(number)["reflectance"] for number in range(64)]}
    rescore = {"campaign": "demo", "model": model}
    clerk = Clerk("soak")

    def scan(api, n):
        ok(api.post("/api/v1/instrument/reference"))
        order = {"campaign": "demo", "sample_id": f"SIM-SCAN-{n}", "repeats": 3}
        # The clerk has loaded a register, and this bag is not in it.
        started = api.post("/api/v1/instrument/measure", json=order | {"confirmed": True})
        assert follow(api, ok(started)["url"])["state"] == "done"
        return started

    def post(api, n):
        return api.post("/api/v1/spectra", json=spectrum(n), headers={"Idempotency-Key": str(n)})

    return [
        (0.1, post),
        (0.2, lambda api, n: api.post("/api/v1/sonar", json=sonar(f"ping-{n}"))),
        (1, lambda api, n: api.post("/api/v1/predict/copper?campaign=demo", json=batch)),
        (1, lambda api, n: api.post("/api/v1/imports", files=scan_upload(f"rock-{n}"))),
        (0.5, lambda api, n: api.get("/api/v1/measurements?campaign=demo")),
        (1, lambda api, n: api.get(f"{PAGES[n % len(PAGES)]}?campaign=demo")),
        (2, lambda api, n: api.get(f"/api/v1/campaigns/demo/{READS[n % len(READS)]}")),
        (5, lambda api, n: api.get("/holes/log?campaign=demo&hole=soak-00001-hole")),
        (0.3, lambda api, n: clerk.write(api)),
        (0.5, lambda api, n: api.post("/api/v1/spectra", content=b"{")),
        (0.5, lambda api, n: api.get(f"/api/v1/measurements/no-{n}")),
        (5, scan),
        (20, lambda api, n: api.get("/api/v1/export?campaign=demo")),
        (30, lambda api, n: api.post("/api/v1/admin/rescore", json=rescore)),
    ]


def repeat(url, pause_s, call, stop):
    statuses = Counter()
    with client(url) as api:
        while not stop.wait(pause_s):
            statuses[call(api, statuses.total()).status_code] += 1
    return statuses


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=int, default=10)
    minutes, stop = parser.parse_args().minutes, threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        server_process(environment(Path(folder, "data")), Path(folder, "log")) as api,
        ThreadPoolExecutor(16) as pool,
    ):
        runs = [pool.submit(repeat, api.base_url, *each, stop) for each in traffic(demo_model(api))]
        try:
            for minute in range(1, minutes + 1):
                if wait(runs, 60, FIRST_EXCEPTION).done:
                    break  # Its error is raised below.
                found = dict(re.findall(r"^process_(\w+) (\S+)", api.get("/metrics").text, re.M))
                resident_mb = float(found["resident_memory_bytes"]) / 2**20
                files = float(found["open_fds"])
                print(f"minute {minute}: {resident_mb:.0f} MB, {files:.0f} open files", flush=True)
        finally:
            stop.set()
            logged = Path(folder, "log").read_text().splitlines()
            sys.stderr.writelines(f"{line}\n" for line in logged if '"error"' in line.lower())
        statuses = sum((run.result() for run in runs), Counter())
    print(f"{statuses.total():,} calls, by status: {dict(sorted(statuses.items()))}")
    sys.exit(max(statuses) >= 500)


if __name__ == "__main__":
    main()
