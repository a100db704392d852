"""Every other feature, through each interface, at the usual size and at ten times that."""

import io
import json
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.speed import deposit, pages
from benchmarks.speed.site import GRID, ROWS
from benchmarks.speed.timing import Timing, median_s, print_table
from models import modelfile
from models.desurvey import desurvey
from models.minerals.identify import identify
from models.shipped import shipped
from tests.app.service import environment, orelight, server_process
from tests.drivers.files import NOON, sig_bytes

STORED, ROWS_SENT, FILES, LINES = 10_000, 200, 250, 1000
_DEMO = ("--campaign", deposit.CAMPAIGN)


def run(folder: Path, new_database: Callable[[], str | None]) -> None:
    columns = {}
    for title, scale in (("Usual", 1), ("Ten times", 10)):
        env = environment(folder / title / "data", new_database())
        deposit.load(env, STORED * scale)
        columns[title] = dict(timings(env, folder / title, new_database, scale))
    print(
        f"The usual size is {STORED:,} samples stored, {ROWS_SENT} rows sent, {FILES} files "
        f"and sheets of {LINES:,} lines.\n"
    )
    print_table("Feature", columns)


def timings(
    env: dict[str, str], folder: Path, new_database: Callable[[], str | None], scale: int
) -> Iterator[Timing]:
    folder.mkdir(exist_ok=True)
    stored, lines = STORED * scale, LINES * scale
    with server_process(env, folder / "log") as api:
        api.timeout = httpx.Timeout(600)
        yield from ((f"Page: {name}", seconds) for name, seconds in pages.timings(api))
        yield from _scoring(api, ROWS_SENT * scale)
        yield from _downloads(api)
        yield from _changes(api)
        yield from _sheets(api, range(stored, stored + lines))
        yield from _imports(api, env, folder, FILES * scale)
        for name in ("calibrate", "screen", "rescore", "reprocess", "minerals"):
            yield f"HTTP: {name} job", median_s(partial(_job, api, name, campaign="demo"), 1)
    yield from _commands(env, folder, ROWS_SENT * scale)
    yield from _sheet_commands(env, folder, range(stored + lines, stored + 2 * lines))
    yield from _backups(env, folder, new_database)


def _scoring(api: httpx.Client, count: int) -> Iterator[Timing]:
    model, sonar = (modelfile.load(shipped(name)) for name in ("copper", "sonar"))
    returns = np.resize(sonar.examples, (count, 60))
    grid = np.arange(350.0, 2501)
    foreign = np.array([np.interp(grid, GRID, row) for row in ROWS[:count]]).round(6)
    yield "Python: grade rows", median_s(partial(model.predict, ROWS[:count]))
    yield "Python: grade rows on a 2,151-band grid", median_s(partial(model.predict, foreign, grid))
    yield "Python: label sonar returns", median_s(partial(sonar.predict, returns))
    yield "Python: name minerals", median_s(partial(identify, GRID, ROWS[:count]))
    stations, depths_m = np.arange(30.0), np.linspace(0, 900, count)
    hole = ((0, 0, 500), 30 * stations, 90 + stations, 60 - stations, depths_m)
    yield "Python: place intervals down a hole", median_s(partial(desurvey, *hole))
    for name, path, body in (
        ("label sonar returns", "predict/sonar", {"returns": returns.tolist()}),
        ("store one sonar return", "sonar", {"energies": returns[0].tolist()}),
        (
            "grade rows on a 2,151-band grid",
            "predict/copper?campaign=demo",
            {"wavelengths_nm": grid.tolist(), "spectra": foreign.tolist()},
        ),
    ):
        yield f"HTTP: {name}", median_s(partial(_call, api, "POST", path, content=json.dumps(body)))


