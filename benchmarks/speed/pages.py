"""Every page, and the data that its script fetches, in one large campaign."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import httpx
import psycopg

from benchmarks.speed import deposit
from benchmarks.speed.timing import Timing, median_s, print_table
from tests.app.service import environment, server_process

SAMPLES, TARGET_MS = 100_000, 200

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
    """The server may use every core, as it does on a laptop."""
    env = environment(folder / "data", database_url)
    _on_postgres(database_url, "ALTER SYSTEM SET autovacuum = off", "SELECT pg_reload_conf()")
    deposit.load(env, SAMPLES)
    with server_process(env, folder / "log") as api:
        columns = {"Straight after loading": dict(timings(api))}
        if database_url:
            _on_postgres(database_url, "VACUUM ANALYZE")
            columns["After a vacuum"] = dict(timings(api))
        long_work = dict(_long_work(api))
    _on_postgres(database_url, "ALTER SYSTEM RESET autovacuum", "SELECT pg_reload_conf()")
    print_table(f"At {SAMPLES:,} samples", columns)
    for title, own in columns.items():
        slow = sum(1000 * seconds > TARGET_MS for seconds in own.values())
        print(f"{title}, {slow} of {len(own)} take over {TARGET_MS} ms.\n")
    print_table("All of those samples", {"Median of three": long_work})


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


def _long_work(api: httpx.Client) -> Iterator[Timing]:
    name = deposit.CAMPAIGN
    model = _get(api, f"/api/v1/campaigns/{name}").json()["copper_model"]
    for doing, address in {
        "Export as XLSX": f"/api/v1/export?campaign={name}&format=xlsx",
        "Compare a model": f"/api/v1/admin/campaigns/{name}/comparison?model={model}",
    }.items():
        yield doing, median_s(partial(_get, api, address), 3)


def _get(api: httpx.Client, address: str) -> httpx.Response:
    return api.get(address).raise_for_status()


def _on_postgres(url: str | None, *statements: str) -> None:
    if url:
        with psycopg.connect(url, autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)
