"""A migration happens once, and wholly or not at all."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from sqlalchemy import inspect

from app.errors import ConflictError
from app.store import database as connections
from app.store import schema
from tests.app.promises.stock import database

PARENT_AND_CHILD = (
    "CREATE TABLE parent (id TEXT PRIMARY KEY)",
    "CREATE TABLE child (parent_id TEXT REFERENCES parent (id))",
    "INSERT INTO parent VALUES ('a')",
    "INSERT INTO child VALUES ('a')",
)


def migrate_with(monkeypatch, opened, *statements):
    def upgrade(config, _):
        for statement in statements:
            config.attributes["connection"].exec_driver_sql(statement)

    monkeypatch.setattr(command, "upgrade", upgrade)
    schema.migrate(opened, to="made up")


def test_a_migration_may_rebuild_a_table_that_others_refer_to(sqlite_env, monkeypatch):
    rebuild = (
        "CREATE TABLE wider (id TEXT PRIMARY KEY, more TEXT)",
        "INSERT INTO wider SELECT id, 'new' FROM parent",
        "DROP TABLE parent",
        "ALTER TABLE wider RENAME TO parent",
    )
    with database(sqlite_env) as opened:
        migrate_with(monkeypatch, opened, *PARENT_AND_CHILD, *rebuild)
        with opened.write() as connection:
            assert connection.exec_driver_sql("SELECT * FROM parent").all() == [("a", "new")]
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_migration_that_breaks_a_reference_changes_nothing(sqlite_env, monkeypatch):
    with database(sqlite_env) as opened:
        with pytest.raises(ConflictError) as refusal:
            migrate_with(monkeypatch, opened, *PARENT_AND_CHILD, "DELETE FROM parent")
        assert refusal.value.code == "database_damaged"
        with opened.read() as connection:
            assert inspect(connection).get_table_names() == []


def test_a_second_start_waits_for_a_long_migration(env, monkeypatch):
    def start():
        with database(env) as opened:
            schema.migrate(opened)

    def upgrade(config, to, real=command.upgrade):
        runs.append(pool.submit(start))
        with pytest.raises(TimeoutError):
            runs[0].result(timeout=0.5)
        real(config, to)

    runs = []
    monkeypatch.setattr(connections, "WAIT_S", 0.2)
    monkeypatch.setattr(command, "upgrade", upgrade)
    with ThreadPoolExecutor() as pool:
        start()
        runs[0].result()
    assert len(runs) == 1
