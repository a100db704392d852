import re

from typer.testing import CliRunner

from app.api.access import COOKIE
from app.cli.main import cli
from app.keys import hash_of
from tests.app.promises.stock import everything, ok, scan_upload, sonar
from tests.app.service import OPERATOR_KEY, client, follow, problem, serving

USERS = "/api/v1/admin/users"


def signed_in(api, key):
    browser = client(api.base_url, None)
    assert browser.post("/signin", data={"key": key}).status_code == 303
    token = re.search(r'name="csrf-token" content="(\w+)"', browser.get("/docs").text)[1]
    browser.headers["X-CSRF-Token"] = token
    return browser


def status_with(api, cookie):
    with client(api.base_url, None) as browser:
        return browser.get("/readyz", headers={"Cookie": f"{COOKIE}={cookie}"}).status_code


def test_work_carries_the_name_of_whoever_did_it(sqlite_api):
    key = ok(sqlite_api.post(USERS, json={"name": " Técnica <1> "}))["key"]
    with client(sqlite_api.base_url, key) as person:
        problem(person.get(USERS), 403, "needs_admin")
        made = ok(person.post("/api/v1/sonar", json=sonar()))
        ok(person.post(f"/api/v1/measurements/{made['id']}/void", json={"reason": "a fish"}))
    browser = signed_in(sqlite_api, key)
    ok(browser.post("/api/v1/imports", files=scan_upload("rock")))
    ok(browser.post("/api/v1/instrument/reference"))
    order = {"campaign": "demo", "sample_id": "SIM-1", "repeats": 1}
    follow(browser, ok(browser.post("/api/v1/instrument/measure", json=order))["url"])
    assert "Técnica &lt;1&gt;" in browser.get("/").text
    assert made["author"] == "Técnica <1>"
    for campaign in ("default", "demo"):
        items = ok(browser.get(f"/api/v1/measurements?campaign={campaign}"))["items"]
        assert {each["author"] for each in items} == {"Técnica <1>"}
    events = ok(browser.get("/api/v1/campaigns/default/events"))
    assert [each["actor"] for each in events] == ["Técnica <1>", "Técnica <1>", "admin"]
    for taken in ("TÉCNICA <1>", "Admin", "cli", "Worker"):
        problem(sqlite_api.post(USERS, json={"name": taken}), 409, "name_taken")


def test_a_key_is_stored_only_as_a_hash_even_for_a_retry(sqlite_api, sqlite_env):
    call = {"json": {"name": "A", "role": "admin"}, "headers": {"Idempotency-Key": "k"}}
    first, again = ok(sqlite_api.post(USERS, **call)), ok(sqlite_api.post(USERS, **call))
    assert again == first | {"key": None}
    stored = str(everything(sqlite_env))
    assert first["key"] not in stored
    assert hash_of(first["key"].encode()) in stored
    with client(sqlite_api.base_url, first["key"]) as person:
        assert [each | {"key": None} for each in ok(person.get(USERS))] == [again]


def test_removal_and_signing_out_hold_at_once_on_every_server(api, env):
    person = ok(api.post(USERS, json={"name": "A"}))
    with serving(env) as other, client(other.base_url, person["key"]) as program:
        for key in (OPERATOR_KEY, person["key"]):
            leaving, staying = signed_in(api, key), signed_in(api, key)
            cookie, kept = leaving.cookies[COOKIE], staying.cookies[COOKIE]
            assert status_with(other, cookie) == 200
            assert leaving.post("/signout").status_code == 204
            assert (status_with(other, cookie), status_with(other, kept)) == (401, 200)
        link = other.app.state.access.new_link_token(user_id=person["id"])
        ok(program.get("/readyz"))
        assert ok(api.delete(f"{USERS}/{person['id']}"))["removed_at"]
        problem(api.delete(f"{USERS}/{person['id']}"), 404, "no_such_user")
        assert ok(api.get(USERS)) == []
        ok(api.post(USERS, json={"name": "A"}))
        problem(program.get("/readyz"), 401, "wrong_key")
        assert status_with(other, kept) == 401
        assert COOKIE not in other.get("/signin", params={"token": link}).cookies


def test_the_commands(sqlite_api, sqlite_env):
    def user(*arguments):
        return CliRunner().invoke(cli, ["user", *arguments], env=sqlite_env, catch_exceptions=False)

    with client(
        sqlite_api.base_url, user("add", "Geóloga", "--role", "admin").stdout.strip()
    ) as own:
        ok(own.get(USERS))
        assert re.fullmatch(r"admin .* Geóloga\n", user("list").stdout)
        user("remove", "GEÓLOGA")
        problem(own.get(USERS), 401, "wrong_key")


def test_signing_in_as_another_ends_the_sign_in_that_it_replaces(sqlite_api):
    browser = signed_in(sqlite_api, OPERATOR_KEY)
    earlier = browser.cookies[COOKIE]
    browser.post("/signin", data={"key": ok(sqlite_api.post(USERS, json={"name": "A"}))["key"]})
    assert status_with(sqlite_api, earlier) == 401
    ok(browser.get("/readyz"))
