"""An acknowledged write survives, and the schema is the one that the code expects."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import filelock
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event

from app.errors import UnavailableError
from app.store import schema, tables
from app.store.database import Database
from app.workspace.opening import open_site
from tests.app.promises.killing import kill_under_writes
from tests.app.promises.stock import count, database, ok, scan_upload, sonar, spectrum
from tests.app.service import environment, orelight, run_job, serving, settings_of


@pytest.mark.long
def test_kills_under_concurrent_writes_lose_and_double_nothing(env, tmp_path):
    acknowledged, faults = kill_under_writes(env, tmp_path / "log", kills=2)
    assert acknowledged >= 24
    assert not faults


def test_the_cli_and_the_server_write_one_sqlite_file_at_once(sqlite_api, sqlite_env, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for number in range(120):
        [(_, (name, content))] = scan_upload(f"rock-{number}")
        (folder / name).write_bytes(content)
    posted = 0
    with ThreadPoolExecutor() as pool:
        command = pool.submit(orelight, sqlite_env, "import", folder, "--json")
        while not command.done():
            ok(sqlite_api.post("/api/v1/sonar", json=sonar()))
            posted += 1
    assert json.loads(command.result().stdout)["imported"] == 120
    assert count(sqlite_env, tables.measurements) == 120 + posted
    with database(sqlite_env) as opened, opened.read() as connection:
        assert schema.damage(connection) == []


def test_sqlite_commits_to_disk_and_keeps_other_writers_out_until_it_has(sqlite_env):
    with open_site(settings_of(sqlite_env)) as site:
        rival, held_at_commit = filelock.FileLock(f"{site.database.file}.lock"), []

        def try_the_lock(_):
            with pytest.raises(filelock.Timeout):
                rival.acquire(blocking=False)
            held_at_commit.append(True)

        with site.write() as connection:
            event.listen(connection, "commit", try_the_lock)
            for pragma, value in {
                "journal_mode": "wal",
                "synchronous": 2,
                "foreign_keys": 1,
            }.items():
                assert connection.exec_driver_sql(f"PRAGMA {pragma}").scalar() == value
        assert held_at_commit
        with rival.acquire(blocking=False):
            pass


def test_a_writer_that_never_ends_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("app.store.database.WAIT_S", 0.05)
    with closing(Database(tmp_path / "db")) as one, closing(Database(tmp_path / "db")) as other:
        for waiting in (one, other):
            with (
                one.write(),
                pytest.raises(UnavailableError, match="another writer"),
                waiting.write(),
            ):
                pass


def test_processes_that_start_together_migrate_an_empty_database_once(env):
    Path(env["ORELIGHT_DATA_DIR"]).mkdir()
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: orelight(env, "doctor", "--port", 0), range(2)))
    for run in runs:
        assert "ok   database" in run.stdout, run.stdout + run.stderr
    assert count(env, tables.campaigns) == 2


def test_the_migrations_build_the_tables_that_the_code_uses(env):
    assert ScriptDirectory(str(files("migrations"))).get_heads() == [schema.HEAD]
    with database(env) as opened:
        schema.migrate(opened)
        with opened.read() as connection:
            context = MigrationContext.configure(connection)
            assert compare_metadata(context, tables.metadata) == []
            assert schema.version(connection) == schema.HEAD


def test_any_folder_name_serves_and_what_is_in_it_is_private(tmp_path):
    (folder := tmp_path / "site 100%41 ?a=b #2 é").mkdir(mode=0o755)
    with serving(environment(folder)) as api:
        ok(api.post("/api/v1/spectra", json=spectrum()))
        assert run_job(api, "rescore", campaign="demo")["state"] == "done"
        for name in ("orelight.db", "orelight.db-wal"):
            assert stat.S_IMODE((folder / name).stat().st_mode) == 0o600
    assert (folder / "orelight.db.jobs").exists()
    assert list(tmp_path.iterdir()) == [folder]
