"""Activating and rolling back, what the re-scores then do, and a model that is damaged."""

from concurrent.futures import ThreadPoolExecutor

from app.calibration import activation, rescoring
from app.calibration.activation import Activation, Rollback
from app.domain.events import CLI
from app.jobs import following
from app.store import tables
from app.workspace.opening import open_site
from tests.app.api.user import activate, detail, get, listed, model_file, ok, post, upload
from tests.app.promises.stock import change
from tests.app.service import follow, problem, run_job, serving, settings_of

ROLLBACK = "/api/v1/admin/campaigns/demo/rollback"


def test_a_rollback_happens_once_and_every_grade_names_its_model(api, ore):
    first = get(api, "campaigns/demo")["copper_model"]
    made = ok(post(api, "demo", "A", ore[1][0]), 201)
    second = upload(api, model_file())
    ok(activate(api, "demo", second))
    run_job(api, "rescore", campaign="demo")
    problem(api.post(ROLLBACK, json={"model": first}), 409, "changed_meanwhile")
    assert ok(api.post(ROLLBACK))["copper_model"] == first
    problem(api.post(ROLLBACK), 409, "nothing_to_roll_back")

    assert "1 were scored by Uploaded" in api.get("/report?campaign=demo").text
    history = [(r["result"]["model_name"], r["on_show"]) for r in detail(api, made)["results"]]
    assert history == [(made["result"]["model_name"], False), ("Uploaded", True)]
    trail = [event["action"] for event in get(api, "campaigns/demo/events")]
    assert trail == ["model_rolled_back", "rescore_started", "model_activated", "model_uploaded"]

    ok(activate(api, "demo", second))
    ok(api.post(ROLLBACK, json={"rescore": True}))
    follow(api, f"/api/v1/admin/jobs/{get(api, 'admin/jobs', campaign='demo')[0]['id']}")
    assert [each["result"] for each in listed(api, "demo")] == [made["result"]]


def test_a_rescore_ends_with_its_model_and_gives_way_to_a_newer_one(sqlite_env, ore):
    with serving(sqlite_env) as api:
        ok(post(api, "demo", "A", ore[1][0]), 201)
        second = upload(api, model_file())
    with open_site(settings_of(sqlite_env)) as site:  # With no worker, jobs stay queued.

        def states():
            return [job.state for job in following.newest(site, "demo")]

        activation.activate(site, "demo", Activation(model=second, rescore=True), CLI)
        rescoring.start(site, rescoring.Rescore(campaign="demo"), CLI)
        assert states() == ["queued", "cancelled"]
        activation.roll_back(site, "demo", Rollback(), CLI)
        assert states() == ["cancelled", "cancelled"]


def test_a_damaged_model_fails_only_its_own_campaign(sqlite_api, sqlite_env, ore):
    api, model = sqlite_api, upload(sqlite_api, model_file())
    ok(activate(api, "default", model))
    change(sqlite_env, tables.models, tables.models.c.id == model, content=b"PK damaged")

    def statuses(campaign):
        batch = {"spectra": ore[1][:1].tolist()}
        predicted = api.post(f"/api/v1/predict/copper?campaign={campaign}", json=batch)
        return campaign, post(api, campaign, "A", ore[1][0]).status_code, predicted.status_code

    with ThreadPoolExecutor(8) as pool:
        answers = set(pool.map(statuses, ["demo", "default"] * 20))
    assert answers == {("demo", 201, 200), ("default", 503, 503)}
    problem(post(api, "default", "A", ore[1][0]), 503, "model_damaged")
