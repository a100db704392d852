"""Makes frozen.tar.xz. It runs only with the code of release 0.1.0: see README.md."""

# Its imports are those of that release, and are sorted for it.
# ruff: noqa: I001

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import xlsxwriter

import app
from app.cases import calibrating, rescoring
from app.store.schema import HEAD
from drivers.simulator.ore import simulate
from drivers.simulator.scene import grade_of
from models import modelfile
from models.shipped import shipped
from models.training import CLASSIFIERS, REGRESSORS, train
from tests.app.api import user
from tests.app.api.test_instrument import Rig, measure, reference
from tests.app.api.user import ok, rock_file
from tests.app.service import OPERATOR_KEY, environment, follow, run_job, serving, wait_for
from tests.drivers.files import asd_bytes, sed_bytes, sig_bytes

FULL_NM, FULL_ROWS, GRADES = simulate(100, seed=21)
NM, ROWS = FULL_NM[::24], FULL_ROWS[:, ::24].round(5)  # Few bands keep the archive small.
TRAINED = 40
IS_METAL = np.arange(100) % 2 == 1
_ECHO = np.exp(-(((np.arange(60) - np.where(IS_METAL, 34, 26)[:, None]) / 14) ** 2))
RETURNS = (0.7 * _ECHO + np.random.default_rng(1).uniform(0, 0.25, _ECHO.shape)).round(4)
OPERATOR = {"Authorization": f"Bearer {OPERATOR_KEY}"}


def model_files():
    """Ids that start with R- let a model of simulated ore stand in for a real one."""

    def fit(method, target, name, rows=ROWS, nm=NM, prefix="R-", **more):
        ids = [f"{prefix}{n}" for n in range(TRAINED)]
        more |= {"target_name": name, "method": method, "provenance": "Simulated data"}
        model = train(rows[:TRAINED], target[:TRAINED], wavelengths_nm=nm, ids=ids, **more)
        return modelfile.dump(model)

    labels = np.where(IS_METAL, "metal", "rock").tolist()
    rich = np.where(np.median(GRADES) < GRADES, "rich", "poor").tolist()
    shuffled = np.random.default_rng(0).permutation(GRADES)
    return {
        **{method: fit(method, GRADES, "cu_pct", copper_unit="pct") for method in REGRESSORS},
        **{method: fit(method, labels, "label", RETURNS, None) for method in CLASSIFIERS},
        "ppm": fit("pls", GRADES * 10_000, "cu_ppm", copper_unit="ppm"),
        "not-copper": fit("pls", GRADES * 3 - 2, "moisture"),
        "other-labels": fit("socpnn", rich, "class"),
        "simulated": fit("pls", GRADES, "cu_pct", prefix="SIM-", copper_unit="pct"),
        "no-wavelengths": fit("pls", GRADES, "cu_pct", nm=None, copper_unit="pct"),
        "absorbance": fit("pls", GRADES, "cu_pct", -np.log10(ROWS.clip(0.01)), copper_unit="pct"),
        "no-better-than-the-mean": fit("pls", shuffled, "cu_pct", copper_unit="pct"),
        "shipped-copper": shipped("copper"),
        "shipped-sonar": shipped("sonar"),
    }


def predictions(name, content):
    """Three rows like the model's own, and one unlike them."""
    model = modelfile.load(content)
    rows = model.examples[:3].round(5)
    if not name.startswith("shipped") and name != "absorbance":
        rows = (RETURNS if model.is_sonar else ROWS)[-3:]
    rows = np.vstack([rows, rows[0][::-1]])
    said = model.predict(rows)
    numbers = {key: user.as_json(getattr(said, key)) for key in ("value", "low", "high")}
    return numbers | {
        "id": modelfile.model_id(content),
        "card": vars(model.card),
        "wavelengths_nm": None if model.wavelengths_nm is None else model.wavelengths_nm.tolist(),
        "rows": rows.tolist(),
        "in_domain": said.in_domain.tolist(),
    }


def post(api, sample_id, row, campaign="pit", **details):
    return ok(user.post(api, campaign, sample_id, ROWS[row], NM, **details), 201)["id"]


def correct(api, id_, **changes):
    body = {"reason": "Misread the bag", **changes}
    ok(api.patch(f"/api/v1/measurements/{id_}", json=body, headers=OPERATOR))


