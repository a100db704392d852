"""What users stored with release 0.1.0 opens whole: the API still says what it said then."""

import hashlib
from contextlib import nullcontext

import pytest

from app.jobs import worker
from app.workspace import backups
from tests.app.api.user import get, listed, rows_of
from tests.app.service import follow, serving, settings_of
from tests.released import frozen

ANSWERS = frozen.recorded("answers")
# Worked out afresh at each call, by rules that may improve. Decisions are held below.
DERIVED = ("/quality", "/tally", "/next", "format=geojson")
WORDING = {"message", "summary"}
# A scan now shows what another scan of its sample was given.
SHARED = {"hole", "from_m", "to_m", "latitude", "longitude", "notes", "qc_of"}
SHARING = {"AGREE", "PARTLY", "ORIGINAL"}


def differences(then, now, path=()):
    """Where `now` doesn't say what `then` did. It may have more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then.keys() - WORDING - {"decision"}:
            if name in SHARED and then[name] in (None, "") and then.get("sample_id") in SHARING:
                continue
            if name.startswith("lab_") and then.get("kind") == "sonar":
                continue  # 0.1.0 showed a rock's assay on a return that had its id.
            yield from differences(then[name], now.get(name, "missing"), (*path, name))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, (*path, number))
    elif path[-2:] == ("figures", "bias"):  # It is now laboratory minus predicted.
        yield from differences(-then, now, (*path, "negated"))
    elif without_nul(then) != without_nul(now):
        yield path, then, now


def without_nul(value):
    return value.replace("\0", "").replace("\ufffd", "") if isinstance(value, str) else value


def comparable(path, reply):
    then = ANSWERS[path]
    assert reply.is_success, reply.text
    if path.startswith("export"):
        return rows_of(then), rows_of(reply.text)
    now = reply.json()
    if path.endswith("/events"):  # A campaign's trail now has the uploads of models too.
        return then, [event for event in now if event["action"] != "model_uploaded"]
    if path in ("campaigns/default", "campaigns/demo"):  # Their ids are now the same everywhere.
        return then | {"id": now["id"]}, now
    if path == "campaigns":
        return [each["name"] for each in then], [each["name"] for each in now]
    return then, now


@pytest.fixture
def no_jobs(monkeypatch):
    monkeypatch.setattr(worker.Worker, "working", lambda self: nullcontext(self))


@pytest.mark.parametrize("way", ["in place", "restored"])
def test_the_api_answers_as_it_did(way, env, tmp_path, no_jobs):
    if way == "restored":
        backups.restore(settings_of(env), frozen.backup_in(tmp_path), replace=False)
    else:
        frozen.install(env, tmp_path)
    with serving(env) as api:
        for path in (path for path in ANSWERS if not path.endswith(DERIVED)):
            then, now = comparable(path, api.get(f"/api/v1/{path}"))
            assert list(differences(then, now, (path,))) == []
        details = [answer for path, answer in ANSWERS.items() if path.startswith("measurements/")]
        for id_ in {scan["file"] for detail in details for scan in detail["scans"]}:
            assert hashlib.sha256(api.get(f"/api/v1/files/{id_}").content).hexdigest() == id_
        for name, then in frozen.recorded("predictions").items():
            content = api.get(f"/api/v1/admin/models/{then['id']}/file").content
            assert content == frozen.model_file(name)


def test_a_decision_changes_only_for_an_assay_or_a_check(sqlite_env, tmp_path, no_jobs):
    frozen.install(sqlite_env, tmp_path)
    with serving(sqlite_env) as api:
        found = listed(api, "pit", kind="spectrum")
    for now in found:
        then = ANSWERS[f"measurements/{now['id']}"]
        expected = then["result"]["decision"]
        if then["purpose"] in ("standard", "blank"):
            expected = None
        elif then["lab_copper_pct"] is not None:
            expected = "ore" if then["lab_copper_pct"] >= 1 else "waste"
        elif expected:  # The campaign's blank read as ore, and no check had passed before it.
            expected = "send_to_lab"
            assert now["result"]["reason"] == "failed_check"
        assert now["result"]["decision"] == expected, then["sample_id"]
    assert len(found) == 69


def test_a_write_sent_again_gets_its_first_answer(env, tmp_path, no_jobs):
    frozen.install(env, tmp_path)
    with serving(env) as api:
        before = listed(api, "pit"), get(api, "admin/jobs", campaign="demo")
        for call in frozen.recorded("replays"):
            reply = api.post(**call["request"])
            assert (reply.status_code, reply.json()) == (call["status"], call["answer"])
        assert (listed(api, "pit"), get(api, "admin/jobs", campaign="demo")) == before


def test_unfinished_jobs_finish(env, tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "POLL_S", 0.1)
    monkeypatch.setattr(worker, "SILENCE_S", 0.5)
    jobs = [j for j in ANSWERS["admin/jobs?campaign=pit"] if j["state"] in ("queued", "running")]
    assert sorted(job["kind"] for job in jobs) == ["calibrate", "calibrate", "rescore"]
    frozen.install(env, tmp_path)
    with serving(env) as api:
        for job in jobs:
            ended = follow(api, f"/api/v1/admin/jobs/{job['id']}")
            assert (ended["state"], ended["done"]) == ("done", job["total"]), ended
            assert get(api, f"admin/models/{ended['model']}")["kind"] == "spectrum"
        assert all(each["by_active_model"] for each in listed(api, "pit"))
