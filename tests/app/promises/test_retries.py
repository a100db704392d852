"""A retry never duplicates."""

import json
from concurrent.futures import ThreadPoolExecutor

from app.store import replies, tables
from models.shipped import shipped
from tests.app.api.user import model_file
from tests.app.promises.stock import count, ok, scan_upload, sonar, spectrum
from tests.app.service import client, follow, problem, server_process, serving

WRITES = {
    "/api/v1/spectra": {"json": spectrum()},
    "/api/v1/sonar": {"json": sonar()},
    "/api/v1/imports": {"files": scan_upload("rock")},
    "/api/v1/admin/campaigns": {"json": {"name": "north"}},
    "/api/v1/admin/models": {"content": shipped("sonar")},
    "/api/v1/admin/rescore": {"json": {"campaign": "demo"}},
}


def send(api, path, key=None, **body):
    return api.post(path, headers={"Idempotency-Key": key or path}, **body or WRITES[path])


def test_one_key_gives_one_write_across_processes_and_after_a_restart(env, tmp_path):
    answers = {}
    with server_process(env, tmp_path / "log") as other, serving(env) as own:
        for path in WRITES:
            with ThreadPoolExecutor(8) as pool:
                sent = [pool.submit(send, api, path) for api in (own, other) * 4]
            answers[path] = ok(sent[0].result())
            assert [ok(each.result()) for each in sent] == [answers[path]] * 8, path
    with serving(env) as restarted:
        assert {path: ok(send(restarted, path)) for path in WRITES} == answers
    assert count(env, tables.measurements) == 3
    assert count(env, tables.jobs) == 1
    for action in ("files_imported", "campaign_created", "model_uploaded", "rescore_started"):
        assert count(env, tables.events, tables.events.c.action == action) == 1


def test_a_key_is_stored_in_the_transaction_of_its_change(api, monkeypatch):
    """As if the server were killed just after each commit."""
    monkeypatch.setattr("app.api.idempotency._remember", lambda *_: None)
    made = f"/api/v1/measurements/{ok(api.post('/api/v1/spectra', json=spectrum()))['id']}"
    model = ok(api.post("/api/v1/admin/models", content=model_file()))["id"]
    demo, why = "/api/v1/admin/campaigns/demo", {"reason": "why"}
    for method, path, body in [
        *(("POST", path, body) for path, body in WRITES.items()),
        ("PATCH", made, {"json": why | {"hole": "DH1"}}),
        ("POST", f"{made}/move", {"json": why | {"sample_id": "SIM-B"}}),
        ("POST", f"{made}/void", {"json": why}),
        ("POST", f"{made}/unvoid", {"json": why}),
        ("PATCH", demo, {"json": {"cutoff_pct": 2}}),
        ("POST", f"{demo}/assays", {"files": {"file": ("a.csv", b"id,Cu (%)\nSIM-B,1")}}),
        ("PUT", f"{demo}/model", {"json": {"model": model}}),
        ("POST", f"{demo}/rollback", {}),
        ("POST", "/api/v1/admin/calibrate", {"json": {"campaign": "demo"}}),
        ("POST", "/api/v1/admin/reprocess", {"json": {}}),
    ]:
        key = f"{method} {path}"
        first = api.request(method, path, headers={"Idempotency-Key": key}, **body)
        with api.app.state.site.read() as connection:
            (stored,) = replies.recall(connection, [key]).values()
        assert (stored.status, json.loads(stored.body)) == (first.status_code, ok(first)), key


def test_a_key_is_refused_for_another_request(api, env):
    others = {
        "/api/v1/spectra": {"json": spectrum(1)},
        "/api/v1/imports": {"files": scan_upload("another")},
        "/api/v1/admin/campaigns": {"json": {"name": "south"}},
    }
    for path, body in others.items():
        ok(send(api, path))
        problem(send(api, path, **body), 422, "key_reused")
        problem(send(api, "/api/v1/sonar", key=path), 422, "key_reused")
    problem(send(api, "/api/v1/sonar", key="k" * 256), 422, "key_too_long")
    assert (count(env, tables.measurements), count(env, tables.campaigns)) == (2, 3)


def test_a_refused_write_leaves_its_key_free(sqlite_api):
    for path, bad in {
        "/api/v1/spectra": spectrum(campaign="nowhere"),
        "/api/v1/admin/campaigns": {"name": "demo"},
    }.items():
        assert send(sqlite_api, path, json=bad).is_client_error
        ok(send(sqlite_api, path))


def test_a_scan_ordered_twice_is_taken_once(api, env):
    order = {"campaign": "demo", "sample_id": "SIM-1", "repeats": 1}
    path = "/api/v1/instrument/measure"
    ok(api.post("/api/v1/instrument/reference"))
    with client(api.base_url) as again, ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda each: send(each, path, json=order), (api, again)))
    first, second = map(ok, answers)
    assert first == second
    assert [reply.headers["location"] for reply in answers] == [first["url"]] * 2
    assert follow(api, first["url"])["state"] == "done"
    assert ok(send(api, path, json=order)) == first
    assert ok(api.get("/api/v1/instrument"))["acquisition"]["id"] == first["id"]
    assert count(env, tables.measurements) == 1


def test_keys_leave_no_files_behind(sqlite_api, tmp_path):
    ok(sqlite_api.post("/api/v1/sonar", json=sonar()))
    before = set((tmp_path / "data").iterdir())
    ok(send(sqlite_api, "/api/v1/admin/campaigns"))
    assert set((tmp_path / "data").iterdir()) == before
