"""One campaign, from its register to its export, by the real command and server."""

import re
import ssl
from pathlib import Path

import httpx
import numpy as np

from tests.app.api.user import assay_sheet, listed, r2, rows_of
from tests.app.cli.shell import refusal, run
from tests.app.promises.stock import ok
from tests.app.service import (
    client,
    environment,
    follow,
    problem,
    process,
    run_job,
    serving,
    wait_for,
)
from tests.drivers.files import sig_bytes

PIT = ("--campaign", "Peña norte")


def test_a_whole_campaign(tmp_path, monkeypatch, ore):
    monkeypatch.chdir(tmp_path)
    env, log = environment(tmp_path / "dätä folder"), tmp_path / "log"
    grid, rows, grades = ore
    truth = {f"P{n:02}": grade for n, grade in enumerate(grades[:50])}
    lines = [f"{name},DH{n // 5},{n % 5 * 2},{n % 5 * 2 + 2}" for n, name in enumerate(truth)]
    Path("register.csv").write_text("\n".join(["sample,hole,from,to", *lines]))
    Path("day [1]").mkdir()
    for n, name in enumerate(truth):
        scan = sig_bytes(lambda nm, n=n: np.interp(nm, grid, rows[n].clip(0, 1)), seed=n)
        Path(f"day [1]/{name}_000.sig").write_bytes(scan)
    assayed = list(truth)[:40]
    Path("lab.csv").write_bytes(assay_sheet(assayed, [truth[name] for name in assayed]))

    key = run(env, "user", "add", "Geóloga", "--role", "admin").strip()
    serve = ("serve", "--port", 0, "--tablet", "--host", "127.0.0.1", "--tablet-port", 0)
    with process(env, log, *serve) as server:

        def printed(pattern):
            assert server.poll() is None, log.read_text("utf-8")
            return re.search(pattern, log.read_text("utf-8"))

        link = wait_for(lambda: printed(r"(https://\S+/signin\S+)\s"))[1]
        assert printed("█{30}"), "the QR code"
        api = client(printed(r"serving on (\S+)")[1], key)
        ok(api.post("/api/v1/admin/campaigns", json={"name": PIT[1], "cutoff_pct": 1}))
        run(env, "samples", "register.csv", *PIT)
        run(env, "import", "day [1]", "--group-by", "name", *PIT)
        run(env, "assays", "lab.csv", *PIT)
        job = run_job(api, "calibrate", campaign=PIT[1])
        assert job["state"] == "done", job
        ok(api.put(f"/api/v1/admin/campaigns/{PIT[1]}/model", json={"model": job["model"]}))
        assert run_job(api, "rescore", campaign=PIT[1])["state"] == "done"

        trust = ssl.create_default_context(cadata=api.get("/orelight.crt").text)
        trust.verify_flags |= ssl.VERIFY_X509_STRICT
        origin = link.partition("/signin")[0]
        with httpx.Client(base_url=origin, verify=trust, trust_env=False, timeout=60) as tablet:
            landing = tablet.get(link, follow_redirects=True)
            assert "Secure" in landing.history[0].headers["set-cookie"]
            tablet.headers["X-CSRF-Token"] = re.search(r'token" content="(\w+)', landing.text)[1]
            problem(tablet.get("/api/v1/admin/users"), 403, "needs_admin")
            ok(tablet.post("/api/v1/instrument/reference"))
            order = {"campaign": "demo", "sample_id": "SIM-1", "repeats": 1}
            url = ok(tablet.post("/api/v1/instrument/measure", json=order))["url"]
            assert follow(tablet, url)["state"] == "done"

        run(env, "backup", "site.backup")

    moved = environment(tmp_path / "other laptop")
    run(moved, "restore", "site.backup")
    run(moved, "export", "--out", "grades.csv", *PIT)
    graded = {row["sample_id"]: row for row in rows_of(Path("grades.csv").read_bytes())}
    assert (set(graded), graded["P07"]["hole"]) == (set(truth), "DH1")
    answered = [name for name in truth if graded[name]["copper_pct"]]
    assert len(answered) >= 45
    assert (
        r2([graded[n]["copper_pct"] for n in answered], np.array([*map(truth.get, answered)])) > 0.7
    )


def test_a_file_dated_year_1_does_not_stop_the_watched_folder(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    with serving(environment(tmp_path / "data", instrument=f"folder:{folder}")) as api:
        wait_for(lambda: ok(api.get("/api/v1/instrument"))["connected"])
        never_set = {"time": "1/2/0001 1:00:00 AM, 1/2/0001 1:01:00 AM"}
        for stored, header in enumerate((never_set, {}), start=1):
            (folder / f"rock{stored}_000.sig").write_bytes(sig_bytes(seed=stored, header=header))
            wait_for(lambda stored=stored: len(listed(api, "default")) == stored)


def test_arguments_arrive_as_typed_and_errors_as_utf_8(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("5µm1.sig").write_bytes(sig_bytes())
    Path("5µm[1].sig").write_text("not a scan")
    said = refusal({"PYTHONIOENCODING": "cp1252"}, "read", "5µm[1].sig", afresh=True)
    assert "5µm[1].sig" in said
