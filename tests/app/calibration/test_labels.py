import numpy as np
import pytest

from models import modelfile
from models.training import train
from tests.app.api.user import activate, export, get, listed, ok, rows_of, upload
from tests.app.service import problem, run_job

LABELS = "/api/v1/campaigns/default/labels"


def returns_of(kinds, bands):
    peaks = np.exp(-((np.arange(bands) / bands - 0.2 - 0.3 * kinds[:, None]) ** 2) / 0.02)
    return 0.7 * peaks + np.random.default_rng(0).uniform(0, 0.2, (len(kinds), bands))


def test_a_campaign_uses_a_model_of_its_own_bands_and_labels(sqlite_api):
    api = sqlite_api
    names, kinds = np.array(["metal", "rock", "Wood"]), np.arange(48) % 3
    rows, ids = returns_of(kinds, 24), list(map(str, range(45)))
    model = train(rows[:45], names[kinds[:45]], wavelengths_nm=None, ids=ids, target_name="label")
    ok(activate(api, "default", upload(api, modelfile.dump(model))))

    batch = ok(api.post("/api/v1/predict/sonar", json={"returns": rows[45:].tolist()}))
    assert (batch["label"], batch["probability_metal"]) == (names.tolist(), [None] * 3)
    row = ",".join(["W1", *map(str, rows[47]), "wood"])
    made = ok(api.post("/api/v1/sonar/row", json={"row": row}), 201)
    assert (made["sample_id"], made["answer"], made["confirmed_label"]) == ("W1", "Wood", "Wood")
    assert made["result"]["probability"] == pytest.approx(batch["probability"][2], abs=1e-4)
    assert float(rows_of(export(api, "default"))[0]["probability"]) > 0.5
    sixty = api.post("/api/v1/sonar", json={"energies": [0.3] * 60})
    assert "24 values" in problem(sixty, 422, "unusable_signal")["detail"]
    assert "Metal, rock or Wood?" in api.get("/sonar?campaign=default").text


def test_labelled_returns_of_another_length_are_stored_to_train_on(sqlite_api):
    api, kinds = sqlite_api, np.arange(21) % 2
    *rows, new = returns_of(kinds, 24).tolist()
    for row, kind in zip(rows, kinds, strict=False):
        body = {"energies": row, "confirmed_label": ("clay", "sand")[kind]}
        assert ok(api.post("/api/v1/sonar", json=body), 201)["result"]["label"] is None
    problem(api.post("/api/v1/sonar", json={"energies": new}), 422, "unusable_signal")
    ok(activate(api, "default", run_job(api, "calibrate", target="sonar")["model"]))
    assert ok(api.post("/api/v1/sonar", json={"energies": new}), 201)["answer"] == "clay"


def test_confirmed_labels_are_trained_on(api):
    asked = {"target": "sonar"}
    problem(api.post("/api/v1/admin/calibrate", json=asked), 409, "no_labels")
    kinds = np.arange(32) % 2
    rows = returns_of(kinds, 60).tolist()
    for n in range(30):
        told = {"confirmed_label": "RM"[kinds[n]]} if n < 20 else {}
        ok(api.post("/api/v1/sonar", json={"sample_id": f"S{n}", "energies": rows[n], **told}), 201)
    later = {f"s{n}": ("Rock", "mine")[kinds[n]] for n in range(20, 30)}
    problem(api.put(LABELS, json={"labels": later | {"S99": "rock"}}), 404, "no_such_sample")
    assert listed(api)[-1]["confirmed_label"] is None
    assert ok(api.put(LABELS, json={"labels": later | {"S0": None}}))["S21"] == "metal"

    model = run_job(api, "calibrate", **asked)["model"]
    card = get(api, f"admin/models/{model}")["card"]
    assert (card["labels"], card["figures"]["rows"]) == (["rock", "metal"], 29)
    ok(activate(api, "default", model))
    batch = ok(api.post("/api/v1/predict/sonar", json={"returns": rows[30:]}))
    assert batch["label"] == ["rock", "metal"]
    assert batch["probability"][0] == pytest.approx(1 - batch["probability_metal"][0])
