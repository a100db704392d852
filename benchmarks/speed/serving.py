"""Orelight beside MLServer, on the same spectra."""

import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from app.geology.minerals import QUIET_S
from benchmarks.speed import peer
from benchmarks.speed.load import Rate, grpc, wrk
from benchmarks.speed.site import GRADES, GRID, ROWS, orelight_server, upload_model
from tests.app.service import OPERATOR_KEY, environment

BATCH = 256
ROUNDS = 3
Rounds = list[dict[str, Rate]]
_JSON = {"Content-Type": "application/json"}


def run(folder: Path, peer_environment: Path, database_url: str | None, seconds: int) -> None:
    peer.install(peer_environment)
    (folder / "peer").mkdir()
    env = environment(folder / "data", database_url)
    with orelight_server(env) as (first, _):
        pass
    with (
        peer.mlserver(peer_environment, folder / "peer", ROWS, GRADES) as (theirs, http, rpc),
        orelight_server(env) as (ours, api),
    ):
        print(f"MLServer: first answer in {theirs.start_s:.2f} s, idle {theirs.memory_mb():.0f} MB")
        print(
            f"Orelight: first answer in {ours.start_s:.2f} s ({first.start_s:.2f} s on a new "
            f"database), idle {ours.memory_mb():.0f} MB\n"
        )
        api.post("/api/v1/admin/campaigns", json={"name": "paper", "simulated": True})
        model = {"model": upload_model(api, "vtelm-paper")}
        api.put("/api/v1/admin/campaigns/paper/model", json=model).raise_for_status()

        def orelight(path: str, body: object, connections: int = 16) -> Callable[[int], Rate]:
            kind = {"Content-Type": "application/x-npy"} if isinstance(body, bytes) else _JSON
            sent = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers = kind | {"Authorization": f"Bearer {OPERATOR_KEY}"}
            return partial(wrk, f"{api.base_url}/api/v1/{path}", sent, headers, connections)

        np.save(npy := io.BytesIO(), ROWS[:BATCH].astype(np.float32))
        one, batch = {"spectra": ROWS[:1].tolist()}, {"spectra": ROWS[:BATCH].tolist()}
        stored = {"campaign": "demo", "sample_id": "SIM-@ID@", "reflectance": ROWS[0].tolist()}
        demo, paper = "predict/copper?campaign=demo", "predict/copper?campaign=paper"
        message = {count: (folder / f"peer/grpc-{count}").read_bytes() for count in (1, BATCH)}
        singles = {
            "MLServer, JSON": partial(wrk, http, peer.json_body(ROWS[:1]), _JSON, 16),
            "MLServer, gRPC": partial(grpc, rpc, message[1], 16),
            "Orelight, JSON, not stored": orelight(demo, one),
            "Orelight, JSON, stored": orelight("spectra", stored),
            "Orelight, JSON with wavelengths, stored": orelight(
                "spectra", stored | {"wavelengths_nm": GRID.tolist()}
            ),
        }
        alone = {
            "MLServer, JSON": partial(wrk, http, peer.json_body(ROWS[:1]), _JSON, 1),
            "Orelight, JSON, not stored": orelight(demo, one, 1),
            "Orelight, JSON, stored": orelight("spectra", stored, 1),
        }

        def batches(connections: int) -> dict[str, Callable[[int], Rate]]:
            theirs = peer.json_body(ROWS[:BATCH])
            return {
                "MLServer, JSON": partial(wrk, http, theirs, _JSON, connections),
                "MLServer, gRPC": partial(grpc, rpc, message[BATCH], connections),
                "Orelight, .npy": orelight(demo, npy.getvalue(), connections),
                "Orelight, .npy, vtelm-paper": orelight(paper, npy.getvalue(), connections),
                "Orelight, JSON": orelight(demo, batch, connections),
            }

        def measure(loads: dict[str, Callable[[int], Rate]], quiet_s: float) -> Rounds:
            """The servers share a core, so neither is timed while the other is still at work."""
            rounds = []
            for _ in range(ROUNDS):
                ours.wait_until_idle(quiet_s)
                rounds.append({name: load(seconds) for name, load in loads.items()})
            return rounds

        for count in (2, 4):
            _table(f"Batches of {BATCH}, {count} connections", measure(batches(count), 1), BATCH)
        # The minerals of stored spectra are named once the server has been quiet for a while.
        _table("One spectrum, 16 connections", measure(singles, 2.5 * QUIET_S), 1)
        _table("One spectrum, 1 connection", measure(alone, 2.5 * QUIET_S), 1)


def _table(title: str, rounds: Rounds, rows: int) -> None:
    """Medians. Each load is set beside MLServer's JSON of its own round."""
    print(f"| {title} | Spectra/s | × MLServer's JSON (range) | p99, ms |\n|---|--:|--:|--:|")
    for name in rounds[0]:
        rate = sorted((each[name] for each in rounds), key=lambda r: r.per_s)[ROUNDS // 2]
        ratios = sorted(each[name].per_s / each["MLServer, JSON"].per_s for each in rounds)
        ratio = f"{ratios[ROUNDS // 2]:.2f} ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        p99 = f"{rate.p99_ms:.1f}" if rate.p99_ms else ""
        print(f"| {name} | {rate.per_s * rows:,.0f} | {ratio} | {p99} |")
    print(flush=True)
