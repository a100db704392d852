"""What a user does over HTTP, in a word each."""

import csv
import io
from datetime import timedelta
from functools import cache

import numpy as np

from drivers.simulator.ore import simulate
from drivers.simulator.scene import reflectance_of
from models import modelfile
from models.training import train
from tests.drivers.files import NOON, WAVELENGTHS_NM, sig_bytes


def ok(reply, status=200):
    assert reply.status_code == status, reply.text
    return reply.json()


def get(api, path, **query):
    return ok(api.get(f"/api/v1/{path}", params=query))


def listed(api, campaign="default", **filters):
    """Oldest first."""
    return get(api, "measurements", campaign=campaign, limit=1000, **filters)["items"][::-1]


def detail(api, measurement):
    return get(api, f"measurements/{measurement['id']}")


def file_names(api, campaign="default"):
    """Each measurement's sample id, with the names of its files."""
    return [
        (each["sample_id"], [scan["name"] for scan in detail(api, each)["scans"]])
        for each in listed(api, campaign)
    ]


def create(api, name, **settings):
    return ok(api.post("/api/v1/admin/campaigns", json={"name": name, **settings}), 201)


def configure(api, name, **settings):
    return ok(api.patch(f"/api/v1/admin/campaigns/{name}", json=settings))


def upload(api, content):
    return ok(api.post("/api/v1/admin/models", content=content), 201)["id"]


def activate(api, campaign, model):
    return api.put(f"/api/v1/admin/campaigns/{campaign}/model", json={"model": model})


def post(api, campaign, sample_id, reflectance, wavelengths_nm=None, **details):
    body = {"campaign": campaign, "sample_id": sample_id, "reflectance": as_json(reflectance)}
    if wavelengths_nm is not None:
        body["wavelengths_nm"] = as_json(wavelengths_nm)
    return api.post("/api/v1/spectra", json=body | details)


def as_json(values):
    return np.where(np.isnan(values), None, values).tolist()


def send_files(api, files, campaign="default", **options):
    """`files` maps names to bytes."""
    parts = [("files", pair) for pair in files.items()]
    return ok(api.post("/api/v1/imports", params={"campaign": campaign, **options}, files=parts))


def send_assays(api, campaign, sheet, **options):
    url = f"/api/v1/admin/campaigns/{campaign}/assays"
    return api.post(url, params=options, files={"file": ("lab.csv", sheet)})


def export(api, campaign, form="csv", **filters):
    reply = api.get("/api/v1/export", params={"campaign": campaign, "format": form, **filters})
    assert reply.status_code == 200, reply.text
    return reply.content


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.decode() if isinstance(text, bytes) else text)))


def table_bytes(fields, bands, rows):
    """`fields` maps headings to columns."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow([*fields, *np.asarray(bands).tolist()])
    for *cells, values in zip(*fields.values(), np.round(rows, 6).tolist(), strict=True):
        writer.writerow([*cells, *values])
    return out.getvalue().encode()


def assay_sheet(ids, grades):
    return table_bytes({"Sample": ids}, ["Cu (%)"], np.asarray(grades)[:, None])


def rock_file(rock="rock", at_s=30, reference_at_s=0, **more):
    """A `.sig` file of a simulated rock. Times count from noon, and each gives other noise."""
    return sig_bytes(
        reflectance_of(rock, WAVELENGTHS_NM),
        taken_at=NOON + timedelta(seconds=at_s),
        reference_taken_at=NOON + timedelta(seconds=reference_at_s),
        **{"seed": abs(at_s)} | more,
    )


@cache
def model_file(unit="pct", prefix="R-", seed=1, shuffled=False, analyte="Cu"):
    """A quick model of simulated ore, which passes for real unless its ids start with SIM-."""
    grid, rows, grades = simulate(60, seed)
    target = grades * (10_000 if unit == "ppm" else 1)
    model = train(
        rows,
        np.random.default_rng(0).permutation(target) if shuffled else target,
        wavelengths_nm=grid,
        ids=[f"{prefix}{seed}-{n}" for n in range(60)],
        target_name="copper" if unit else "moisture",
        method="pls",
        analyte=unit and analyte,
        unit=unit,
    )
    return modelfile.dump(model)


def r2(predicted, actual):
    """Of the rows that were graded, which must be nearly all."""
    predicted, actual = np.array(predicted, float), np.array(actual, float)
    graded = ~np.isnan(predicted)
    assert graded.mean() >= 0.9
    return 1 - np.mean((predicted - actual)[graded] ** 2) / actual[graded].var()
