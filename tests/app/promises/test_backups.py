"""Backups restore."""

import re
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import JSON

from app.errors import InvalidError, OrelightError
from app.store import schema, tables
from app.workspace import backup_file, backups
from app.workspace.opening import open_site
from tests.app.cli.shell import run
from tests.app.promises.stock import count, database, everything, ok, scan_upload, sonar, spectrum
from tests.app.service import environment, orelight, run_job, serving, settings_of
from tests.released import frozen


@contextmanager
def refusal(code, match=None):
    with pytest.raises(OrelightError, match=match) as raised:
        yield raised
    assert raised.value.code == code


def run_python(env, script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *arguments], env=env, capture_output=True)


def back_up(env, file):
    backups.back_up(settings_of(env), file)
    return file


def restore(env, file, replace=False):
    backups.restore(settings_of(env), file, replace=replace)


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """The backup of an installation with rows in every table, and those rows."""
    folder = tmp_path_factory.mktemp("laptop")
    env = environment(folder / "data")
    with serving(env) as api:
        body = spectrum(notes="Ærø ⛏ 'quoted'")
        ok(api.post("/api/v1/spectra", json=body, headers={"Idempotency-Key": "k"}))
        ok(api.post("/api/v1/imports", files=scan_upload("rock")))
        sheet = {"file": ("lab.csv", b"sample,Cu (%)\nrock,1.25\n")}
        ok(api.post("/api/v1/admin/campaigns/default/assays", files=sheet))
        assert run_job(api, "rescore", campaign="demo")["state"] == "done"
    return back_up(env, folder / "laptop.backup"), everything(env)


def fill_empty_tables(env):
    """With a made-up row each, so that a table added later is put to the test unasked."""
    made_up = {str: "Ærø\t\\N", bytes: b"\0\xff", bool: True, int: 7, float: 0.1}
    with database(env) as opened, opened.write() as connection:
        for table in tables.metadata.sorted_tables:
            if connection.execute(table.select()).first() is None:
                row = {
                    c.name: {"é": [1.5]}
                    if isinstance(c.type, JSON)
                    else made_up[c.type.python_type]
                    for c in table.c
                }
                for key in table.foreign_key_constraints:
                    other = connection.execute(key.referred_table.select()).mappings().first()
                    row |= {e.parent.name: other and other[e.column.name] for e in key.elements}
                connection.execute(table.insert(), row)


def test_a_backup_restores_every_table_and_comes_back_from_either_database(laptop, env, tmp_path):
    before = laptop[0].read_bytes()
    restore(env, laptop[0])
    assert everything(env) == laptop[1]
    assert laptop[0].read_bytes() == before
    with serving(env) as api:
        assert ok(api.post("/api/v1/spectra", json=spectrum(1)))["result"]["status"] == "ok"

    fill_empty_tables(env)
    rows = everything(env)
    assert all(rows.values())
    file = back_up(env, tmp_path / "50% ?#.backup")
    for place in (environment(tmp_path / "home"), env):
        restore(place, file, replace=True)
        assert everything(place) == rows


def test_a_backup_leaves_an_earlier_release_its_database(env, tmp_path):
    frozen.install(env, tmp_path)
    file = back_up(env, tmp_path / "before-upgrading.backup")
    for place in (env, environment(tmp_path, f"sqlite:///{file}")):
        with database(place) as opened, opened.read() as connection:
            assert schema.version(connection) == "0001"
    restore(copy := environment(tmp_path / "copy"), file)
    stored = [path for path in frozen.recorded("answers") if path.startswith("measurements/")]
    assert count(copy, tables.measurements) == len(stored)


