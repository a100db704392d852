import asyncio
import io
import json

import httpx
import numpy as np
import pytest
from fastapi import Depends, FastAPI

from app.api import problems, signals
from app.api.hot_route import HotRoute
from app.api.router import Router, built
from app.errors import ConflictError
from tests.app.api.user import (
    activate,
    as_json,
    configure,
    detail,
    get,
    listed,
    model_file,
    ok,
    post,
    r2,
    rows_of,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import orelight, problem


def predict(api, rows, wavelengths_nm=None, campaign="demo"):
    body = {"spectra": as_json(rows)}
    if wavelengths_nm is not None:
        body["wavelengths_nm"] = as_json(wavelengths_nm)
    return api.post("/api/v1/predict/copper", params={"campaign": campaign}, json=body)


def send_npy(api, path, array):
    file = io.BytesIO()
    np.save(file, array)
    headers = {"Content-Type": "application/x-npy"}
    return api.post(f"/api/v1/predict/{path}", content=file.getvalue(), headers=headers)


def at_fault(reply):
    return {each["field"]: each["code"] for each in problem(reply, 422, "invalid_fields")["faults"]}


def test_new_ore_is_graded_in_demo_and_kept_ungraded_in_default(api, ore):
    grid, rows, grades = ore
    made = [ok(post(api, "demo", f"SIM-{n}", rows[n]), 201) for n in range(40)]
    assert r2([each["result"]["copper_pct"] for each in made], grades[:40]) >= 0.85
    assert [each | {"minerals": None} for each in listed(api, "demo")] == made
    assert (made[0]["kind"], made[0]["simulated"]) == ("spectrum", True)

    for wavelengths_nm in (grid, None):
        result = ok(post(api, None, "A-17", rows[0], wavelengths_nm), 201)["result"]
        assert "calibrate" in result.pop("message")
        assert (result.pop("status"), result.pop("reason")) == ("uncalibrated", "no_model")
        assert set(result.values()) == {None}
    assert [each["sample_id"] for each in listed(api)] == ["A-17", "A-17"]


def test_a_batch_agrees_with_a_post_in_every_form_and_stores_nothing(sqlite_api, ore):
    grid, rows, _ = ore
    answer = ok(predict(sqlite_api, rows[:5]))
    assert listed(sqlite_api, "demo") == []
    stored = ok(post(sqlite_api, "demo", "A", rows[0]), 201)["result"]
    alone = ok(predict(sqlite_api, rows[:1]))
    for field in ("copper_pct", "low_pct", "high_pct"):
        assert alone[field] == [stored[field]]
        # Among other rows, float32 sums in another order, which moves the fourth decimal.
        assert answer[field][0] == pytest.approx(stored[field], abs=1e-3)
    assert ok(predict(sqlite_api, rows[:5], grid)) == answer
    for array in (rows[:5], rows[:5].astype(">f4"), np.asfortranarray(rows[:5])):
        again = ok(send_npy(sqlite_api, "copper?campaign=demo", array))
        assert again["copper_pct"] == pytest.approx(answer["copper_pct"], abs=1e-4)
    assert ok(send_npy(sqlite_api, "copper", rows[:2]))["status"] == ["uncalibrated"] * 2
    for code, arrays in {
        "bad_npy": (rows[0], np.array([["a"]]), rows[:0]),
        "unusable_signal": (rows[:2, :100],),
        "invalid_fields": (rows[:2] * np.inf, rows[:2] * -np.inf),
    }.items():
        for array in arrays:
            problem(send_npy(sqlite_api, "copper?campaign=demo", array), 422, code)


def test_a_spectrum_on_another_grid_is_resampled(sqlite_api, ore):
    grid, rows, grades = ore
    one_nm = np.arange(350.0, 2501.0)
    resampled = np.array([np.interp(one_nm, grid, row) for row in rows[:30]])
    assert r2(ok(predict(sqlite_api, resampled, one_nm))["copper_pct"], grades[:30]) >= 0.85
    made = ok(post(sqlite_api, "demo", "A", resampled[0], one_nm), 201)
    assert detail(sqlite_api, made)["spectrum"]["wavelengths_nm"] == one_nm.tolist()


def test_a_faulty_spectrum_is_refused_by_name_and_not_stored(sqlite_api, ore):
    grid, row = ore[0], ore[1][0]
    keep = (grid < 700) | (grid > 900)
    faults = {
        ("unusable_signal", "percent"): (row * 100, grid),
        ("invalid_fields", "out of order"): (row[::-1], grid[::-1]),
        ("unusable_signal", "gap"): (np.where(keep, row, np.nan), grid),
        ("unusable_signal", "no bands between"): (row[keep], grid[keep]),
        ("invalid_fields", "lengths must match"): (row[1:], grid),
        ("unusable_signal", "973"): (row[1:], None),
        ("unusable_signal", "never extrapolated"): (row[:500], grid[:500]),
        ("unusable_signal", "nanometres"): (row, grid / 1000),
    }
    for (code, words), (values, wavelengths_nm) in faults.items():
        for reply in (
            post(sqlite_api, "demo", "A", values, wavelengths_nm),
            predict(sqlite_api, values[None], wavelengths_nm),
        ):
            assert words in problem(reply, 422, code)["detail"]
    problem(post(sqlite_api, "default", "A", row * 100, grid), 422, "unusable_signal")
    for literal in (np.nan, np.inf):
        body = json.dumps({"sample_id": "A", "reflectance": [literal, *row[1:]]})
        problem(sqlite_api.post("/api/v1/spectra", content=body), 422, "bad_json")
    assert at_fault(post(sqlite_api, "demo", " ", row)) == {"sample_id": "too_short"}
    assert at_fault(post(sqlite_api, "demo", "A", row, wavelength=[1])) == {"wavelength": "unknown"}
    problem(post(sqlite_api, "nowhere", "A", row), 404, "no_such_campaign")
    assert listed(sqlite_api, "demo") == listed(sqlite_api) == []


def test_nested_lists_are_never_flattened(sqlite_api, ore):
    def nestings(flat):
        a, b, c, *rest = flat
        return [[a, [], [b, c], *rest], [a, [b], c, *rest], [[each] for each in flat], [flat]]

    grid, row = ore[0].tolist(), ore[1][0].tolist()
    bodies = [("spectra", {"sample_id": "A", "reflectance": each}) for each in nestings(row)]
    bodies += [("predict/copper", {"spectra": [row, each]}) for each in nestings(row)]
    for each in nestings(grid):
        bodies += [("spectra", {"sample_id": "A", "reflectance": row, "wavelengths_nm": each})]
        bodies += [("predict/copper", {"spectra": [row], "wavelengths_nm": each})]
    for each in nestings([0.3] * 60):
        bodies += [("sonar", {"energies": each}), ("predict/sonar", {"returns": [each]})]
    for path, body in bodies:
        assert at_fault(sqlite_api.post(f"/api/v1/{path}?campaign=demo", json=body))
    assert listed(sqlite_api, "demo") == []


def test_a_post_goes_to_the_campaign_meant_or_nowhere(sqlite_api):
    def send(query, **fields):
        return sqlite_api.post(f"/api/v1/sonar?{query}", json={"energies": [0.3] * 60, **fields})

    problem(send("campain=demo"), 422, "unknown_parameter")
    problem(send("campaign=demo", campaign="default"), 422, "two_campaigns")
    assert at_fault(send("campaign=")) == {"campaign": "too_short"}
    assert listed(sqlite_api) == listed(sqlite_api, "demo") == []
    for reply in (send("campaign=demo"), send("campaign=demo", campaign="demo")):
        assert ok(reply, 201)["campaign"] == "demo"


def test_the_hot_routes_run_their_dependencies():
    def closed(why: str):
        raise ConflictError("Closed.", why)

    guarded, hot = Router(route_class=HotRoute, dependencies=[Depends(closed)]), signals.router
    for route in built(hot.routes):
        guarded.post(route.path)(route.endpoint)
    app = FastAPI()
    app.router.routes += guarded.routes
    problems.answer_errors(app)
    caller = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test")
    for route in built(hot.routes):
        problem(asyncio.run(caller.post(f"{route.path}?why=stocktaking")), 409, "stocktaking")


def test_noise_and_gaps_in_the_water_bands_are_kept_as_sent(api, ore):
    grid, row = ore[0], ore[1][0].copy()
    at = int(np.searchsorted(grid, 1870))
    row[at : at + 3] = -0.4, 3.5, np.nan
    made = ok(post(api, "demo", "A", row), 201)
    assert made["result"]["status"] == "ok"
    assert detail(api, made)["spectrum"]["values"][at : at + 3] == [-0.4, 3.5, None]


def test_an_unfamiliar_spectrum_is_stored_without_a_grade(sqlite_api, ore):
    leaf = np.where(ore[0] < 700, 0.05, 0.5)
    result = ok(post(sqlite_api, "demo", "leaf", leaf), 201)["result"]
    assert (result["status"], result["copper_pct"]) == ("out_of_domain", None)
    assert "laboratory" in result["message"]


def test_the_decision_follows_the_present_cutoff(sqlite_api, ore):
    ok(activate(sqlite_api, "default", upload(sqlite_api, model_file())))
    made = ok(post(sqlite_api, "default", "A", ore[1][np.abs(ore[2] - 1).argmin()]), 201)
    result = made["result"]
    assert (result["status"], result["decision"]) == ("ok", None)
    for cutoff, decision in {0.1: "ore", result["copper_pct"]: "send_to_lab", 5: "waste"}.items():
        configure(sqlite_api, "default", cutoff_pct=cutoff)
        assert detail(sqlite_api, made)["result"]["decision"] == decision
        assert get(sqlite_api, "campaigns/default/tally") == {decision: 1}


def test_real_sonar_returns_get_their_labels(api, reference_data):
    content = (reference_data / "data/sonar/sonar.all-data").read_text()
    lines = [line.split(",") for line in content.split()]
    returns = np.array([line[:60] for line in lines], float)
    labels = np.array(["metal" if line[60] == "M" else "rock" for line in lines])
    answer = ok(api.post("/api/v1/predict/sonar", json={"returns": returns.tolist()}))
    assert np.mean(answer["label"] == labels) > 0.9
    assert ok(send_npy(api, "sonar", returns))["label"] == answer["label"]
    made = ok(api.post("/api/v1/sonar", json={"energies": returns[-1].tolist()}), 201)
    assert (made["kind"], made["result"]["label"]) == ("sonar", "metal")
    assert send_files(api, {"sonar.all-data": content.encode()})["imported"] == 208
    assert [each["result"]["label"] for each in listed(api)[1:]] == answer["label"]


def test_a_user_trains_and_activates_a_sonar_model(sqlite_api, tmp_path):
    def send(energies):
        return sqlite_api.post("/api/v1/sonar", json={"energies": list(energies)})

    silence = ok(send([0] * 60), 201)["result"]
    assert (silence["status"], silence["label"]) == ("out_of_domain", None)
    assert "60 values" in problem(send([0.1] * 59), 422, "unusable_signal")["detail"]
    assert at_fault(send([0.1] * 59 + [-0.1])) == {"energies.59": "too_small"}
    assert at_fault(send_npy(sqlite_api, "sonar", -np.ones((2, 60)))) == {"returns": "invalid"}

    metal = np.arange(80) % 2
    peaks = np.exp(-(((np.arange(60) - 20 - 15 * metal[:, None]) / 8) ** 2))
    returns = 0.7 * peaks + np.random.default_rng(0).uniform(0, 0.2, (80, 60))
    labels = np.where(metal, "Metal", "Rock")
    table, model = tmp_path / "returns.csv", tmp_path / "sonar.model"
    bands = [f"band_{n}" for n in range(1, 61)]
    table.write_bytes(table_bytes({"label": labels[:70]}, bands, returns[:70]))
    assert orelight({}, "train", table, "--target", "label", "--out", model).returncode == 0
    offline = rows_of(orelight({}, "predict", table, "--model", model, "--force").stdout)
    assert [row["value"] for row in offline] == labels[:70].tolist()

    own = upload(sqlite_api, model.read_bytes())
    campaign = ok(activate(sqlite_api, "default", own))
    assert (campaign["sonar_model"], campaign["copper_model"]) == (own, None)
    results = [ok(send(row), 201)["result"] for row in returns[70:74]]
    assert [(r["label"], r["model"]) for r in results] == [("rock", own), ("metal", own)] * 2
