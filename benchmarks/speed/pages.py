"""Every page, and the data that its script fetches, in one large campaign."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import psycopg

from benchmarks.speed import deposit
from benchmarks.speed.site import orelight_server
from tests.app.service import environment

SAMPLES, TARGET_MS = 100_000, 200
Timing = tuple[str, float]

_PAGES = (
    *("/", "/register", "/measurements", "/import", "/audit", "/report", "/quality", "/sonar"),
    *("/lab-list", "/dispatches", "/assays", "/rescans", "/minerals", "/holes", "/admin/holes"),
    *("/admin/assays", "/admin/models", "/admin/settings", "/admin/campaigns", "/admin/backups"),
    *("/admin/merge", "/admin/people", "/admin/instrument", "/admin/tablet"),
    *("/holes/log?hole=DH-50", "/holes/log?hole=DH-50&hole=DH-51&hole=DH-52"),
    *("/plan", "/plan?floor_m=400&by=grade", "/plan?floor_m=400&height_m=30"),
)
_OF_THE_CAMPAIGN = ("next", "register", "tally", "recipes", "events", "certificates")
_FILTERS = (
    *("kind=spectrum", "search=dh-7", "search=nowhere", "hole=DH-50", "sample_id=sim-0000005"),
    *("decision=ore", "decision=send_to_lab", "status=bad_scan", "purpose=standard"),
    *("mineral_group=kaolin", "scanned_since=2026-01-03", "voided=true"),
)


def run(folder: Path, database_url: str | None) -> None:
    env = environment(folder / "data", database_url)
    if database_url:
        _on_postgres(database_url, "ALTER SYSTEM SET autovacuum = off", "SELECT pg_reload_conf()")
    deposit.load(env, SAMPLES)
    with orelight_server(env) as (_, api):
        columns = {"Straight after loading": dict(timings(api))}
        if database_url:
            _on_postgres(database_url, "VACUUM ANALYZE", "ALTER SYSTEM RESET autovacuum")
            _on_postgres(database_url, "SELECT pg_reload_conf()")
            columns["After a vacuum"] = dict(timings(api))
    print_table(f"At {SAMPLES:,} samples", columns)
    for title, own in columns.items():
        slow = [name for name, seconds in own.items() if 1000 * seconds > TARGET_MS]
        print(f"{title}, {len(slow)} of {len(own)} take over {TARGET_MS} ms: {slow}", flush=True)


def timings(api: httpx.Client) -> Iterator[Timing]:
    for name, address in addresses(api).items():
        yield name, median_s(partial(_get, api, address))


def addresses(api: httpx.Client) -> dict[str, str]:
    """Under names that are the same in any database."""
    chosen, own = f"campaign={deposit.CAMPAIGN}", f"/api/v1/campaigns/{deposit.CAMPAIGN}"
    scan = _get(api, f"/api/v1/measurements?{chosen}&sample_id={deposit.name(1)}").json()["items"][
        0
    ]
    keys = {"id": scan["id"], "key": scan["sample_key"], "model": scan["result"]["model"]}
    keys["dispatch"] = _get(api, f"{own}/dispatches").json()[0]["id"]
    named = (
        *_PAGES,
        *(
            "/measurements/{id}",
            "/samples/{key}",
            "/admin/models/{model}",
            "/dispatches/{dispatch}",
        ),
        *(f"/api/v1/measurements?{each}" for each in _FILTERS),
        *("/api/v1/imports?limit=100", "/api/v1/admin/jobs"),
    )
    found = {name: f"{name}{'&' if '?' in name else '?'}{chosen}" for name in named}
    for name in (
        *(f"{own}/{each}" for each in _OF_THE_CAMPAIGN),
        f"{own}/assays?sample_id={deposit.name(1)}",
        *("/api/v1/measurements/{id}", "/api/v1/measurements/{id}/minerals"),
    ):
        found[name] = name
    return {name: address.format(**keys) for name, address in found.items()}


def median_s(work: Callable[[], object], runs: int = 5) -> float:
    def once() -> float:
        began_s = time.perf_counter()
        work()
        return time.perf_counter() - began_s

    return statistics.median(once() for _ in range(runs))


def print_table(corner: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"| {corner} | {' | '.join(f'{title}, ms' for title in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{1000 * own[name]:,.0f}' for own in columns.values())} |")
    print(flush=True)


def _get(api: httpx.Client, address: str) -> httpx.Response:
    return api.get(address).raise_for_status()


def _on_postgres(url: str, *statements: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)
