"""What is on show when settings and models change between a scan and a later look at it."""

import numpy as np

from app.domain.events import CLI
from app.ingest import drift, importing
from app.ingest.grouping import Grouping, SourceFile
from tests.app.api.user import (
    activate,
    assay_sheet,
    configure,
    detail,
    export,
    get,
    listed,
    model_file,
    ok,
    post,
    rock_file,
    rows_of,
    send_assays,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import run_job


def send_the_next_reference(api):
    send_files(api, {"later.sig": rock_file("later", at_s=830, reference_at_s=800)})


def test_drift_is_corrected_under_the_settings_of_the_scan(api):
    send_files(api, {"good.sig": rock_file(at_s=300), "stale.sig": rock_file(at_s=700)})
    before = detail(api, listed(api)[0])["spectrum"]
    changes = {"panel": [[350, 0.5], [2500, 0.5]], "cuts_nm": [980, 1890]}
    configure(api, "default", max_reference_age_s=1000, **changes)
    send_the_next_reference(api)

    good, stale, _ = listed(api)
    after = detail(api, good)["spectrum"]
    assert (good["revision"], stale["result"]["status"]) == (2, "stale_reference")
    assert after["wavelengths_nm"] == before["wavelengths_nm"]
    assert abs(np.median(np.divide(after["values"], before["values"])) - 1) < 0.01


def test_a_voided_measurement_is_not_revised(sqlite_api):
    api = sqlite_api
    send_files(api, {"wet.sig": rock_file(at_s=300)})
    voided = ok(api.post(f"/api/v1/measurements/{listed(api)[0]['id']}/void", json={"reason": "x"}))
    send_the_next_reference(api)
    assert listed(api, voided=True) == [voided]


def test_a_revision_does_not_bring_back_a_model_replaced_meanwhile(sqlite_api, monkeypatch):
    api, reprocess = sqlite_api, drift.reprocess
    old, new = upload(api, model_file()), upload(api, model_file(seed=2))
    ok(activate(api, "default", old))
    send_files(api, {"a.sig": rock_file(at_s=300)})

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        commit = reprocess(*arguments, **options)
        ok(activate(api, "default", new))
        run_job(api, "rescore")
        return commit

    monkeypatch.setattr(drift, "reprocess", overtaken)
    send_the_next_reference(api)
    revised = listed(api)[0]
    assert (revised["revision"], revised["result"]["model"]) == (2, new)


def test_a_long_import_follows_an_activation(sqlite_api):
    api, model = sqlite_api, upload(sqlite_api, model_file())

    def read():
        ok(activate(api, "default", model))
        return rock_file()

    importing.import_files(
        api.app.state.site, "default", [SourceFile("a.sig", read)], Grouping(), CLI
    )
    assert listed(api)[0]["result"]["model"] == model


def test_another_models_results_are_marked_and_silence_no_warning(api, ore):
    (grid, rows, grades), ids = ore, [f"A-{n}" for n in range(20)]
    send_files(api, {"t.csv": table_bytes({"id": ids}, grid, rows[:20])}, "demo")
    ok(post(api, "demo", "STD", rows[20], purpose="standard"), 201)
    ok(send_assays(api, "demo", assay_sheet(ids, grades[:20] + 0.5)))
    before = get(api, "campaigns/demo/quality")
    assert before["warnings"] and all(each["by_active_model"] for each in listed(api, "demo"))

    other = upload(api, model_file())
    run_job(api, "rescore", campaign="demo", model=other)
    assert get(api, "campaigns/demo/quality") == before
    assert not any(each["by_active_model"] for each in listed(api, "demo"))
    ok(activate(api, "demo", other))
    assert all(each["by_active_model"] for each in listed(api, "demo"))


def test_a_scan_from_before_the_first_model_asks_for_a_rescore(sqlite_api):
    api = sqlite_api
    send_files(api, {"a.sig": rock_file()})
    ok(activate(api, "default", upload(api, model_file())))
    (row,) = rows_of(export(api, "default"))
    assert "no copper model" not in row["message"] and "Re-score" in row["message"]
    assert (row["status"], row["by_active_model"]) == ("uncalibrated", "False")