def _downloads(api: httpx.Client) -> Iterator[Timing]:
    own, tables = "campaigns/demo", "campaigns/demo/holes/export?table"
    model = _call(api, "GET", own).json()["copper_model"]
    formats = ("csv", "xlsx", "geojson", "spectra", "training")
    for name, path in {
        "lab list": f"{own}/lab-list",
        "compare a model": f"admin/{own}/comparison?model={model}",
        "report as a file": f"{own}/report",
        "draw a log": f"{own}/log.svg?hole=DH-50",
        "draw a plan": f"{own}/plan.svg?floor_m=400",
        **{f"export {each}": f"export?campaign=demo&format={each}" for each in formats},
        **{f"export {each}": f"{tables}={each}" for each in ("collars", "surveys", "intervals")},
        **{f"export {each}": f"{tables}={each}&length_m=10" for each in ("composites", "benches")},
    }.items():
        yield _once(api, name, "GET", path)


def _changes(api: httpx.Client) -> Iterator[Timing]:
    listing = "measurements?campaign=demo&limit=1&purpose"
    rock, check = (
        f"measurements/{_call(api, 'GET', f'{listing}={purpose}').json()['items'][0]['id']}"
        for purpose in ("sample", "standard")
    )
    why, spectrum = {"reason": "To time it"}, _call(api, "GET", check).json()["spectrum"]["values"]
    standard = {"campaign": "demo", "sample_id": "SIM-S", "purpose": "standard", "qc_of": "STD"}
    yield _once(
        api, "store a standard", "POST", "spectra", json=standard | {"reflectance": spectrum}
    )
    yield _once(api, "correct a sample", "PATCH", rock, json=why | {"sample_id": "SIM-CORRECTED"})
    yield _once(api, "void a measurement", "POST", f"{rock}/void", json=why)
    yield _once(api, "bring it back", "POST", f"{rock}/unvoid", json=why)
    yield _once(
        api, "change the cut-off", "PATCH", "admin/campaigns/demo", json={"cutoff_pct": 0.9}
    )
    yield _once(api, "add a person", "POST", "admin/users", json={"name": "A", "role": "operator"})


def _sheets(api: httpx.Client, bags: range) -> Iterator[Timing]:
    """For the next bags, which are yet to be scanned."""
    own, admin = "campaigns/demo", "admin/campaigns/demo"
    register = {"file": ("register.csv", deposit.register(bags))}
    holes = {"collars": deposit.collars(bags), "surveys": deposit.surveys(bags)}
    certificate = {"file": ("next.csv", deposit.certificate(bags))}
    packed = [{"sample_id": deposit.name(bag)} for bag in bags[:: deposit.ASSAYED_ONE_IN]]
    withdrawal = {"certificate": "next.csv", "reason": "To time it"}
    yield _once(api, "preview a register", "POST", f"{own}/register?dry_run=true", files=register)
    yield _once(api, "load a register", "POST", f"{own}/register", files=register)
    yield _once(api, "load collars and surveys", "POST", f"{admin}/holes", files=holes)
    yield _once(api, "send a dispatch", "POST", f"{own}/dispatches", json={"samples": packed})
    yield _once(api, "preview assays", "POST", f"{admin}/assays?dry_run=true", files=certificate)
    yield _once(api, "load assays", "POST", f"{admin}/assays", files=certificate)
    yield _once(api, "withdraw them", "POST", f"{admin}/certificates/withdraw", json=withdrawal)


