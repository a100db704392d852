"""An Orelight installation to measure, and simulated ore to fill it with."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import numpy as np

from app.change import changing
from app.domain.events import CLI
from app.domain.measurement import Signal
from app.domain.sample import Purpose, Sample
from app.ingest.recording import NewMeasurement, record
from app.workspace.opening import open_site
from benchmarks.speed.load import Server, started
from drivers.simulator.ore import simulate
from models import modelfile
from models.training import train
from tests.app.ports import free_port
from tests.app.service import PROGRAM, client, settings_of

GRID, ROWS, GRADES = simulate(2000, seed=4242)
ROWS = ROWS.round(6)
_CHECKS: dict[int, Purpose] = {0: "standard", 21: "blank", 42: "duplicate"}
_ROCKS: dict[Purpose, np.ndarray] = {
    "standard": ROWS[GRADES.argsort()[len(GRADES) // 2]].astype(np.float32),
    "blank": simulate(20, seed=4242, richness=0)[1].mean(axis=0).astype(np.float32),
}


@contextmanager
def orelight_server(env: dict[str, str]) -> Iterator[tuple[Server, httpx.Client]]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with (
        started([PROGRAM, "serve", "--port", str(port)], env, f"{url}/healthz") as server,
        client(url) as api,
    ):
        api.timeout = httpx.Timeout(600)
        yield server, api


def upload_model(api: httpx.Client, method: str, seed: int = 0) -> str:
    ids = [f"SIM-{row}" for row in range(241)]
    model = train(
        ROWS[-241:],
        GRADES[-241:],
        wavelengths_nm=GRID,
        ids=ids,
        target_name="copper",
        method=method,
        copper_unit="pct",
        seed=seed,
    )
    return str(api.post("/api/v1/admin/models", content=modelfile.dump(model)).json()["id"])


def fill(env: dict[str, str], campaign_name: str, count: int) -> None:
    """Store `count` spectra, one in 21 of them a quality check."""
    rows = ROWS.astype(np.float32)
    with open_site(settings_of(env)) as site:
        for start in range(0, count, len(rows)):
            samples = [*map(_sample, range(start, min(start + len(rows), count)))]
            new = [
                NewMeasurement(sample, "spectrum", "api", Signal(GRID, _rock(sample, rows, row)))
                for row, sample in enumerate(samples)
            ]
            with changing(site, CLI) as change:
                record(change, change.campaign(campaign_name), new)


def _rock(sample: Sample, rows: np.ndarray, row: int) -> np.ndarray:
    """A check is the same rock each time, or it would fail and hold the scans around it."""
    return _ROCKS.get(sample.purpose, rows[row - (sample.purpose == "duplicate")])


def _sample(number: int) -> Sample:
    purpose = _CHECKS.get(number % 63, "sample")
    qc_of = {"standard": "STD", "duplicate": f"SIM-{number - 1:07}"}.get(purpose)
    return Sample(
        sample_id=f"SIM-{number:07}", hole=f"DH-{number // 100}", purpose=purpose, qc_of=qc_of
    )
