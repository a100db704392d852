"""Recipes, and imports that are cut short."""

import numpy as np
import pytest

from app.domain.events import CLI
from app.ingest import drift, importing
from app.ingest.grouping import Grouping, SourceFile
from app.store import tables
from tests.app.api.user import configure, detail, get, listed, ok, post, rock_file, send_files
from tests.app.promises.stock import change
from tests.app.service import run_job

BRACKETED = {"a.sig": rock_file(at_s=300), "b.sig": rock_file("b", at_s=830, reference_at_s=800)}


def test_a_new_certificate_is_applied_by_a_job_and_the_report_says_which_had_it(api, ore):
    send_files(api, BRACKETED | {"stale.sig": rock_file(at_s=700)})
    ok(post(api, "default", "posted", ore[1][0], ore[0]), 201)
    before = detail(api, listed(api)[0])
    configure(api, "default", panel=[[350, 0.9], [2500, 0.9]], max_reference_age_s=1000)
    (use,) = get(api, "campaigns/default/recipes")
    assert (use["measurements"], use["present"]) == (3, False)
    assert "Applied" not in api.get("/report?campaign=default").text

    for _ in range(2):
        assert run_job(api, "reprocess")["state"] == "done"
        assert [each["revision"] for each in listed(api)] == [2, 2, 2, 1]
    after = detail(api, before)
    values = [np.array(each["spectrum"]["values"], float) for each in (after, before)]
    np.testing.assert_allclose(values[0], 0.9 * values[1], rtol=1e-5)
    assert after["recipe"]["panel"] and "drift" in after["processing_notes"][-1]
    assert listed(api)[2]["answer"] == "stale_reference"
    assert [use["present"] for use in get(api, "campaigns/default/recipes")] == [True]
    report = api.get("/report?campaign=default").text
    assert "Applied" in report and "1 spectra came ready-made" in report


def test_an_import_that_is_cut_short_is_on_record_and_a_second_run_finishes_it(api, monkeypatch):
    send_files(api, {"a.sig": BRACKETED["a.sig"]})
    sources = [SourceFile(name, lambda own=own: own) for name, own in BRACKETED.items()]
    monkeypatch.setattr(drift, "correct_around", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        importing.import_files(api.app.state.site, "default", sources, Grouping(), CLI)
    monkeypatch.undo()
    event, _ = get(api, "campaigns/default/events")
    assert (event["detail"]["imported"], event["detail"]["finished"]) == (1, False)
    assert [each["revision"] for each in listed(api)] == [1, 1]
    again = send_files(api, BRACKETED)
    assert (again["duplicates"], again["import_id"]) == (2, event["subject"])
    assert [each["revision"] for each in listed(api)] == [2, 1]


def test_reprocessing_finds_two_rocks_that_were_once_averaged(sqlite_api, sqlite_env):
    files = {f"A_{n}.sig": rock_file("rich" if n < 4 else "poor", at_s=30 + n) for n in range(10)}
    send_files(sqlite_api, files, group_by="name")
    change(sqlite_env, tables.signals, status=None, reason=None, message=None)
    run_job(sqlite_api, "reprocess")
    (found,) = listed(sqlite_api)
    assert (found["revision"], found["result"]["reason"]) == (2, "two_rocks")
