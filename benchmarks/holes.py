"""Loading the Babbitt deposit, and the pages of a campaign of 100,000 blast holes.

    ORELIGHT_REFERENCE_DATA=FOLDER python -m benchmarks.holes [babbitt] [blasted]

Timings are CPU time. A page's is the median of five, for the server and its client together.
Set ORELIGHT_DATABASE_URL to an empty Postgres database to run one part there; wall time is then
the figure to read.
"""

import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from app.change import changing
from app.domain.events import CLI
from app.domain.measurement import Signal
from app.domain.sample import Sample
from app.ingest.recording import NewMeasurement, record
from drivers.simulator.ore import simulate
from tests.app.service import environment, orelight, serving

SAMPLES = 100_000
_API = "/api/v1/campaigns/demo"


def babbitt(env: dict[str, str], folder: Path) -> None:
    data = Path(os.environ["ORELIGHT_REFERENCE_DATA"]) / "data" / "babbitt"
    for command in (
        ("holes", data / "collar.csv", "--surveys", data / "survey.csv", "--feet"),
        ("samples", data / "assay.csv", "--feet"),
        ("assays", data / "assay.csv", "--feet", "--unit", "pct"),
        ("export", "--intervals", "--out", folder / "intervals.csv"),
        ("export", "--composite", 10, "--out", folder / "composites.csv"),
        ("export", "--bench", 15, "--out", folder / "benches.csv"),
    ):
        before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = orelight(env, *command, afresh=True)
        assert done.returncode == 0, done.stderr
        spent_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s
        print(f"Babbitt, {command[0]} {Path(command[1]).name}: {spent_s:.1f} s")


def blasted(env: dict[str, str], _: Path) -> None:
    """20 benches of 5,000 vertical holes, with one sample each."""
    collars = (
        f"H{n},{6 * (n % 100)},{6 * (n // 100 % 50)},{500 - 10 * (n // 5000)}"
        for n in range(SAMPLES)
    )
    grid, rows, _grades = simulate(2000, seed=1)
    with serving(env) as api:
        api.timeout = httpx.Timeout(600)
        files = {"collars": "\n".join(["hole,x,y,z", *collars]).encode()}
        api.post("/api/v1/admin/campaigns/demo/holes", files=files).raise_for_status()
        for start in range(0, SAMPLES, len(rows)):
            new = []
            for number, values in enumerate(rows.astype(np.float32), start):
                sample = Sample(sample_id=f"SIM-{number}", hole=f"H{number}", from_m=0, to_m=10)
                new.append(NewMeasurement(sample, "spectrum", "table", Signal(grid, values)))
            with changing(api.app.state.site, CLI) as change:
                record(change, change.campaign("demo"), new)
        time.sleep(7)  # The server looks once for minerals that are lacking.
        print(f"{len(api.get(f'{_API}/plan?floor_m=400').json()['samples'])} samples on the bench")
        for address in (
            "/holes/log?campaign=demo&hole=H500",
            "/holes/log?campaign=demo&hole=H500&hole=H501&hole=H502",
            "/plan?campaign=demo&floor_m=400",
            "/plan?campaign=demo&by=grade",
            f"{_API}/plan?floor_m=400",
            "/holes?campaign=demo",
            "/minerals?campaign=demo",
            "/api/v1/measurements?campaign=demo&mineral_group=kaolin",
        ):
            spent = []
            for _ in range(5):
                before = time.process_time(), time.perf_counter()
                api.get(address).raise_for_status()
                spent.append((time.process_time() - before[0], time.perf_counter() - before[1]))
            cpu_ms, wall_ms = (1000 * statistics.median(each) for each in zip(*spent, strict=True))
            print(f"{address}: {cpu_ms:.0f} ms ({wall_ms:.0f} ms wall)", flush=True)


if __name__ == "__main__":
    for part in (babbitt, blasted):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                url = os.environ.get("ORELIGHT_DATABASE_URL")
                part(environment(Path(folder) / "data", url), Path(folder))
