"""From uncalibrated scans to decisions, by way of the laboratory."""

from collections import Counter

import numpy as np

from drivers.simulator.scene import grade_of
from tests.app.api.user import (
    activate,
    assay_sheet,
    create,
    export,
    get,
    listed,
    model_file,
    ok,
    r2,
    rock_file,
    rows_of,
    send_assays,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import problem, run_job


def scan_all(api, ore, ids, campaign="default"):
    table = table_bytes({"id": ids}, ore[0], ore[1][: len(ids)])
    assert send_files(api, {"scans.csv": table}, campaign)["imported"] == len(ids)


def test_a_site_is_calibrated_from_its_own_instrument_files(api):
    ids = [f"P-{n:03}" for n in range(90)]
    create(api, "pit", cutoff_pct=1.0)
    files = {f"{id_}.sig": rock_file(id_, at_s=n) for n, id_ in enumerate(ids)}
    send_files(api, files | {"stale.sig": rock_file(at_s=700)}, "pit")
    assert get(api, "campaigns/pit/tally") == {"uncalibrated": 90, "stale_reference": 1}
    problem(api.post("/api/v1/admin/calibrate", json={"campaign": "pit"}), 409, "no_assays")

    picks = get(api, "campaigns/pit/lab-list", count=40)
    sent = [pick["sample_id"] for pick in picks]
    assert len({*sent} & {*ids}) == 40
    assert sum(pick["why"] == "random" for pick in picks) == 8
    assert get(api, "campaigns/pit/lab-list", count=40) == picks
    ok(send_assays(api, "pit", assay_sheet([*sent, "stale"], [*map(grade_of, sent), 9])))
    rest = [pick["sample_id"] for pick in get(api, "campaigns/pit/lab-list", count=100)]
    assert sorted(rest + sent) == ids

    job = run_job(api, "calibrate", campaign="pit")
    assert job["state"] == "done" and "Left out" in job["message"]
    model, card = job["model"], get(api, f"admin/models/{job['model']}")["card"]
    assert (card["simulated"], card["figures"]["samples"]) == (False, 40)
    assert get(api, "campaigns/pit")["copper_model"] is None

    foreseen = get(api, "admin/campaigns/pit/comparison", model=model)
    ok(activate(api, "pit", model))
    run_job(api, "rescore", campaign="pit")
    foretold = Counter(m["after"] for m in foreseen["moves"] for _ in range(m["count"]))
    assert get(api, "campaigns/pit/tally") == foretold
    results = {each["sample_id"]: each["result"] for each in listed(api, "pit")}
    assert r2([results[id_]["copper_pct"] for id_ in rest], [*map(grade_of, rest)]) > 0.85

    assert get(api, "campaigns/pit/quality")["accuracy"] is None
    ok(send_assays(api, "pit", assay_sheet(rest, [*map(grade_of, rest)])))
    quality = get(api, "campaigns/pit/quality")
    assert {point["sample_id"] for point in quality["accuracy"]["points"]} <= {*rest}
    assert quality["accuracy"]["rmse_pct"] < 0.2 and quality["warnings"] == []


def test_a_comparison_foretells_a_rescore_and_a_rollback_undoes_it(sqlite_api, ore):
    api, rollback = sqlite_api, "/api/v1/admin/campaigns/pit/rollback"
    first, second = upload(api, model_file()), upload(api, model_file(seed=2))
    create(api, "pit", cutoff_pct=1.0)
    ok(activate(api, "pit", first))
    problem(api.post(rollback), 409, "nothing_to_roll_back")
    scan_all(api, ore, [f"A-{n}" for n in range(120)], "pit")
    before = [each["result"] for each in listed(api, "pit")]

    foreseen = get(api, "admin/campaigns/pit/comparison", model=second)
    ok(activate(api, "pit", second))
    run_job(api, "rescore", campaign="pit")
    pairs = list(zip(before, (each["result"] for each in listed(api, "pit")), strict=True))
    assert foreseen["change_decision"] == sum(a["decision"] != b["decision"] for a, b in pairs) > 0
    grades = np.array([(a["copper_pct"], b["copper_pct"]) for a, b in pairs], float)
    assert foreseen["change_side"] == ((grades - 1).prod(axis=1) < 0).sum()

    assert ok(api.post(rollback))["copper_model"] == first
    run_job(api, "rescore", campaign="pit")
    assert [each["result"] for each in listed(api, "pit")] == before
    events = [(e["action"], e["actor"]) for e in get(api, "campaigns/pit/events")]
    assert events.count(("model_activated", "admin")) == 2
    assert events.count(("model_rolled_back", "admin")) == 1


def test_too_few_assays_fail_the_job_and_simulated_ones_calibrate_no_real_site(sqlite_api, ore):
    ids = [f"SIM-{n}" for n in range(30)] + [f"A-{n}" for n in range(5)]
    scan_all(sqlite_api, ore, ids)
    ok(send_assays(sqlite_api, "default", assay_sheet(ids, ore[2][:35])))
    job = run_job(sqlite_api, "calibrate")
    assert (job["state"], job["model"]) == ("failed", None)
    assert "too few samples: 5" in job["message"]
    assert [row["id"] for row in rows_of(export(sqlite_api, "default", "training"))] == ids[30:]


def test_measurements_are_searched_and_paged(api, ore):
    ids = ["A_1", "AB1", "100%", "Ñandú-1", *(f"B-{n}" for n in range(7))]
    scan_all(api, ore, ids)
    for filters, expected in (
        ({"search": "a_"}, ["A_1"]),
        ({"search": "%"}, ["100%"]),
        ({"search": "Ñandú"}, ["Ñandú-1"]),
        ({"sample_id": "ab1"}, ["AB1"]),
        ({"kind": "sonar"}, []),
        ({"status": "uncalibrated", "since": "2020-01-01", "until": "2999-01-01"}, ids),
    ):
        assert [each["sample_id"] for each in listed(api, **filters)] == expected
    seen, paging = [], {}
    while paging is not None:
        page = get(api, "measurements", limit=4, **paging)
        assert page["total"] == len(ids)
        seen += [each["sample_id"] for each in page["items"]]
        paging = page["next"] and {"before": page["next"]}
    assert seen == ids[::-1]
    problem(api.get("/api/v1/measurements?status=good"), 422, "invalid_fields")
    problem(api.get("/api/v1/measurements/none"), 404, "no_such_measurement")