def test_a_backup_taken_under_writes_is_one_whole_moment(api, env, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    earlier = ok(api.post("/api/v1/sonar", json=sonar()))["id"]
    with ThreadPoolExecutor() as pool:
        command = pool.submit(orelight, env, "backup", file := folder / "site.backup")
        while not command.done():
            ok(api.post("/api/v1/sonar", json=sonar()))
    assert command.result().returncode == 0, command.result().stderr
    assert list(folder.iterdir()) == [file]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    restore(copy := environment(tmp_path / "copy"), file)
    rows, live = everything(copy), everything(env)
    ids = [row.id for row in rows["measurements"]]
    assert earlier in ids
    for table in ("measurements", "signals", "results"):
        assert rows[table] == live[table][: len(ids)]


def test_nothing_is_overwritten_unasked(laptop, api, env, tmp_path):
    file, rows = laptop
    ok(api.post("/api/v1/sonar", json=sonar()))
    own = everything(env)
    with refusal("database_not_empty", match="lacks: 1 measurement"):
        restore(env, file)
    assert "lacks: 1 measurement" in backups.preview(settings_of(env), file)
    assert everything(env) == own
    (taken := tmp_path / "taken").write_text("mine")
    with refusal("file_exists"):
        back_up(env, taken)
    assert taken.read_text() == "mine"

    said = run(env, "restore", file, "--replace")
    assert everything(env) == rows
    (kept,) = (tmp_path / "data").glob("before-restore-*.backup")
    assert "lacks: 1 measurement" in said and str(kept) in said
    restore(env, kept, replace=True)
    assert everything(env) == own


def test_reading_where_there_is_no_database_creates_nothing(laptop, env, tmp_path):
    place = env.get("ORELIGHT_DATABASE_URL", str(tmp_path / "data"))
    with refusal("no_database", match=re.escape(place)):
        back_up(env, tmp_path / "site.backup")
    with refusal("no_database"), open_site(settings_of(env), create=False):
        pass
    assert "nothing would be lost" in backups.preview(settings_of(env), laptop[0])
    assert list(tmp_path.iterdir()) == []


def test_naming_an_empty_postgres_database_shows_no_password(postgres, tmp_path):
    url = postgres.new_database().replace("orelight@", "orelight:secret@") + "?password=secret"
    with refusal("no_database") as raised:
        back_up(environment(tmp_path, url), tmp_path / "site.backup")
    assert "secret" not in str(raised.value)


def test_a_database_on_a_full_disk_can_be_read_for_a_backup(laptop, sqlite_env, tmp_path):
    """No file may grow while the database is opened and read. The backup's own disk has room."""
    restore(sqlite_env, laptop[0])
    script = """if True:
        import resource
        from app.cli.main import main
        from app.workspace import backups
        was, write = resource.getrlimit(resource.RLIMIT_FSIZE), backups._write
        def with_room(*arguments):
            resource.setrlimit(resource.RLIMIT_FSIZE, was)
            write(*arguments)
        backups._write = with_room
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, was[1]))
        main()"""
    run_python(sqlite_env, script, "backup", file := tmp_path / "rescue.backup").check_returncode()
    restore(copy := environment(tmp_path / "copy"), file)
    assert everything(copy) == laptop[1]


def test_what_a_kill_leaves_is_in_sight_and_is_cleared_away(laptop, sqlite_env, tmp_path):
    script = """if True:
        import os
        from app.cli.main import main
        from app.store import copying
        copying.load = lambda *_: os._exit(9)
        main()"""
    restore(sqlite_env, laptop[0])
    (stick := tmp_path / "stick").mkdir()
    for command in (("backup", stick / "a"), ("restore", laptop[0], "--replace")):
        assert run_python(sqlite_env, script, *command).returncode == 9
    left = {path.parent.parent.name for path in tmp_path.glob("*/orelight-unfinished-*/backup.db")}
    assert left == {"stick", "data"}
    (stick / ".orelight-a1b2c3d4").mkdir()  # As 0.1.0 left it.
    (stick / ".orelight-a1b2c3d4" / "backup.db").touch()

    with backup_file.scratch(stick) as in_use:
        back_up(sqlite_env, stick / "b")
        assert in_use.parent.exists()
    assert list(stick.iterdir()) == [stick / "b"]
    with open_site(settings_of(sqlite_env)):
        assert not list(tmp_path.glob("data/orelight-unfinished-*"))
    assert everything(sqlite_env) == laptop[1]


def test_a_nul_in_stored_text_does_not_keep_a_backup_out_of_postgres(postgres, tmp_path):
    restore(env := environment(tmp_path, postgres.new_database()), frozen.backup_in(tmp_path))
    assert any("LE\ufffdNS" in (row.notes or "") for row in everything(env)["signals"])


def test_a_server_goes_on_through_a_restore(laptop, api, env):
    def post_until(command):
        statuses = set()
        while not command.done():
            statuses.add(api.post("/api/v1/spectra", json=spectrum()).status_code)
        return statuses

    ok(api.post("/api/v1/spectra", json=spectrum()))
    with ThreadPoolExecutor() as pool:
        command = pool.submit(restore, env, laptop[0], replace=True)
        assert set().union(*pool.map(post_until, [command] * 3)) <= {201, 503}
    command.result()
    ok(api.post("/api/v1/spectra", json=spectrum()))
    rows = everything(env)
    assert set(laptop[1]["measurements"]) < set(rows["measurements"])
    assert len(rows["measurements"]) == len(rows["signals"]) == len(rows["results"])


def changed_number(content, rows):
    at = content.index(rows["signals"][0].float32s[-200:-150])
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize(
    "spoil",
    [
        changed_number,
        lambda content, _: content[: len(content) // 2],
        lambda content, _: content[:-1],
        lambda content, _: content[:8192] + bytes(8192) + content[16384:],
        lambda content, _: b"",
        lambda content, _: b"sample,Cu\n" * 100,
    ],
    ids=["one bit", "half", "last byte", "zeroed pages", "empty", "text"],
)
def test_a_damaged_backup_is_refused_and_changes_nothing(spoil, laptop, sqlite_env, tmp_path):
    file, rows = laptop
    restore(sqlite_env, file)
    (bad := tmp_path / "bad.backup").write_bytes(spoil(file.read_bytes(), rows))
    with refusal("backup_damaged", match=r"bad\.backup"):
        restore(sqlite_env, bad, replace=True)
    assert everything(sqlite_env) == rows


def test_a_backup_from_a_newer_release_is_refused(laptop, sqlite_env, tmp_path):
    (newer := tmp_path / "newer").write_bytes(laptop[0].read_bytes())
    with closing(sqlite3.connect(newer)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with refusal("newer_database", match=schema.HEAD):
        restore(sqlite_env, newer)


def test_a_database_file_restores_only_once_it_is_closed(sqlite_env, tmp_path):
    file, copy = tmp_path / "data" / "orelight.db", environment(tmp_path / "copy")
    with serving(sqlite_env) as api:
        ok(api.post("/api/v1/sonar", json=sonar()))
        with pytest.raises(InvalidError, match="working database"):
            restore(copy, file)
    restore(copy, file)
    assert count(copy, tables.measurements) == 1
