import numpy as np
import pytest

from drivers.simulator.ore import simulate
from models import modelfile
from models.training import train
from tests.app.api.user import (
    activate,
    assay_sheet,
    configure,
    get,
    listed,
    model_file,
    ok,
    post,
    send_assays,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import problem


def prompt(api):
    return get(api, "campaigns/demo/next")


def test_the_filled_demo_is_alive_simulated_and_healthy(api):
    count = ok(api.post("/api/v1/admin/demo"), 201)["measurements"]
    problem(api.post("/api/v1/admin/demo"), 409, "already_filled")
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
    ok(send_assays(api, "demo", assay_sheet(ids[20:], grades[20:])))
    assert prompt(api)["warnings"] == []

    # The oldest scans, whose assays come last.
    report = ok(send_assays(api, "demo", assay_sheet(ids[:12], grades[:12] + 0.5)))
    (verdict,) = report["verdicts"]
    assert (verdict["verdict"], verdict["samples"]) == ("disagrees", 12)
    assert verdict["bias_pct"] == pytest.approx(0.5, abs=0.06)
    assert "drifted" in report["warnings"][0]
    certificates = get(api, "campaigns/demo/quality")["certificates"]
    assert [each["verdict"] for each in certificates] == ["disagrees", "agrees"]
    drifted, uncovered = prompt(api)["warnings"]
    assert "more" in drifted and "interval" in uncovered
    accuracy = get(api, "campaigns/demo/quality")["accuracy"]
    assert accuracy["bias_pct"] == pytest.approx(0.5 * 12 / 112, abs=0.02)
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

    def check(row, name="STD"):
        ok(post(api, "demo", name, row, purpose="standard", qc_of=name), 201)
        return prompt(api)["warnings"]

    for light in (1, 1.01, 0.99, 1.005, 0.995, 1.01):
        assert check(rows[true] * light) == []
    assert "'STD'" in check(rows[richer], "std")[0].upper()
    (chart,) = get(api, "campaigns/demo/quality")["charts"]
    assert (chart["name"], chart["in_control"]) == ("STD", False)
    assert check(rows[true]) == []
    assert "no longer recognises" in check(rows[true][::-1])[0]
    assert "no longer recognises" in check(rows[richer], "OTHER")[0]


def scanned(api, ore, count):
    ids = [f"A-{n}" for n in range(count)]
    send_files(api, {"t.csv": table_bytes({"id": ids}, ore[0], ore[1][:count])}, "demo")
    return ids


def test_an_assay_over_range_is_a_lower_bound(sqlite_api, ore):
    api = sqlite_api
    scanned(api, ore, 60)
    waste, rich = (listed(api, "demo", decision=call)[:10] for call in ("waste", "ore"))
    ok(send_assays(api, "demo", assay_sheet_of(rich, ">1")))
    quality = get(api, "campaigns/demo/quality")
    assert (quality["accuracy"]["coverage"], quality["accuracy"]["bias_pct"]) == (1, None)
    assert not quality["warnings"] and api.get("/quality?campaign=demo").is_success

    ok(send_assays(api, "demo", assay_sheet_of(waste, ">1")))
    quality = get(api, "campaigns/demo/quality")
    accuracy, least = quality["accuracy"], [1 - each["result"]["copper_pct"] for each in waste]
    assert (accuracy["ore_called_waste"], accuracy["over_range"]) == (10, 20)
    assert (accuracy["coverage"], accuracy["bias_pct"]) == (0.5, pytest.approx(np.mean(least)))
    assert quality["warnings"]


def assay_sheet_of(measurements, text):
    return ("Sample,Cu %\n" + "".join(f"{e['sample_id']},{text}\n" for e in measurements)).encode()


def test_an_uploaded_model_hides_only_the_assays_that_it_learnt(sqlite_api, ore):
    api, (grid, rows, grades) = sqlite_api, simulate(60, 1)
    ids = [f"R-1-{n}" for n in range(20)]  # The first ten are the model's own rock.
    rows, grades = np.vstack([rows[:10], ore[1][:10]]), np.r_[grades[:10], ore[2][:10]]
    ok(activate(api, "default", upload(api, model_file())))
    send_files(api, {"t.csv": table_bytes({"id": ids}, grid, rows)})
    ok(send_assays(api, "default", assay_sheet(ids, grades)))
    graded = {each["sample_id"] for each in listed(api, status="ok")}
    points = get(api, "campaigns/default/quality")["accuracy"]["points"]
    assert {point["sample_id"] for point in points} == graded & {*ids[10:]} != set()


def test_another_analyte_has_its_own_checks_and_stops_no_call(sqlite_api, ore):
    api, (grid, rows, grades) = sqlite_api, simulate(60, 1)
    ids = [f"M-{n}" for n in range(60)]
    options = {"target_name": "Mo", "analyte": "Mo", "unit": "ppm", "method": "pls"}
    model = train(rows, 200 * grades, wavelengths_nm=grid, ids=ids, **options)
    ok(activate(api, "demo", upload(api, modelfile.dump(model))))
    ids = scanned(api, ore, 20)
    ok(post(api, "demo", "STD", ore[1][0], grid, purpose="standard"), 201)
    found = np.c_[ore[2], 200 * ore[2] + 100][:20]
    report = ok(send_assays(api, "demo", table_bytes({"Sample": ids}, ["Cu %", "Mo ppm"], found)))
    verdicts = {each["analyte"]: each["verdict"] for each in report["verdicts"]}
    assert verdicts == {"Cu": "agrees", "Mo": "disagrees"}
    quality = get(api, "campaigns/demo/quality")
    molybdenum = quality["analytes"]["Mo"]
    assert molybdenum["accuracy"]["bias_pct"] == pytest.approx(0.01, abs=0.002)
    assert [chart["name"] for chart in molybdenum["charts"]] == ["STD"]
    assert "ppm Mo more" in quality["warnings"][0]
    assert get(api, "campaigns/demo/holds")["holds"] == []
    assert "Mo: Against the laboratory" in api.get("/quality?campaign=demo").text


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


def test_a_blank_is_known_by_its_id_through_every_door(sqlite_api, ore):
    api, (grid, rows, grades) = sqlite_api, ore
    rich = rows[grades.argsort()[-20:-16]]
    table = table_bytes({"id": ["BLANK-1", "BLK12-003", "Blanket 4"]}, grid, rich[:3])
    send_files(api, {"t.csv": table}, "demo")
    ok(post(api, "demo", "my blank", rich[3]), 201)
    ok(post(api, "demo", "blank 5", rich[3], purpose="sample"), 201)
    blanks = listed(api, "demo", purpose="blank")
    assert {each["sample_id"] for each in blanks} == {"BLANK-1", "my blank"}
    assert "outside its limits" in prompt(api)["warnings"][0]


def test_a_blank_that_is_no_longer_graded_is_warned_of(sqlite_api, ore):
    api, leaf = sqlite_api, np.where(ore[0] < 700, 0.05, 0.5)
    ok(post(api, "demo", "blank 1", leaf), 201)
    assert prompt(api)["warnings"] == []
    ok(post(api, "demo", "blank 2", simulate(20, seed=1, richness=0)[1].mean(axis=0)), 201)
    assert prompt(api)["warnings"] == []
    ok(post(api, "demo", "blank 3", leaf), 201)
    assert "got no grade" in prompt(api)["warnings"][0]
