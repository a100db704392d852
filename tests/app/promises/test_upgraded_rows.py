"""The rows of release 0.1.0 become those of today's tables, on either database."""

import json
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import inspect, select

from app.store import schema
from app.store.database import Database
from app.store.tables import metadata
from migrations.to_0002.samples import sort_into_samples
from tests.released import frozen


def opened(env):
    url = env.get("ORELIGHT_DATABASE_URL") or f"sqlite:///{env['ORELIGHT_DATA_DIR']}/orelight.db"
    return closing(Database(url))


def migrated_rows(env):
    with opened(env) as database:
        schema.migrate(database)
        with database.read() as connection:
            assert schema.damage(connection) == []
            assert set(inspect(connection).get_table_names()) == {
                *metadata.tables,
                "alembic_version",
            }
            return {
                name: connection.execute(select(table).order_by(*table.primary_key)).all()
                for name, table in metadata.tables.items()
            }


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return migrated_rows({"ORELIGHT_DATA_DIR": frozen.data_folder_at(tmp_path_factory.mktemp("d"))})


def samples(rows, name, *fields):
    return [tuple(getattr(s, f) for f in fields) for s in rows["samples"] if s.name == name]


def test_scans_of_one_id_share_a_sample_unless_they_disagree(rows):
    assert samples(rows, "DISAGREE", "hole", "from_m") == [("DH-1", 14), ("DH-2", 30.5)]
    assert samples(rows, "TWO-PURPOSES", "purpose") == [("sample",), ("blank",)]
    assert samples(rows, "PARTLY", "hole", "notes") == [("DH-1", "Only the second scan has notes")]
    assert samples(rows, "AGREE", "hole") == [("DH-1",), ("DH-WRONG",)]
    assert samples(rows, "STD-A", "purpose") == [("standard",)]
    assert samples(rows, "ORIGINAL", "purpose", "qc_of") == [("sample", None)]
    assert samples(rows, "ORIGINAL-D", "purpose", "qc_of") == [("duplicate", "ORIGINAL")]
    assert samples(rows, "PEÑA-1", "folded") == samples(rows, "peña-1", "folded") == [("peña-1",)]


def test_no_assay_is_lost_with_its_sample(rows):
    names = {sample.id: sample.name for sample in rows["samples"]}
    assays = [(names[a.sample_key], a.qualifier, a.value_pct) for a in rows["assays"]]
    assert {("OLD-NAME", "", 0.9), ("VOIDED", "", 1.1), ("P-27", ">", 5)} <= set(assays)
    assert assays.count(("DISAGREE", "", 0.2)) == 2
    assert {assay.certificate for assay in rows["assays"]} == {"lab.csv"}


def test_each_revision_names_its_recipe_and_references(rows):
    ((key,),) = samples(rows, "drift", "id")
    first, second = (signal for signal in rows["signals"] if signal.measurement_id == key)
    recipe = json.loads(dict(rows["recipes"])[second.recipe_id])
    assert (recipe["cuts_nm"], recipe["panel"][0]) == ([990, 1900], [250, 0.98])
    links = [
        [s.reference_id, s.next_reference_id] for s in rows["scans"] if s.measurement_id == key
    ]
    assert json.loads(second.reference_ids) == links and all(after for _, after in links)
    assert json.loads(first.reference_ids) == [[before, None] for before, _ in links]
    assert next(m.instrument for m in rows["measurements"] if m.id == key) == "0000001"


def test_a_kill_during_the_upgrade_leaves_a_database_that_upgrades(rows, env, tmp_path, capsys):
    """The kill comes when all is converted and the old tables are gone, just before the commit."""
    script = """if True:
        import os
        from app.settings import Settings
        from app.store import database, schema
        schema.orphans = lambda _: os._exit(9)
        schema.migrate(database.Database(Settings().database()))"""
    frozen.install(env, tmp_path)
    assert subprocess.run([sys.executable, "-c", script], env=env).returncode == 9
    with opened(env) as database, database.read() as connection:
        assert schema.version(connection) == "0001"
    found = migrated_rows(env)
    assert "8 of 8" in capsys.readouterr().err
    for name, expected in rows.items():
        if name == "signals":  # Postgres holds no NUL, and one has that in its notes.
            assert [s._asdict() | {"notes": 0} for s in found[name]] == [
                s._asdict() | {"notes": 0} for s in expected
            ]
        else:
            assert found[name] == expected, name


_DETAILS = {
    "purpose": st.sampled_from(["sample", "blank"]),
    "qc_of": st.none(),
    "hole": st.sampled_from([None, "A", "B"]),
    "from_m": st.sampled_from([None, 1, 3]),
    "to_m": st.sampled_from([None, 2, 4]),
    "latitude": st.sampled_from([None, 1, 2]),
    "longitude": st.sampled_from([None, 1]),
    "notes": st.sampled_from([None, "x", "y"]),
}
_SCANS = st.fixed_dictionaries(_DETAILS | {"void_reason": st.sampled_from([None, "Wrong bag"])})


@given(st.lists(_SCANS, max_size=8))
def test_whatever_was_typed_is_still_shown(typed):
    named = {"campaign_id": "c", "sample_id": "S"}
    scans = [each | named | {"id": str(number)} for number, each in enumerate(typed)]
    found = {sample["id"]: sample for sample, _ in sort_into_samples(scans)}
    for before, after in zip(typed, scans, strict=True):
        own = {k: after[k] for k in ("latitude", "longitude", "notes") if after[k] is not None}
        shown = found[after["sample_key"]] | own
        assert all(before[name] in (None, shown[name]) for name in _DETAILS)
