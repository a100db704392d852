"""Putting simulated data into an installation, and reading back all that it holds."""

from contextlib import closing, contextmanager
from functools import cache

import httpx
from sqlalchemy import Text, cast, func, insert, literal, select, update

from app.store.database import Database
from app.store.tables import measurements, metadata, results, samples, signals
from drivers.simulator.ore import simulate
from tests.app.service import settings_of
from tests.drivers.files import sig_bytes

SAMPLES = 100


@cache
def _ore():
    return simulate(SAMPLES, seed=11)


def spectrum(number=0, campaign="demo", **fields):
    """A body for POST /api/v1/spectra."""
    wavelengths_nm, rows, _ = _ore()
    return {
        "campaign": campaign,
        "sample_id": f"SIM-{number}",
        "wavelengths_nm": wavelengths_nm.tolist(),
        "reflectance": rows[number % SAMPLES].round(5).tolist(),
    } | fields


def sonar(sample_id="ping"):
    return {"sample_id": sample_id, "energies": [0.3] * 60}


@cache
def _sig():
    return sig_bytes()


def scan_upload(name):
    """The `files` of an import: one instrument file, whose bytes differ with its name."""
    content = _sig().replace(b"\nname=", f"\nname={name}".encode(), 1)
    return [("files", (f"{name}.sig", content))]


def ok(response):
    assert response.is_success, response.text
    return response.json()


def is_up(api):
    try:
        return api.get("/healthz").is_success
    except httpx.TransportError:
        return False


def demo_model(api):
    return ok(api.get("/api/v1/campaigns/demo"))["copper_model"]


@contextmanager
def database(env):
    with closing(Database(settings_of(env).database())) as opened:
        yield opened


def count(env, table, *conditions):
    with database(env) as opened, opened.read() as connection:
        return connection.scalar(select(func.count()).select_from(table).where(*conditions))


def change(env, table, *conditions, **values):
    with database(env) as opened, opened.write() as connection:
        connection.execute(update(table).where(*conditions).values(**values))


def everything(env):
    """Every row of every table but `minerals`, which a server fills in when it is idle."""
    with database(env) as opened, opened.snapshot() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
            if table.name != "minerals"
        }


def unscored_campaign(api, env, name, copies):
    """A new campaign of SAMPLES assayed spectra with no grade, and `copies` - 1 copies of each."""
    campaign = ok(api.post("/api/v1/admin/campaigns", json={"name": name, "simulated": True}))
    wavelengths_nm, rows, grades = _ore()
    table = [["id", *wavelengths_nm], *([f"SIM-{n}", *row.round(5)] for n, row in enumerate(rows))]
    sheet = [["sample", "Cu (%)"], *([f"SIM-{n}", round(g, 3)] for n, g in enumerate(grades))]
    report = ok(api.post(f"/api/v1/imports?campaign={name}", files={"files": _csv(table)}))
    assert report["imported"] == SAMPLES, report
    ok(api.post(f"/api/v1/admin/campaigns/{name}/assays", files={"file": _csv(sheet)}))
    with database(env) as opened, opened.write() as connection:
        ids = connection.scalars(
            select(measurements.c.id).where(measurements.c.campaign_id == campaign["id"])
        ).all()
        keys = connection.scalars(
            select(samples.c.id).where(samples.c.campaign_id == campaign["id"])
        ).all()
        for table, own in ((samples, keys), (measurements, ids), (signals, ids), (results, ids)):
            _copy_rows(connection, table, own, copies - 1)
            if not opened.file:  # As autovacuum would have, had the rows come one by one.
                connection.exec_driver_sql(f"ANALYZE {table.name}")


def _copy_rows(connection, table, ids, times):
    """Each copy's ids sort after the last one's, as those of later scans would."""
    first = 100_000
    copies = select(literal(first).label("n")).cte(recursive=True, nesting=True)
    copies = copies.union_all(select(copies.c.n + 1).where(copies.c.n + 1 < first + times))
    key, prefix = (
        table.c.get("measurement_id", table.c.get("id")),
        "f" + cast(copies.c.n, Text) + "-",
    )
    columns = [
        prefix + c if c.name in (key.name, "sample_key", "name", "folded") else c for c in table.c
    ]
    rows = select(*columns).join_from(copies, table, key.in_(ids)).order_by(copies.c.n, key)
    connection.execute(insert(table).from_select(table.c, rows))


def _csv(rows):
    return "table.csv", "\n".join(",".join(map(str, row)) for row in rows).encode()
