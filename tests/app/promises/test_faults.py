"""Faults are plain, and they pass."""

import resource
from functools import partial

import psycopg
import pytest

from app.errors import UnavailableError
from app.store import tables
from app.workspace.doctor import examine
from models.shipped import shipped
from tests.app.promises.stock import (
    change,
    count,
    database,
    demo_model,
    ok,
    scan_upload,
    sonar,
    spectrum,
)
from tests.app.service import (
    ADMIN_KEY,
    client,
    environment,
    follow,
    orelight,
    problem,
    run_job,
    server_process,
    serving,
    settings_of,
    wait_for,
)

PASSWORD = "pass-word-8842"


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]


def test_a_full_disk_under_sqlite_is_a_503_until_there_is_room(sqlite_env, tmp_path):
    with server_process(sqlite_env, tmp_path / "log") as api:
        ok(api.post("/api/v1/spectra", json=spectrum()))
        ok(api.post("/api/v1/instrument/reference"))
        order = {"campaign": "demo", "sample_id": "SIM-HELD", "repeats": 15}
        url = ok(api.post("/api/v1/instrument/measure", json=order))["url"]
        # No file may grow past this size, which the write-ahead log has already passed.
        was = resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (16_384, was[1]))
        retry = {"json": spectrum(1), "headers": {"Idempotency-Key": "k"}}
        full = problem(api.post("/api/v1/spectra", **retry), 503, "database_unavailable")
        assert "disk may be full" in full["detail"]
        problem(api.post("/api/v1/imports", files=scan_upload("a")), 503, "database_unavailable")
        spooled = {"files": ("large.csv", bytes(2_000_000))}
        problem(api.post("/api/v1/imports", files=spooled), 503, "disk_failed")
        wait_for(lambda: "disk" in (ok(api.get(url))["message"] or ""))
        ok(api.get("/api/v1/measurements?campaign=demo"))

        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, was)
        ok(api.post("/api/v1/spectra", **retry))
        assert follow(api, url)["state"] == "done"
    assert count(sqlite_env, tables.measurements) == 3


def test_scans_that_the_database_could_not_take_outlive_a_stop(sqlite_env, monkeypatch):
    def refuse(*_):
        raise UnavailableError("The disk is full")

    order = {"campaign": "demo", "sample_id": "SIM-HELD", "repeats": 3}
    with monkeypatch.context() as full, serving(sqlite_env) as api:
        full.setattr("app.acquisition.storing.store", refuse)
        ok(api.post("/api/v1/instrument/reference"))
        url = ok(api.post("/api/v1/instrument/measure", json=order))["url"]
        wait_for(lambda: "disk" in (ok(api.get(url))["message"] or ""))
    with serving(sqlite_env) as api:
        stored = follow(api, url)
    assert (stored["state"], stored["done"]) == ("done", 3)
    assert stored["measurement"]["result"]["status"] == "ok"


def test_on_a_full_disk_it_starts_and_serves_what_it_has(sqlite_env, tmp_path):
    with serving(sqlite_env) as api:
        stored = ok(api.post("/api/v1/spectra", json=spectrum()))
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]

    def fill():  # No file takes a single byte, not even the log.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, most))

    with server_process(sqlite_env, tmp_path / "log", preexec_fn=fill) as api:
        with client(api.base_url, None) as browser:
            browser.post("/signin", data={"key": ADMIN_KEY})
            assert stored["sample_id"] in browser.get(f"/measurements/{stored['id']}").text
        ok(api.get("/readyz"))
        full = problem(api.post("/api/v1/spectra", json=spectrum(1)), 503, "database_unavailable")
        assert "disk may be full" in full["detail"]
        assert orelight(sqlite_env, "backup", tmp_path / "elsewhere.backup").returncode == 0
        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (most, most))
        wait_for(lambda: api.post("/api/v1/spectra", json=spectrum(1)).is_success)
    assert count(sqlite_env, tables.measurements) == 2


def test_jobs_that_cannot_run_fail_with_the_cause_and_the_doctor_names_it(
    env, request, monkeypatch
):
    monkeypatch.setattr("app.jobs.worker.POLL_S", 0.05)
    if url := env.get("ORELIGHT_DATABASE_URL"):
        role, cause = url.rpartition("/")[2], "GRANT CREATE"
        admin = psycopg.connect(url, autocommit=True)
        request.addfinalizer(admin.close)
        admin.execute(f"CREATE ROLE {role} LOGIN; GRANT CREATE ON SCHEMA public TO {role}")
        env["ORELIGHT_DATABASE_URL"] = url.replace("orelight@", f"{role}@")
        mend = partial(admin.execute, f"GRANT CREATE ON DATABASE {role} TO {role}")
    else:
        file, cause = settings_of(env).folder() / "orelight.db.jobs", "orelight.db.jobs"
        file.write_text("not a database " * 100)
        mend = file.unlink
    [failure] = [each for each in examine(settings_of(env), "127.0.0.1", 0) if not each.ok]
    assert (failure.subject, cause in failure.text) == ("jobs", True)
    with serving(env) as api:
        ok(api.post("/api/v1/spectra", json=spectrum()))
        job = run_job(api, "rescore", campaign="demo")
        assert (job["state"], cause in job["message"]) == ("failed", True)
        mend()
        assert run_job(api, "rescore", campaign="demo")["state"] == "done"


