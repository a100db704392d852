"""Importing `.sig` files that a calibrated model grades, with minerals and drift correction.

The files are mixtures of nine real HR-1024i scans of a beach (NERC Field Spectroscopy Facility),
read from the folder ORELIGHT_REFERENCE_DATA. They keep the real header, channels and white
reference. Their grades are made up. It needs GNU time.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from app.runs import in_runs
from benchmarks.speed.load import SERVER_CORE
from benchmarks.speed.site import orelight_server
from tests.app.service import PROGRAM, environment, run_job

ROUNDS, REPEATS, FILES_PER_REFERENCE, FILES_PER_UPLOAD, ASSAYED = 3, 3, 12, 200, 80
Report = dict[str, Any]


class Campaign:
    """Writes one folder of scans after another, in light that drifts between white references."""

    def __init__(self, folder: Path) -> None:
        real = Path(os.environ["ORELIGHT_REFERENCE_DATA"], "instrument-files", "sig")
        parts = [path.read_text().partition("data=") for path in sorted(real.glob("beach__*"))]
        self._real = np.array([np.loadtxt(body.splitlines()) for _, _, body in parts])
        self._header, self._folder, self._written = parts[0][0], folder, 0
        self._rows = cache(self._rows_of)
        self.grades: dict[str, float] = {}

    def scanned(self, count: int, first_rock: int) -> Path:
        """Rocks that come again have other names and times, so their files are new."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        for number in range(count // REPEATS * REPEATS):
            rock, repeat = divmod(number, REPEATS)
            name = f"R{self._written // REPEATS:06}"
            self.grades[name] = 0.1 + 3 * self._shares(first_rock + rock)[:3].sum()
            reference, place = divmod(number, FILES_PER_REFERENCE)
            began = datetime(2021, 7, 22) + timedelta(seconds=25 * (self._written - place))
            times = (began, began + timedelta(seconds=20 * (place + 1)))
            stamps = ", ".join(f"{each:%m/%d/%Y %I:%M:%S%p}" for each in times)
            header = re.sub(r"(?m)^time=.*", f"time= {stamps}", self._header)
            text = f"{header}data=\n{self._rows(first_rock + rock, repeat, reference)}"
            (self._folder / f"{name}_{repeat:04}.sig").write_text(text, newline="\r\n")
            self._written += 1
        os.sync()
        return self._folder

    def _shares(self, rock: int) -> np.ndarray:
        return np.random.default_rng(rock).dirichlet(np.ones(len(self._real)))

    def _rows_of(self, rock: int, repeat: int, reference: int) -> str:
        grid, white = self._real[0, :, 0], self._real[0, :, 1] * (1 + 0.005 * np.sin(reference))
        noise = np.random.default_rng([rock, repeat]).normal(0, 0.02, len(grid))
        percent = self._shares(rock) @ self._real[:, :, 3] + noise
        cells = np.column_stack([grid, white, white * percent / 100, percent])
        return "%.1f  %.2f  %.2f  %.2f\n" * len(grid) % tuple(cells.ravel().tolist())


def run(folder: Path, database_url: str | None, count: int) -> None:
    env, campaign = environment(folder / "data", database_url), Campaign(folder / "scans")
    with orelight_server(env) as (_, api):
        _calibrate(api, campaign)
    print(f"| Importing {count:,} files, {ROUNDS} times | Files/s | Range | Graded | Peak MB |")
    print("|---|--:|--:|--:|--:|")
    row = partial(_row, campaign, count)
    row("Command with its start, each file a sample", partial(_command, env))
    row(f"Command with its start, {REPEATS} repeats", partial(_command, env, "--group-by", "name"))
    with orelight_server(env) as (server, api):
        name = f"HTTP, {FILES_PER_UPLOAD} files an upload, each file a sample"
        row(name, lambda scans: (_upload(api, scans), server.memory_mb("VmHWM")))


def _row(
    campaign: Campaign, count: int, name: str, load: Callable[[Path], tuple[list[Report], float]]
) -> None:
    rates, peaks, statuses = [], [], Counter[str]()
    for _ in range(ROUNDS):
        scans, began_s = campaign.scanned(count, ASSAYED), time.perf_counter()
        reports, peak_mb = load(scans)
        rates.append(sum(each["imported"] for each in reports) / (time.perf_counter() - began_s))
        peaks.append(peak_mb)
        statuses.update(made["status"] for each in reports for made in each["made"])
    print(
        f"| {name} | {statistics.median(rates):,.0f} | {min(rates):,.0f} to {max(rates):,.0f} "
        f"| {statuses['ok'] / statuses.total():.0%} | {max(peaks):.0f} |",
        flush=True,
    )


def _calibrate(api: httpx.Client, campaign: Campaign) -> None:
    for paths in in_runs(sorted(campaign.scanned(ASSAYED * REPEATS, 0).iterdir()), 40 * REPEATS):
        _post(api, paths, group_by="name")
    sheet = "sample,Cu (%)\n" + "".join(f"{n},{cu:.3f}\n" for n, cu in campaign.grades.items())
    admin = "/api/v1/admin/campaigns/default"
    api.post(f"{admin}/assays", files={"file": ("assays.csv", sheet)}).raise_for_status()
    model = run_job(api, "calibrate", campaign="default")["model"]
    api.put(f"{admin}/model", json={"model": model}).raise_for_status()


def _upload(api: httpx.Client, scans: Path) -> list[Report]:
    """In parts that count as one import, as the page does."""
    first, *rest = in_runs(sorted(scans.iterdir()), FILES_PER_UPLOAD)
    report = _post(api, first)
    return [report, *(_post(api, paths, import_id=report["import_id"]) for paths in rest)]


def _post(api: httpx.Client, paths: Iterable[Path], **options: str) -> Report:
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    return dict(api.post("/api/v1/imports", params=options, files=files).raise_for_status().json())


def _command(env: dict[str, str], *arguments: str | Path) -> tuple[list[Report], float]:
    """On one core. GNU time adds the peak memory, in kB, as the last line of the errors."""
    command = ["time", "-f", "%M", "taskset", "-c", SERVER_CORE, PROGRAM, "import", "--json"]
    done = subprocess.run(
        [*command, *arguments], env=os.environ | env, capture_output=True, check=True
    )
    return [json.loads(done.stdout)], int(done.stderr.split()[-1]) / 1024
