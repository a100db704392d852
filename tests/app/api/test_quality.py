import numpy as np
import pytest

from tests.app.api.user import (
    assay_sheet,
    configure,
    get,
    listed,
    ok,
    post,
    refused,
    send_assays,
    send_files,
    table_bytes,
)


def prompt(api):
    return get(api, "campaigns/demo/next")


def test_the_filled_demo_is_alive_simulated_and_healthy(api):
    count = ok(api.post("/api/v1/admin/demo"), 201)["measurements"]
    assert "already" in refused(api.post("/api/v1/admin/demo"), 409)
    found = listed(api, "demo")
    assert len(found) == count
    assert all(each["simulated"] and each["sample_id"].startswith("SIM-") for each in found)
    assert get(api, "campaigns/demo/tally").keys() >= {"ore", "waste", "send_to_lab"}
    quality = get(api, "campaigns/demo/quality")
    assert quality["warnings"] == []
    assert 0.8 < quality["accuracy"]["coverage"] <= 1
    assert {chart["purpose"] for chart in quality["charts"]} == {"standard", "blank"}
    assert 0 < quality["precision"]["relative_sd"] < 0.1
    assert np.std([point["copper_pct"] for point in quality["charts"][0]["points"]]) > 0.002


def test_drift_against_the_laboratory_reaches_the_technician(sqlite_api, ore):
    api, (grid, rows, grades) = sqlite_api, ore
    ids = [f"A-{n}" for n in range(120)]
    send_files(api, {"t.csv": table_bytes({"id": ids}, grid, rows)}, "demo")
    ok(send_assays(api, "demo", assay_sheet(ids[:100], grades[:100])))
    assert prompt(api)["warnings"] == []

    ok(send_assays(api, "demo", assay_sheet(ids[100:], grades[100:] + 0.5)))
    drifted, uncovered = prompt(api)["warnings"]
    assert "more" in drifted and "interval" in uncovered
    accuracy = get(api, "campaigns/demo/quality")["accuracy"]
    assert accuracy["bias_pct"] == pytest.approx(0.5 * 20 / 120, abs=0.02)
    ore_by_assay = listed(api, "demo", decision="ore")
    missed = [each for each in ore_by_assay if each["result"]["model_decision"] == "waste"]
    assert (accuracy["ore_called_waste"], accuracy["waste_called_ore"]) == (len(missed), 0)
    assert missed


@pytest.mark.parametrize("certified", [True, False])
def test_a_standard_that_moves_is_out_of_control_until_it_reads_true(sqlite_api, ore, certified):
    api, (_, rows, grades) = sqlite_api, ore
    true, richer = (np.abs(grades - grade).argmin() for grade in (1.0, 1.6))
    if certified:
        configure(api, "demo", standards={"STD": grades[true]})

    def check(row):
        ok(post(api, "demo", "Q", row, purpose="standard", qc_of="STD"), 201)
        return prompt(api)["warnings"]

    for light in (1, 1.01, 0.99, 1.005, 0.995, 1.01):
        assert check(rows[true] * light) == []
    assert "'STD'" in check(rows[richer])[0]
    assert check(rows[true]) == []
    assert "no longer recognises" in check(rows[true][::-1])[0]


def test_duplicates_give_the_precision(sqlite_api, ore):
    rows = ore[1]
    first = ok(post(sqlite_api, "demo", "A", rows[0]), 201)
    again = ok(post(sqlite_api, "demo", "B", rows[1], purpose="duplicate", qc_of="A"), 201)
    apart = abs(first["result"]["copper_pct"] - again["result"]["copper_pct"])
    precision = get(sqlite_api, "campaigns/demo/quality")["precision"]
    assert precision["sd_pct"] == pytest.approx(apart / 2**0.5)


def test_checks_fall_due_in_turn_and_take_numbers_from_the_series(api, ore):
    configure(api, "demo", qc_interval=2)
    assert prompt(api)["next_sample_id"] is None
    ok(post(api, "demo", "B-098", ore[1][0]), 201)
    for _ in range(9):
        offer = prompt(api)
        purpose = offer["check_due"] or "sample"
        ok(post(api, "demo", offer["next_sample_id"], ore[1][0], purpose=purpose), 201)
    found = listed(api, "demo")
    assert [each["sample_id"] for each in found] == [f"B-{n:03}" for n in range(98, 108)]
    assert [each["purpose"] for each in found[2::3]] == ["standard", "blank", "duplicate"]
    assert sum(each["purpose"] == "sample" for each in found) == 7