def assays(api, grades, campaign="pit", **options):
    sheet = "Sample,Cu (%)\n" + "".join(f"{id_},{grade}\n" for id_, grade in grades.items())
    report = ok(user.send_assays(api, campaign, sheet.encode(), **options))
    assert len(report["matched"]) == len(grades), report


def workbook(*rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def cli(env, *arguments):
    program = [sys.executable, "-P", "-c", "from app.cli.main import main; main()"]
    subprocess.run([*program, *map(str, arguments)], env=os.environ | env, check=True)


def fill_pit(api, models):
    """A real campaign with every kind of sample, assay and correction."""
    user.create(api, "pit", cutoff_pct=1.0, repeats=3, qc_interval=10)
    user.configure(api, "pit", standards={"STD-A": 1.2, "BLANK": 0.02})
    post(api, "BEFORE-MODEL", 70)
    ok(user.post(api, "pit", "NO-GRID", ROWS[71]), 201)
    ids = [f"P-{n:02}" for n in range(30)]
    fields = {"id": ids, "hole": ["DH-9"] * 30, "logger": ["Peña"] * 30}
    user.send_files(api, {"core.csv": user.table_bytes(fields, NM, ROWS[40:70])}, "pit")
    ok(user.activate(api, "pit", models["pls"]))
    run_job(api, "rescore", campaign="pit")

    place = {"hole": "DH-1", "from_m": 10, "to_m": 12, "latitude": -24.27, "longitude": -69.07}
    post(api, "AGREE", 72, **place, notes="Simulated ore")
    post(api, "AGREE", 72, **place, notes="Simulated ore")
    post(api, "PARTLY", 73, hole="DH-1", from_m=12, to_m=14)
    post(api, "PARTLY", 73, notes="Only the second scan has notes")
    post(api, "DISAGREE", 74, **place | {"from_m": 14, "to_m": 16}, notes="First")
    elsewhere = {"hole": "DH-2", "from_m": 30.5, "to_m": 31, "latitude": -24.3, "longitude": -69.1}
    post(api, "DISAGREE", 74, **elsewhere, notes="Second")
    post(api, "TWO-PURPOSES", 75)
    post(api, "TWO-PURPOSES", 75, purpose="blank")
    for row, sample_id in enumerate(("ab-1", "AB-1", "PEÑA-1", "peña-1", "矿石-7", "=1+1"), 76):
        post(api, sample_id, row, hole="dh-1" if row % 2 else "Ñandú 3", from_m=row, to_m=row + 1)
    post(api, "NO-HOLE", 82, from_m=1, notes="Two lines,\nand a “quote”")
    for _ in range(6):
        post(api, "STD-A", 83, purpose="standard")
    post(api, "QC-17", 83, purpose="standard", qc_of="STD-A")
    post(api, "BLANK", 84, purpose="blank")
    post(api, "ORIGINAL", 85, hole="DH-2", from_m=0, to_m=2)
    post(api, "ORIGINAL", 85, purpose="duplicate")
    post(api, "ORIGINAL", 85, purpose="duplicate", qc_of="ORIGINAL")
    post(api, "ORIGINAL-D", 85, purpose="duplicate", qc_of="ORIGINAL")
    post(api, "ORPHAN-D", 86, purpose="duplicate", qc_of="NEVER-SCANNED")
    post(api, "SIM-IN-REAL", 87)
    ok(user.post(api, "pit", "MODEL-GRID", ROWS[88]), 201)
    ok(user.post(api, "pit", "UNFAMILIAR", ROWS[88][::-1], NM), 201)
    renamed, moved = post(api, "OLD-NAME", 89), post(api, "TYPO", 72)
    post(api, "OLD-NAME-D", 89, purpose="duplicate", qc_of="OLD-NAME")
    correct(api, post(api, "SIM-104", 90), sample_id="SM-104")
    correct(api, post(api, "DEEPER", 91, **place), from_m=20, to_m=22, notes="Depth mended")
    voided = [post(api, "VOIDED", 92, hole="DH-3"), post(api, "AGREE", 93, hole="DH-WRONG")]

    assays(api, dict(zip(ids[:26], GRADES[40:66].round(3), strict=True)))
    assays(api, {"P-26": "<0.01", "P-27": ">5", "OLD-NAME": 0.9, "VOIDED": 1.1, "AB-1": 0.4})
    assays(api, {"ORIGINAL": 2.0, "DISAGREE": 0.2, "PEÑA-1": 1.5, "STD-A": 1.19})
    assays(api, {"ORIGINAL": round(GRADES[85], 3)}, replace=True)
    correct(api, renamed, sample_id="NEW-NAME")
    correct(api, moved, sample_id="AGREE")
    for id_ in voided:
        ok(api.post(f"/api/v1/measurements/{id_}/void", json={"reason": "Wrong bag"}))

    ok(user.activate(api, "pit", models["ppm"]))
    run_job(api, "rescore", campaign="pit", search="P-0")
    ok(api.post("/api/v1/admin/campaigns/pit/rollback"))
    assert run_job(api, "calibrate", campaign="pit", method="pls")["state"] == "done"


def fill_sonar(api, models):
    def ping(sample_id, energies, campaign):
        body = {"sample_id": sample_id, "energies": list(energies), "campaign": campaign}
        ok(api.post("/api/v1/sonar", json=body), 201)

    ping("SIM-PING", modelfile.load(shipped("sonar")).examples[0].tolist(), "demo")
    ping("SILENCE", [0] * 60, "default")
    ok(user.activate(api, "pit", models["socpnn-g"]))
    ping("PING-ROCK", RETURNS[98], "pit")
    ping("P-00", RETURNS[99], "pit")  # The id of a spectrum too.


def fill_files(api, env, work):
    """Instrument files under two recipes, in a campaign whose name is not ASCII."""
    name = "Cañón"
    user.create(api, name, cutoff_pct=0.8)
    ok(user.activate(api, name, user.get(api, "campaigns/pit")["copper_model"]))
    nul = {"comm": "a\0b", "instrument": "HI:\0 7 (HR-1024)", "optic": "LE\0NS, FI\0BRE"}
    files = {
        "nul.sig": rock_file("nul", 3, header=nul),
        "stale.sig": rock_file("stale", 2000),
        "dark.sig": sig_bytes(0.0),
        "other.sed": sed_bytes({"Reflect. %": 30}),
        "other.asd": asd_bytes(),
        "cut-short.sig": rock_file()[:900],
        "nul.xlsx": workbook(["id", "remark", *NM], ["NUL-ROW", "a\0b", *ROWS[94]]),
    }
    assert len(user.send_files(api, files, name)["failed"]) == 1
    user.configure(api, name, cuts_nm=[990, 1900], match_nm=[975, 1005])
    certificate = "nm,reflectance\n" + "".join(f"{nm},0.98\n" for nm in range(250, 2601, 50))
    ok(api.put(f"/api/v1/admin/campaigns/{name}/panel", files={"file": ("p.csv", certificate)}))
    drifting = {f"drift_{s}.sig": rock_file("drift", s, target_light=1.01) for s in (100, 110)}
    user.send_files(api, drifting, name, group_by="name")
    (work / "later.sig").write_bytes(rock_file("later", 230, 200, light=1.02))
    cli(env, "import", work / "later.sig", "--campaign", name)
    assays(api, {"drift": round(grade_of("drift"), 3)}, name)
    assert run_job(api, "calibrate", campaign=name)["state"] == "failed"


def fill_serial(api, rig):
    ok(reference(api))
    rig.clock.advance(100)
    assert measure(api, sample_id="A-17", repeats=2, hole="SIM-1", from_m=0, to_m=2)["measurement"]
    rig.clock.advance(100)
    ok(reference(api))
    assert measure(api, sample_id="A-18", repeats=1)["measurement"]
    ok(user.post(api, "demo", "SIM-POSTED", FULL_ROWS[95].round(4), FULL_NM), 201)


def fill_folder(api, folder):
    (folder / "unasked.sig").write_bytes(rock_file("unasked", 7300, 7200))
    wait_for(lambda: user.get(api, "campaigns/default/events"))
    order = {"sample_id": "WATCHED", "repeats": 1, "hole": "DH-1"}
    url = ok(api.post("/api/v1/instrument/measure", json=order), 202)["url"]
    (folder / "watched.sig").write_bytes(rock_file("watched", 7310, 7200))
    assert follow(api, url)["state"] == "done"


def keyed_writes(api):
    spectrum = {"campaign": "pit", "sample_id": "KEYED", "reflectance": ROWS[96].tolist()}
    calls = {
        "spectra": spectrum | {"wavelengths_nm": NM.tolist()},
        "sonar": {"campaign": "pit", "sample_id": "KEYED-PING", "energies": RETURNS[96].tolist()},
        "admin/campaigns": {"name": "trial", "simulated": True},
        "admin/rescore": {"campaign": "demo"},
    }
    for path, body in calls.items():
        url, content = f"/api/v1/{path}", json.dumps(body)
        headers = {"Idempotency-Key": f"key of {path}", "Content-Type": "application/json"}
        reply = api.post(url, content=content, headers=headers)
        if reply.status_code == 202:
            follow(api, f"/api/v1/admin/jobs/{reply.json()['id']}")
        assert reply.is_success, reply.text
        sent = {"url": url, "content": content, "headers": headers}
        yield {"request": sent, "status": reply.status_code, "answer": reply.json()}


def leave_jobs_unfinished(api, models):
    """Each job takes a step or two and then hangs, as it would stand after a kill."""
    hanging = threading.Semaphore(0)

    def hang(module, steps):
        def run(site, part, stop, real=module.run):
            asked = count()
            real(site, part, SimpleNamespace(is_set=lambda: next(asked) >= steps))
            hanging.release()
            stop.wait()

        module.run = run

    hang(calibrating, 2)
    hang(rescoring, 1)
    rescoring.ROWS_PER_COMMIT = 4
    ok(api.post("/api/v1/admin/calibrate", json={"campaign": "pit", "method": "elm"}), 202)
    hanging.acquire()
    ok(user.activate(api, "pit", models["elm"]))
    ok(api.post("/api/v1/admin/rescore", json={"campaign": "pit"}), 202)
    hanging.acquire()
    rescoring.ROWS_PER_COMMIT = 1000
    job = ok(api.post("/api/v1/admin/rescore", json={"campaign": "demo"}), 202)
    ok(api.post(f"/api/v1/admin/jobs/{job['id']}/cancel"))
    ok(api.post("/api/v1/admin/calibrate", json={"campaign": "pit", "method": "pls"}), 202)


def answers(api):
    """What each GET answered, by its path below /api/v1/. An export is its text."""
    found = {}

    def ask(path):
        reply = api.get(f"/api/v1/{path}")
        assert reply.is_success or path.startswith("export"), reply.text
        if reply.is_success:
            found[path] = reply.text if path.startswith("export") else reply.json()
        return found.get(path)

    for model in ask("admin/models"):
        ask(f"admin/models/{model['id']}")
    for name in (campaign["name"] for campaign in ask("campaigns")):
        for part in ("", "/tally", "/quality", "/events", "/next"):
            ask(f"campaigns/{name}{part}")
        ask(f"admin/jobs?campaign={name}")
        for form in ("csv", "geojson", "training"):
            ask(f"export?campaign={name}&format={form}")
        for voided in ("false", "true"):
            for each in ask(f"measurements?campaign={name}&limit=1000&voided={voided}")["items"]:
                ask(f"measurements/{each['id']}")
    return found


def main(work):
    assert HEAD == "0001", f"{app.__file__} is not release 0.1.0"
    env, files, rig = environment(work / "data"), model_files(), Rig()
    (work / "watched").mkdir()
    with serving(env | {"ORELIGHT_INSTRUMENT": f"folder:{work / 'watched'}"}) as api:
        fill_folder(api, work / "watched")
    with rig.serving(env) as api:
        models = {
            name: ok(api.post(f"/api/v1/admin/models?name={name}", content=content), 201)["id"]
            for name, content in files.items()
        }
        fill_serial(api, rig)
        fill_pit(api, models)
        fill_sonar(api, models)
        fill_files(api, env, work)
        replays = list(keyed_writes(api))
        leave_jobs_unfinished(api, models)
        expected = {
            "answers": answers(api),
            "replays": replays,
            "predictions": {name: predictions(name, content) for name, content in files.items()},
        }
        cli(env, "backup", work / "backup.db")
        shutil.copy(work / "data/orelight.db.jobs", work / "queue")
    assert not (work / "data/orelight.db-wal").exists()
    members = {
        **{f"models/{name}.orelight": content for name, content in files.items()},
        "data/orelight.db": (work / "data/orelight.db").read_bytes(),
        "data/orelight.db.jobs": (work / "queue").read_bytes(),
        "backup.db": (work / "backup.db").read_bytes(),
        **{f"{name}.json": json.dumps(each).encode() for name, each in expected.items()},
    }
    # One archive, so that what the database, the backup and the models share is stored once.
    with tarfile.open(Path(__file__).with_name("frozen.tar.xz"), "w:xz", preset=9) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
