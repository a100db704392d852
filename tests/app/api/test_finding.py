import sqlite3
from datetime import UTC, datetime, timedelta

from app.domain.filters import Filters
from app.store import search
from tests.app.api.user import (
    create,
    export,
    get,
    listed,
    ok,
    post,
    rock_file,
    rows_of,
    send_files,
    table_bytes,
)
from tests.app.service import problem
from tests.drivers.files import NOON


def test_the_day_scanned_is_the_users_own_and_a_hole_is_exact(api, ore):
    def ids(**filters):
        found = [each["sample_id"] for each in listed(api, **filters)]
        assert [row["sample_id"] for row in rows_of(export(api, "default", **filters))] == found
        return found

    stored = ok(post(api, "default", "A", ore[1][0], hole="DH1"), 201)["created_at"]
    ok(post(api, "default", "B", ore[1][1], hole="DH10"), 201)
    send_files(api, {"C.sig": rock_file()})
    assert ids(hole="dh1") == ["A"]
    # These two zones never share a date.
    for zone, other, hours in (("Etc/GMT-14", "Etc/GMT+12", 14), ("Etc/GMT+12", "Etc/GMT-14", -12)):
        day = (datetime.fromisoformat(stored).astimezone(UTC) + timedelta(hours=hours)).date()
        on_it = {"scanned_since": day, "scanned_until": day, "sample_id": "A"}
        assert (ids(**on_it, time_zone=zone), ids(**on_it, time_zone=other)) == (["A"], [])
        assert ids(scanned_since=NOON.date(), scanned_until=NOON.date(), time_zone=zone) == ["C"]
    assert len(ids(scanned_since="0001-01-01", scanned_until="9999-12-31")) == 3
    problem(api.get("/api/v1/measurements?time_zone=Chile/Mine"), 422, "invalid_fields")


def test_a_campaign_is_renamed_archived_and_reopened(api, ore):
    def admin(campaign, action, **body):
        return api.post(f"/api/v1/admin/campaigns/{campaign}/{action}", json=body or None)

    create(api, "pit")
    ok(post(api, "pit", "A", ore[1][0]), 201)
    problem(admin("pit", "rename", name="DEMO"), 409, "name_taken")
    problem(admin("default", "rename", name="main"), 409, "standing_campaign")
    problem(admin("demo", "archive"), 409, "standing_campaign")
    ok(admin("pit", "rename", name="Pit"))
    problem(post(api, "pit", "B", ore[1][1]), 404, "no_such_campaign")

    assert ok(admin("Pit", "archive"))["archived"]
    problem(post(api, "Pit", "B", ore[1][1]), 409, "campaign_archived")
    sent = api.post("/api/v1/imports?campaign=Pit", files={"files": ("a.sig", rock_file())})
    problem(sent, 409, "campaign_archived")
    assert [each["sample_id"] for each in listed(api, "Pit")] == ["A"]
    ok(admin("Pit", "reopen"))
    ok(post(api, "Pit", "B", ore[1][1]), 201)
    actions = [each["action"] for each in get(api, "campaigns/Pit/events")]
    assert actions[:3] == ["campaign_reopened", "campaign_archived", "campaign_renamed"]


def test_a_long_list_needs_no_more_variables_than_a_short_one(sqlite_api, ore):
    grid, rows, _ = ore
    send_files(sqlite_api, {"t.csv": table_bytes({"id": range(len(rows))}, grid, rows)}, "demo")
    site = sqlite_api.app.state.site
    with site.read() as connection:
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, len(rows) // 2)
        found = search.newest(connection, site.campaign("demo"), Filters(), 40_000)
    assert len(found) == len(rows)
