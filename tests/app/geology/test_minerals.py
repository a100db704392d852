import json

import numpy as np
from sqlalchemy import select
from typer.testing import CliRunner

from app.cli.main import cli
from app.geology import minerals
from app.geology.minerals import catch_up
from app.store import tables
from app.workspace import backups
from tests.app.api.user import (
    configure,
    detail,
    export,
    get,
    listed,
    ok,
    post,
    rows_of,
    send_files,
    table_bytes,
)
from tests.app.promises.stock import database
from tests.app.service import environment, problem, run_job, serving, settings_of, wait_for
from tests.drivers.files import sig_bytes
from tests.models.minerals.spectra import CALCITE, KAOLINITE, NM, rock

ODD = rock((1550, 12, 0.3), (2120, 10, 0.3), (2290, 8, 0.3))
REFERENCES = "/api/v1/admin/mineral-references"


def groups(found):
    return {each["sample_id"]: each["minerals"] and each["minerals"]["group_1"] for each in found}


def stored(api):
    with api.app.state.site.read() as connection:
        return connection.execute(select(tables.minerals)).all()


def sig(spectrum):
    return sig_bytes(lambda nm: np.interp(nm, NM, spectrum))


def test_every_spectrum_has_minerals_with_no_calibration(api):
    send_files(api, {"clay.sig": sig(KAOLINITE), "bright.sig": sig(5 * KAOLINITE)})
    assert len(stored(api)) == 2
    posted = ok(post(api, "default", "lime", CALCITE, NM), 201)
    ok(post(api, "default", "gridless", CALCITE), 201)
    ok(api.post("/api/v1/sonar", json={"sample_id": "ping", "energies": [0.3] * 60}), 201)
    expected = {"clay": "kaolin", "lime": "carbonate"} | dict.fromkeys(
        ("bright", "gridless", "ping")
    )

    assert groups(listed(api)) == expected
    assert detail(api, posted)["minerals"]["mineral_1"] == "calcite"
    rows = {row["sample_id"]: row for row in rows_of(export(api, "default"))}
    assert {name: row["group_1"] or None for name, row in rows.items()} == expected
    assert rows["bright"]["status"] == "bad_scan" and "bad scan" in rows["bright"]["mineral_note"]
    assert abs(float(rows["clay"]["w2200_nm"]) - 2207) < 3
    assert groups(listed(api, mineral_group="carbonate")) == {"lime": "carbonate"}
    assert [*groups(listed(api, mineral=rows["clay"]["mineral_1"].upper()))] == ["clay"]
    assert not listed(api, iron_oxide="hematite")
    assert get(api, "campaigns/default/minerals")["answers"]["unidentified"] == 2

    path = f"measurements/{posted['id']}/minerals"
    assert get(api, path)["matches"][0]["name"] == "calcite"
    removed = get(api, path, view="continuum_removed_2000")["sample"]
    assert removed["wavelengths_nm"][0] == 2000 and max(removed["values"]) == 1


def test_absorbance_is_given_no_name(sqlite_api):
    # These numbers would be kaolinite's, were they reflectance.
    send_files(sqlite_api, {"a.csv": table_bytes({"id": "A"}, NM, [KAOLINITE])}, scale="absorbance")
    [found] = listed(sqlite_api)
    assert (
        found["minerals"]["status"] == "unidentified" and "absorbance" in found["minerals"]["note"]
    )


def test_an_idle_server_stores_those_of_posts(sqlite_env, opened_once, monkeypatch):
    monkeypatch.setattr(minerals, "QUIET_S", 0.02)
    opened_once(sqlite_env)
    with serving(sqlite_env) as api:
        for count in (1, 2):
            ok(post(api, "default", "lime", CALCITE, NM), 201)
            wait_for(lambda count=count: len(stored(api)) == count)


def test_a_rescore_by_mineral_includes_what_was_just_posted(sqlite_api, ore):
    ok(post(sqlite_api, "demo", "new", ore[1][0]), 201)
    assert run_job(sqlite_api, "rescore", campaign="demo", mineral_group="serpentine")["total"] == 1


def test_a_backup_keeps_minerals_and_a_restart_stores_those_lacking(
    api, env, tmp_path, monkeypatch
):
    """The copy is the database as a kill would leave it, between a POST and its minerals."""
    monkeypatch.setattr(minerals, "catch_up", lambda *_: iter(()))
    send_files(api, {"clay.sig": sig(KAOLINITE)})
    ok(post(api, "default", "lime", CALCITE, NM), 201)
    [kept] = stored(api)
    backups.back_up(settings_of(env), file := tmp_path / "site.backup")
    backups.restore(settings_of(copy := environment(tmp_path / "copy")), file, replace=False)
    monkeypatch.setattr(minerals, "catch_up", catch_up)
    monkeypatch.setattr(minerals, "QUIET_S", 0.02)
    with database(copy) as opened, opened.read() as connection:
        assert connection.execute(select(tables.minerals)).all() == [kept]
    with serving(copy) as restarted:
        wait_for(lambda: {row.group_1 for row in stored(restarted)} == {"kaolin", "carbonate"})


def test_references_and_revisions_are_worked_through(sqlite_api, sqlite_env):
    api = sqlite_api
    send_files(api, {"odd.sig": sig(ODD)})
    [scan] = listed(api)
    assert scan["minerals"]["status"] == "unidentified"

    def add(id_, spectrum):
        files = {"file": ("own.csv", table_bytes({"id": [id_]}, NM, [spectrum]))}
        return api.post(REFERENCES, params={"group": "sulphate"}, files=files)

    problem(add("SIM-1", ODD), 422, "simulated_reference")
    assert "no clear absorption" in add("flat", rock()).json()["detail"]
    [added] = ok(add("oddite", ODD), 201)
    assert ok(add("oddite", ODD), 201) == get(api, "mineral-references") == [added]
    assert get(api, "campaigns/default/minerals")["outdated"] == 1
    assert run_job(api, "minerals")["state"] == "done"
    assert detail(api, scan)["minerals"]["mineral_1"] == "oddite"
    assert get(api, "campaigns/default/minerals")["outdated"] == 0

    done = CliRunner().invoke(cli, f"mineral-library --remove {added['id']} --json", env=sqlite_env)
    assert json.loads(done.stdout) == []
    problem(api.delete(f"{REFERENCES}/{added['id']}"), 404, "no_such_reference")
    configure(api, "default", cuts_nm=[985, 1900])
    run_job(api, "reprocess")
    assert [(row.revision, row.status) for row in stored(api)] == [(2, "unidentified")]

    body = {"measurement": scan["id"], "group": "not_rock", "name": "tray"}
    ok(api.post(f"{REFERENCES}/from-measurement", json=body), 201)
    run_job(api, "minerals")
    assert detail(api, scan)["minerals"]["status"] == "not_rock"
    assert "tray" in api.get("/minerals?campaign=default").text
