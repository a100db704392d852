"""A failed check, or drift, stops the calls."""

import json
from unittest.mock import ANY

import numpy as np
import pytest
from sqlalchemy import update
from typer.testing import CliRunner

from app.checks.holding import UNRELATED_ACTIONS
from app.cli.main import cli
from app.domain.events import Event
from app.domain.recipe import Recipe
from app.ingest.averaging import average
from app.store import tables
from drivers.formats.reading import read_file
from drivers.simulator.scene import grade_of
from models import modelfile
from models.training import train
from tests.app.api.user import (
    activate,
    assay_sheet,
    configure,
    create,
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
from tests.app.service import OPERATOR_KEY, client, problem, run_job

HOLDS = "/api/v1/admin/campaigns/demo/holds"


def held(api, campaign="demo"):
    found = listed(api, campaign, status="ok", decision="send_to_lab")
    return sorted(each["sample_id"] for each in found if each["result"]["reason"])


@pytest.fixture
def rocks(ore):
    """Spectra of about these grades."""
    return {pct: ore[1][np.abs(ore[2] - pct).argmin()] for pct in (0.5, 1.0, 1.6)}


def scanner(api, rocks):
    configure(api, "demo", standards={"STD": 1.0, "LOW": 0.5})
    return lambda name, pct=1.6, **more: ok(post(api, "demo", name, rocks[pct], **more), 201)


def test_a_failed_standard_holds_the_scans_between_the_good_ones(api, env, rocks, tmp_path):
    scan = scanner(api, rocks)
    scan("before"), scan("STD", 1.0)
    assert scan("since")["answer"] == "ore"
    failed = scan("STD", 1.6)
    result = scan("after", hole="H", from_m=0, to_m=2)["result"]
    assert (result["status"], result["reason"]) == ("ok", "failed_check")
    assert (result["decision"], result["model_decision"]) == ("send_to_lab", "ore")
    assert "'STD' read 1." in result["message"]
    predicted = api.post(
        "/api/v1/predict/copper?campaign=demo", json={"spectra": [rocks[1.6].tolist()]}
    )
    assert ok(predicted)["reason"] == ["failed_check"]

    out = tmp_path / "intervals.csv"
    CliRunner().invoke(cli, ["export", "--intervals", "--campaign=demo", f"--out={out}"], env=env)
    assert [row["decision"] for row in rows_of(out.read_bytes())] == ["send_to_lab"]

    scan("LOW", 0.5), scan("still")  # Another standard can't show that fault to be gone.
    scan("STD", 1.0)
    assert scan("later")["answer"] == "ore"
    assert held(api) == ["after", "since", "still"]
    assert get(api, "campaigns/demo/next")["warnings"] == []

    ok(send_assays(api, "demo", assay_sheet(["since"], [0.2])))
    (decided,) = listed(api, "demo", sample_id="since")
    assert (decided["answer"], decided["result"]["reason"]) == ("waste", None)
    (hold,) = get(api, "campaigns/demo/holds")["holds"]
    assert (hold["id"], hold["scans"]) == (failed["id"], 2)

    path = f"/api/v1/measurements/{failed['id']}"
    ok(api.post(f"{path}/void", json={"reason": "wrong bag"}))
    assert held(api) == []
    ok(api.post(f"{path}/unvoid", json={"reason": "right bag"}))
    assert held(api) == ["after", "still"]
    configure(api, "demo", standards={"STD": 1.6})  # Now it is the other two that failed.
    assert {"before", "later"} <= {*held(api)}


def test_an_admin_overrides_a_hold_on_the_record_until_the_next_failure(
    sqlite_api, sqlite_env, rocks
):
    api, scan = sqlite_api, scanner(sqlite_api, rocks)
    scan("STD", 1.0), scan("A")
    refused = ok(post(api, "demo", "STD", rocks[1.0][::-1]), 201)
    assert refused["result"]["status"] == "out_of_domain" and held(api) == ["A"]
    url, why = f"{HOLDS}/{refused['id']}/release", {"reason": "The standard was wet"}
    with client(api.base_url, OPERATOR_KEY) as operator:
        problem(operator.post(url, json=why), 403, "needs_admin")
    (release,) = ok(api.post(url, json=why))["releases"]
    assert (release["actor"], release["detail"]["reason"]) == ("admin", why["reason"])
    problem(api.post(url, json=why), 409, "no_such_hold")
    assert scan("B")["answer"] == "ore" and held(api) == []

    again = scan("STD", 1.6)
    assert held(api) == ["A", "B"]
    with api.app.state.site.write() as connection:  # As an upgrade leaves it.
        connection.execute(update(tables.campaigns).values(holds=None))
    words = ["holds", "--campaign", "demo"]
    assert (
        json.loads(CliRunner().invoke(cli, words, env=sqlite_env).stdout)["holds"][0]["scans"] == 2
    )
    CliRunner().invoke(cli, [*words, "--release", again["id"], "--reason", "x"], env=sqlite_env)
    assert held(api) == []


def test_a_standard_that_was_never_recognised_holds_until_it_is_overridden_once(sqlite_api, rocks):
    api, scan = sqlite_api, scanner(sqlite_api, rocks)
    scan("A")
    powder = ok(post(api, "demo", "STD", rocks[1.0][::-1]), 201)
    scan("LOW", 0.5)
    assert "never recognised standard 'STD'" in scan("B")["result"]["message"]
    assert held(api) == ["A", "B"]
    ok(api.post(f"{HOLDS}/{powder['id']}/release", json={"reason": "A certified powder"}))
    ok(post(api, "demo", "STD", rocks[1.0][::-1]), 201)
    assert scan("C")["answer"] == "ore" and held(api) == []
    (warning,) = get(api, "campaigns/demo/next")["warnings"]
    assert "never recognised standard 'STD'" in warning


def test_the_events_that_need_no_review_exist():
    assert {object.__new__(kind).action for kind in Event.__subclasses__()} > (UNRELATED_ACTIONS)


def model_of_files(count):
    ids = [f"rock-{n}" for n in range(count)]
    scans = [read_file("a.sig", rock_file(id_, n)) for n, id_ in enumerate(ids)]
    signals = [average([scan], Recipe(), 600) for scan in scans]
    rows, grades = np.array([each.values for each in signals]), np.array([*map(grade_of, ids)])
    options = {"target_name": "copper", "copper_unit": "pct", "method": "pls"}
    grid = signals[0].wavelengths_nm
    return modelfile.dump(train(rows, grades, wavelengths_nm=grid, ids=ids, **options))


def test_files_are_held_by_when_they_were_scanned_and_a_spoilt_check_proves_nothing(sqlite_api):
    api, names = sqlite_api, sorted((f"rock-{n}" for n in range(30)), key=grade_of)
    true, wrong = names[8], names[24]
    create(api, "pit", cutoff_pct=0.4, standards={"STD": grade_of(true)})
    ok(activate(api, "pit", upload(api, model_of_files(30))))
    day = ["A", true, "B", "stale", "C", wrong, "D", "stale", "E", true, "F"]
    for index in np.random.default_rng(1).permutation(len(day)).tolist():
        what, at_s = day[index], 20 * index + 20
        if len(what) == 1:
            send_files(api, {f"{what}.sig": rock_file(wrong, at_s)}, "pit")
        else:
            rock, reference_at_s = (true, -900) if what == "stale" else (what, 0)
            send_files(api, {"STD.sig": rock_file(rock, at_s, reference_at_s)}, "pit")
    assert len(listed(api, "pit", purpose="standard", status="stale_reference")) == 2
    assert held(api, "pit") == ["B", "C", "D", "E"]

    ok(activate(api, "pit", upload(api, model_file())))
    assert held(api, "pit") == ["B", "C", "D", "E"]


def test_a_check_speaks_for_its_own_instrument(sqlite_api, rocks):
    scan = scanner(sqlite_api, rocks)
    scan("STD", 1.6, instrument="ONE"), scan("STD", 1.0, instrument="TWO")
    scan("one", instrument="ONE"), scan("two", instrument="TWO"), scan("unnamed")
    found = {
        e["sample_id"]: e["result"]["reason"] for e in listed(sqlite_api, "demo", purpose="sample")
    }
    assert found == {"one": "failed_check", "two": None, "unnamed": "failed_check"}


def test_drift_holds_every_grade_until_there_is_a_new_model(sqlite_api, ore):
    api, (grid, rows, grades), ids = sqlite_api, ore, [f"A-{n}" for n in range(60)]
    send_files(api, {"t.csv": table_bytes({"id": ids}, grid, rows[:60])}, "demo")

    def certificate(start, stop, more_pct):
        sheet = assay_sheet(ids[start:stop], grades[start:stop] + more_pct)
        preview, stored = (ok(send_assays(api, "demo", sheet, dry_run=d)) for d in (True, False))
        for report in (preview, stored):
            assert any("model has drifted" in each for each in report["warnings"]) == bool(
                held(api)
            )
        assert preview["verdicts"] == [stored["verdicts"][0] | {"at": ANY}]
        return held(api)

    assert certificate(0, 3, 0.5) == []
    assert certificate(3, 12, 0.5) == sorted(ids[12:])
    assert certificate(12, 42, 0) == sorted(ids[42:])
    assert ok(post(api, "demo", "new", rows[70], grid), 201)["result"]["reason"] == "drift"

    first = get(api, "campaigns/demo")["copper_model"]
    ok(api.post(f"{HOLDS}/{first}/release", json={"reason": "The laboratory erred"}))
    assert certificate(42, 44, 0) == get(api, "campaigns/demo/quality")["warnings"] == []
    assert certificate(44, 52, 0.5) == [*ids[52:], "new"]

    ok(activate(api, "demo", run_job(api, "calibrate", campaign="demo", method="pls")["model"]))
    assert ok(post(api, "demo", "newer", rows[0], grid), 201)["result"]["reason"] is None
    assert held(api) == [*ids[52:], "new"]
    problem(api.post(f"{HOLDS}/{first}/release", json={"reason": "x"}), 409, "rescore_needed")
    run_job(api, "rescore", campaign="demo")
    assert held(api) == get(api, "campaigns/demo/holds")["holds"] == []


def test_marking_a_refused_standard_as_a_rescan_lifts_its_hold(sqlite_api, rocks):
    api, scan = sqlite_api, scanner(sqlite_api, rocks)
    scan("STD", 1.0), scan("rock")
    refused = ok(post(api, "demo", "STD", rocks[1.0][::-1]), 201)
    assert held(api) == ["rock"]
    marking = {"measurements": [refused["id"]], "condition": "wet"}
    ok(api.put("/api/v1/campaigns/demo/rescans", json=marking))
    assert held(api) == []


def test_a_comparison_with_the_active_model_keeps_holds_and_assays(api, rocks):
    scan = scanner(api, rocks)
    scan("free"), scan("STD", 1.0), scan("held"), scan("assayed"), scan("STD", 1.6)
    ok(send_assays(api, "demo", assay_sheet(["assayed"], [0.2])))
    model = get(api, "campaigns/demo")["copper_model"]
    moves = get(api, "admin/campaigns/demo/comparison", model=model)["moves"]
    found = {(each["before"], each["after"]): each["count"] for each in moves}
    counts = {"check": 2, "ore": 1, "send_to_lab": 1, "waste": 1}
    assert found == {(word, word): count for word, count in counts.items()}
