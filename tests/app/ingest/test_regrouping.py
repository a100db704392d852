"""Regrouping and undoing keep what people did to an import's measurements."""

import pytest

from app.ingest import drift, importing
from tests.app.api.user import (
    assay_sheet,
    file_names,
    listed,
    ok,
    rock_file,
    send_assays,
    send_files,
)
from tests.app.service import problem


def series(rock, *seconds):
    return {f"{rock}_{second:03}.sig": rock_file(rock, second) for second in seconds}


def regroup(api, report, **grouping):
    return api.post(f"/api/v1/imports/{report['import_id']}/regroup", json=grouping)


def undo(api, report):
    return api.post(f"/api/v1/imports/{report['import_id']}/undo")


def correct(api, name, **fields):
    (found,) = listed(api, sample_id=name)
    return api.patch(f"/api/v1/measurements/{found['id']}", json={"reason": "r"} | fields)


def places(api):
    return {e["sample_id"]: (e["hole"], e["from_m"], e["purpose"]) for e in listed(api)}


def test_corrected_ids_stay_and_details_follow_the_scans(sqlite_api):
    api = sqlite_api
    first = send_files(api, series("a", 1, 2, 3) | series("b", 4, 5))
    ok(correct(api, "a_001", hole="DH1", from_m=2))
    ok(correct(api, "a_003", sample_id="c"))
    ok(correct(api, "b_005", purpose="blank"))
    problem(correct(api, "b_005", from_m=-1), 422, "negative_depth")
    ok(send_assays(api, "default", assay_sheet(["a_002"], [0.5])))

    second = ok(regroup(api, first, group_by="name"))
    assert places(api) == {
        "a": ("DH1", 2, "sample"),
        "b": (None, None, "blank"),
        "c": (None, None, "sample"),
    }
    assert dict(file_names(api))["a"] == ["a_001.sig", "a_002.sig"]
    notes = {each["file"]: each["message"] for each in second["notes"]}
    assert notes.keys() == {"c", "a_002"} and "assay" in notes["a_002"]

    split = ok(regroup(api, second))
    assert places(api)["a_001"] == (None, None, "sample")
    assert ["hole and depths" in each["message"] for each in split["notes"]] == [True]


def test_scans_at_different_depths_are_not_regrouped_into_one(sqlite_api):
    first = send_files(sqlite_api, series("a", 1, 2))
    for depth in (1, 2):
        ok(correct(sqlite_api, f"a_00{depth}", from_m=depth))
    problem(regroup(sqlite_api, first, group_by="name"), 409, "cannot_regroup")


def test_a_voided_scan_keeps_its_place_in_the_series(sqlite_api):
    api = sqlite_api
    first = send_files(api, series("a", 1, 2, 3, 4, 5, 6))
    for each in listed(api)[0:3:2]:
        ok(api.post(f"/api/v1/measurements/{each['id']}/void", json={"reason": "r"}))
    ok(regroup(api, first, repeats=2))
    groups = [names for _, names in file_names(api)]
    assert groups == [["a_002.sig"], ["a_004.sig"], ["a_005.sig", "a_006.sig"]]


def test_an_import_is_not_undone_while_its_regrouping_holds_its_scans(sqlite_api):
    api = sqlite_api
    first = send_files(api, series("a", 1, 2), condition="wet")
    second = ok(regroup(api, first, group_by="name"))
    assert listed(api)[0]["condition"] == "wet"
    problem(undo(api, first), 409, "replaced_since")
    ok(undo(api, second))
    assert ok(undo(api, first))["voided"] == 2 and not listed(api)


def test_an_import_that_is_cut_short_and_run_again_is_undone_as_one(api):
    older = series("old", 1)
    kept = send_files(api, older)
    first = send_files(api, older | series("a", 2), more_to_come=True)
    assert send_files(api, series("a", 2), group_by="name")["import_id"] != first["import_id"]
    again = send_files(api, older | series("a", 2, 3))
    assert again["import_id"] == first["import_id"] != kept["import_id"]
    (past,) = (e for e in ok(api.get("/api/v1/imports")) if e["id"] == first["import_id"])
    assert (past["measurements"], past["finished"]) == (2, True)
    assert ok(undo(api, again))["voided"] == 2
    assert list(places(api)) == ["old_001"]


@pytest.mark.parametrize("count", [1, 3], ids=["before its last words", "before its next run"])
def test_undoing_an_import_that_is_running_stops_it(api, monkeypatch, count):
    def undo_meanwhile(*_):
        (running,) = ok(api.get("/api/v1/imports"))
        ok(undo(api, {"import_id": running["id"]}))

    monkeypatch.setattr(importing, "_BYTES_PER_COMMIT", 1)
    monkeypatch.setattr(drift, "correct_around", undo_meanwhile)
    files = [("files", each) for each in series("a", *range(count)).items()]
    problem(api.post("/api/v1/imports", files=files), 409, "import_closed")
    (past,) = ok(api.get("/api/v1/imports"))
    assert (past["undone"], past["measurements"], listed(api)) == (True, 1, [])