def test_a_full_disk_under_postgres_is_a_503_until_there_is_room(postgres, tmp_path):
    """A trigger raises Postgres's own error for a full disk, on the last table of the write."""
    env = environment(tmp_path, url := postgres.new_database())
    with serving(env) as api, psycopg.connect(url, autocommit=True) as admin:
        admin.execute(
            "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS "
            "$$BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END$$;"
            "CREATE TRIGGER no_room BEFORE INSERT ON results EXECUTE FUNCTION fill()"
        )
        full = problem(api.post("/api/v1/sonar", json=sonar()), 503, "database_unavailable")
        assert "No space left" in full["detail"]
        admin.execute("DROP TRIGGER no_room ON results")
        ok(api.post("/api/v1/sonar", json=sonar()))
    assert count(env, tables.measurements) == 1


def test_postgres_down_is_a_503_until_it_is_back(postgres, tmp_path, caplog):
    url = postgres.new_database().replace("orelight@", f"orelight:{PASSWORD}@")
    env, keyed = environment(tmp_path, url), {"Idempotency-Key": "k"}
    with serving(env) as api:
        ok(api.post("/api/v1/sonar", json=sonar()))
        own_key = ok(api.post("/api/v1/admin/users", json={"name": "A"}))["key"]
        browser = client(api.base_url, None)
        browser.post("/signin", data={"key": ADMIN_KEY})
        with postgres.down():
            assert "database is unavailable" in browser.get("/").text
            assert browser.get("/static/logo.svg").is_success
            problem(api.get("/metrics", headers={"Authorization": "Bearer x"}), 401, "wrong_key")
            for answer in (
                api.post("/api/v1/sonar", json=sonar()),
                api.post("/api/v1/admin/campaigns", json={"name": "north"}, headers=keyed),
                api.get("/api/v1/measurements"),
                api.get("/readyz"),
                api.get("/metrics", headers={"Authorization": f"Bearer {own_key}"}),
                browser.get("/metrics"),
            ):
                problem(answer, 503, "database_unavailable")
                assert answer.headers["Retry-After"]
                assert PASSWORD not in answer.text
            ok(api.get("/healthz"))
            assert api.get("/metrics").is_success
            start = orelight(env, "serve", "--port", 0)
            assert start.returncode == 1
            assert start.stderr.startswith("orelight: The database is unavailable")
        ok(browser.get("/readyz"))
        ok(api.post("/api/v1/sonar", json=sonar()))
        ok(api.post("/api/v1/admin/campaigns", json={"name": "north"}, headers=keyed))
    assert count(env, tables.measurements) == 2
    assert "unavailable" in caplog.text
    assert PASSWORD not in caplog.text + start.stderr + start.stdout


def test_a_postgres_role_without_rights_is_named(postgres, tmp_path):
    url = postgres.new_database()
    role = url.rpartition("/")[2]
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    start = orelight(environment(tmp_path, url.replace("orelight@", f"{role}@")), "worker")
    assert start.stderr.startswith("orelight: The database is unavailable: permission denied")


@pytest.mark.parametrize("instrument", ["serial:{}/no-port", "folder:{}/no-folder", "nonsense"])
def test_the_pages_and_the_api_stay_up_without_the_instrument(instrument, tmp_path):
    env = environment(tmp_path, instrument=instrument.format(tmp_path), serial_profile="emulator")
    with serving(env) as api:
        wait_for(lambda: ok(api.get("/api/v1/instrument"))["problem"])
        assert not ok(api.get("/api/v1/instrument"))["connected"]
        assert api.get("/", follow_redirects=True).status_code == 200
        problem(
            api.post("/api/v1/instrument/measure", json={"sample_id": "A"}),
            503,
            "instrument_unavailable",
        )
        ok(api.post("/api/v1/spectra", json=spectrum()))


def test_a_damaged_model_file_is_problem(sqlite_api, sqlite_env):
    whole = shipped("copper")
    for content in (flipped(whole), whole[: len(whole) // 2], b"not a model", b""):
        problem(sqlite_api.post("/api/v1/admin/models", content=content), 422, "bad_model_file")
    assert count(sqlite_env, tables.models) == 2


def test_a_model_damaged_in_the_database_gives_no_grade_and_is_named(env):
    with serving(env) as api:
        model = demo_model(api)
    change(env, tables.models, tables.models.c.id == model, content=flipped(shipped("copper")))
    with serving(env) as api:
        found = problem(api.post("/api/v1/spectra", json=spectrum()), 503, "model_damaged")
        assert model in found["detail"]
        ok(api.post("/api/v1/sonar", json=sonar()))
        change(env, tables.targets, tables.targets.c.name == "Cu", model_id=model)
        problem(api.get("/readyz"), 503, "model_damaged")
        ok(api.post("/api/v1/admin/models", content=shipped("copper")))
        ok(api.post("/api/v1/spectra", json=spectrum()))


def test_a_database_from_a_newer_release_is_refused_and_left_alone(env):
    with database(env) as opened, opened.write() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT)")
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES ('9999')")
    start = orelight(env, "serve", "--port", 0)
    assert start.returncode == 1
    assert "schema 9999, from a newer release" in start.stderr
    with database(env) as opened, opened.read() as connection:
        assert connection.dialect.get_table_names(connection) == ["alembic_version"]


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (file := tmp_path / "orelight.db").write_text(notes := "field notes\n" * 500)
    start = orelight(environment(tmp_path), "serve", "--port", 0)
    assert start.returncode == 1
    assert f"{file} is unavailable: file is not a database" in start.stderr
    assert file.read_text() == notes
