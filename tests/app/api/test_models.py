import numpy as np
import pytest

from drivers.formats.table import read_table
from tests.app.api.user import (
    activate,
    create,
    detail,
    get,
    listed,
    model_file,
    ok,
    post,
    r2,
    rock_file,
    send_files,
    upload,
)
from tests.app.service import orelight, problem, run_job


def test_the_standing_campaigns_and_a_new_one(api):
    default, demo = get(api, "campaigns")
    assert (default["name"], default["simulated"]) == ("default", False)
    assert default["copper_model"] is default["settings"]["cutoff_pct"] is None
    cards = {model["id"]: model["card"] for model in get(api, "admin/models")}
    assert demo["simulated"] and cards[demo["copper_model"]]["simulated"]
    assert not cards[demo["sonar_model"]]["simulated"]

    new = create(api, "Río Tinto 2", cutoff_pct=0.4)
    assert get(api, "campaigns/Río Tinto 2") == new
    assert new["sonar_model"] == default["sonar_model"] == demo["sonar_model"]
    assert (new["copper_model"], new["settings"]["cutoff_pct"]) == (None, 0.4)
    problem(api.post("/api/v1/admin/campaigns", json={"name": "demo"}), 409, "name_taken")
    wrong = {"name": "a/b", "cutoff_pct": 5000, "cutoff": 1, "repeats": 0, "cuts_nm": [1900, 990]}
    for field, value in wrong.items():
        body = {"name": "new", field: value}
        reply = api.post("/api/v1/admin/campaigns", json=body)
        assert field in problem(reply, 422, "invalid_fields")["detail"]


def test_a_model_file_is_stored_once_and_comes_back_whole(api):
    id_ = upload(api, model_file())
    form = {"file": ("pit.model", model_file())}
    assert ok(api.post("/api/v1/admin/models", files=form), 201)["id"] == id_
    assert [model["id"] for model in get(api, "admin/models")].count(id_) == 1
    assert api.get(f"/api/v1/admin/models/{id_}/file").content == model_file()
    assert "RMSE" in get(api, f"admin/models/{id_}")["summary"]
    assert "<svg" in api.get(f"/api/v1/admin/models/{id_}/plot").text
    for damaged in (b"", b"id,cu\n", model_file()[:-500]):
        problem(api.post("/api/v1/admin/models", content=damaged), 422, "bad_model_file")


def test_only_a_fit_copper_model_can_be_used(sqlite_api):
    api = sqlite_api
    unfit = {
        "wrong_target": model_file(unit=None),
        "simulated_model": model_file(prefix="SIM-"),
        "useless_model": model_file(shuffled=True),
    }
    for code, content in unfit.items():
        id_ = upload(api, content)
        problem(activate(api, "default", id_), 409, code)
        problem(api.post("/api/v1/admin/rescore", json={"model": id_}), 409, code)
    problem(activate(api, "default", "none"), 404, "no_such_model")
    assert get(api, "campaigns/default")["copper_model"] is None
    ok(activate(api, "demo", upload(api, unfit["simulated_model"])))


def test_a_ppm_model_answers_in_percent(sqlite_api, ore):
    ok(activate(sqlite_api, "default", upload(sqlite_api, model_file(unit="ppm"))))
    result = ok(post(sqlite_api, "default", "A", ore[1][0]), 201)["result"]
    assert result["copper_pct"] == pytest.approx(ore[2][0], abs=0.2)
    assert 0 <= result["low_pct"] <= result["copper_pct"] < result["high_pct"] < ore[2][0] + 0.5


def test_real_ore_trained_by_the_command_is_graded_over_http(api, reference_data, tmp_path):
    content = (reference_data / "data/hidsag_mineral1/hidsag_mineral1.csv").read_bytes()
    table = read_table("ore.csv", content)
    held_out = np.isin(table.column("composite"), sorted(set(table.column("composite")))[::4])
    heading, *lines = content.splitlines()
    known, model = tmp_path / "known.csv", tmp_path / "ore.model"
    known.write_bytes(b"\n".join([heading, *(lines[row] for row in np.flatnonzero(~held_out))]))
    options = ("--target", "cu_calc_wt_pct", "--group", "composite", "--copper-unit", "pct")
    assert orelight({}, "train", known, *options, "--out", model).returncode == 0

    create(api, "plant")
    ok(activate(api, "plant", upload(api, model.read_bytes())))
    made = [
        ok(post(api, "plant", table.ids[row], table.values[row], table.wavelengths_nm), 201)
        for row in np.flatnonzero(held_out)
    ]
    grades = [each["result"]["copper_pct"] for each in made]
    assert r2(grades, table.numbers("cu_calc_wt_pct")[held_out]) > 0.8
    assert not any(each["simulated"] for each in made)


def test_a_rescore_adds_results_but_never_grades_a_stale_or_bad_scan(api, ore):
    grid, rows, _ = ore
    made = [ok(post(api, "default", f"A-{n}", rows[n], grid), 201) for n in range(3)]
    ok(post(api, "default", "short", rows[0, :400], grid[:400]), 201)
    send_files(api, {"stale.sig": rock_file(at_s=601), "dark.sig": rock_file(target_light=0)})
    first, second = upload(api, model_file()), upload(api, model_file(seed=2))
    ok(activate(api, "default", first))
    assert detail(api, made[0])["result"]["status"] == "uncalibrated"

    job = run_job(api, "rescore")
    assert (job["state"], job["done"], job["total"]) == ("done", 6, 6)
    results = {each["sample_id"]: each["result"] for each in listed(api)}
    assert {id_: r["status"] for id_, r in results.items() if r["copper_pct"] is None} == {
        "short": "out_of_domain",
        "dark": "bad_scan",
        "stale": "stale_reference",
    }
    assert "extrapolated" in results["short"]["message"]

    assert run_job(api, "rescore", model=second, sample_id="a-1", status="ok")["total"] == 1
    assert [detail(api, each)["result"]["model"] for each in made] == [first, second, first]
    history = [past["result"] for past in detail(api, made[1])["results"]]
    assert [result["model"] for result in history] == [None, first, second]
    assert history[1] == results["A-1"]
    assert run_job(api, "rescore", until="2020-01-01")["total"] == 0
    reply = api.post("/api/v1/admin/rescore", json={"since": "2026-31-01"})
    assert "since" in problem(reply, 422, "invalid_fields")["detail"]