def _imports(api: httpx.Client, env: dict[str, str], folder: Path, count: int) -> Iterator[Timing]:
    """Ten files to a white reference, so that nearly all are corrected for drift too."""
    files = {}
    for number in range(2 * count):
        reference = NOON + timedelta(minutes=5 * (number // 10))
        taken = reference + timedelta(seconds=20 * (number % 10 + 1))
        files[f"rock_{number}.sig"] = sig_bytes(
            taken_at=taken, reference_taken_at=reference, seed=number
        )
    (scans := folder / "scans").mkdir()
    for name in list(files)[count:]:
        (scans / name).write_bytes(files.pop(name))
    uploads = [("files", (name, io.BytesIO(content))) for name, content in files.items()]
    yield _once(api, "import .sig files", "POST", "imports", files=uploads)
    newest = _call(api, "GET", "imports").json()[0]["id"]
    yield _once(api, "undo that import", "POST", f"imports/{newest}/undo")
    yield _command_once(env, "import .sig files", "import", scans)


def _commands(env: dict[str, str], folder: Path, count: int) -> Iterator[Timing]:
    table, model = folder / "ore.csv", folder / "ore.orelight"
    for name, arguments in {
        "key": ["key"],
        "--help": ["--help"],
        "read": ["read", next((folder / "scans").iterdir())],
        "measurements": ["measurements", "--campaign", "demo"],
    }.items():
        yield f"CLI: {name}", median_s(partial(_command, env, *arguments))
    for name, arguments in {
        "simulate": ["--count", count, "--out", table],
        "train": [table, "--target", "cu_pct", "--out", model],
        "predict": [table, "--model", model],
        "minerals": [table],
        "export": [*_DEMO, "--out", folder / "out.csv"],
        "log": ["DH-50", *_DEMO, "--out", folder / "log.svg"],
        "plan": [*_DEMO, "--out", folder / "plan.svg"],
        "report": [*_DEMO, "--out", folder / "report.html"],
        "quality": [*_DEMO],
        "dispatch": [*_DEMO],
        "rescore": [*_DEMO],
        "doctor": [],
    }.items():
        yield _command_once(env, name, name, *arguments)
    composites = ("--composite", 10, "--out", folder / "composites.csv")
    yield _command_once(env, "export composites", "export", *_DEMO, *composites)
    yield _command_once(env, "import a table", "import", table, *_DEMO)


def _sheet_commands(env: dict[str, str], folder: Path, bags: range) -> Iterator[Timing]:
    for sheet in (deposit.register, deposit.collars, deposit.surveys, deposit.certificate):
        (folder / f"{sheet.__name__}.csv").write_bytes(sheet(bags))
    for name, arguments in {
        "samples": [folder / "register.csv"],
        "holes": [folder / "collars.csv", "--surveys", folder / "surveys.csv"],
        "assays": [folder / "certificate.csv"],
    }.items():
        yield _command_once(env, name, name, *arguments, *_DEMO)


def _backups(
    env: dict[str, str], folder: Path, new_database: Callable[[], str | None]
) -> Iterator[Timing]:
    backup = folder / "backup"
    restored, merged = (environment(folder / n, new_database()) for n in ("restored", "merged"))
    yield _command_once(env, "backup", "backup", backup)
    yield _command_once(restored, "restore", "restore", backup)
    yield _command_once(merged, "merge into a new site", "merge", backup)
    with server_process(merged, folder / "log") as api:
        yield (
            "HTTP: merge the same again",
            median_s(partial(_job, api, "merges", path=str(backup)), 1),
        )


def _job(api: httpx.Client, path: str, /, **body: object) -> None:
    """Starts it, and waits for its end."""
    id_ = _call(api, "POST", f"admin/{path}", json=body).json()["id"]
    address = f"admin/{'merges' if path == 'merges' else 'jobs'}/{id_}"
    while (job := _call(api, "GET", address).json())["state"] in ("queued", "running"):
        time.sleep(0.1)
    assert job["state"] == "done", job


def _once(api: httpx.Client, name: str, method: str, path: str, **options: Any) -> Timing:
    return f"HTTP: {name}", median_s(partial(_call, api, method, path, **options), 1)


def _command_once(env: dict[str, str], name: str, *arguments: object) -> Timing:
    return f"CLI: {name}", median_s(partial(_command, env, *arguments), 1)


def _call(api: httpx.Client, method: str, path: str, **options: Any) -> httpx.Response:
    reply = api.request(method, f"/api/v1/{path}", **options)
    assert reply.is_success, reply.text
    return reply


def _command(env: dict[str, str], *arguments: object) -> None:
    done = orelight(env, *arguments, afresh=True)
    assert done.returncode == 0, done.stdout + done.stderr
