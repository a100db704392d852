"""Nobody is let in without a key, and nobody learns one."""

import re
import stat
from datetime import UTC, datetime

import pytest

from app import limits
from app.api.access import COOKIE
from app.api.router import built
from app.errors import ConflictError, InvalidError
from app.keys import Keys
from app.store.database import Database
from tests.app.api.user import model_file
from tests.app.promises.stock import ok, scan_upload, sonar
from tests.app.service import (
    ADMIN_KEY,
    OPERATOR_KEY,
    client,
    environment,
    orelight,
    problem,
    serving,
    settings_of,
)

# Stated here again, apart from the gate, so that opening a route takes a change to both.
PUBLIC = {"/healthz", "/signin", "/docs", "/openapi.json"}
OPERATOR_WRITES = {
    "/import/groups",
    "/signout",
    "/api/v1/spectra",
    "/api/v1/sonar",
    "/api/v1/sonar/row",
    "/api/v1/campaigns/{name}/labels",
    "/api/v1/campaigns/{name}/rescans",
    "/api/v1/predict/analyte",
    "/api/v1/predict/copper",
    "/api/v1/predict/sonar",
    "/api/v1/work/{id}/cancel",
    "/api/v1/imports",
    "/api/v1/imports/{id}/undo",
    "/api/v1/imports/{id}/regroup",
    "/api/v1/campaigns/{name}/dispatches",
    "/api/v1/campaigns/{name}/dispatches/{id}/cancel",
    "/api/v1/measurements/{id}",
    "/api/v1/measurements/{id}/void",
    "/api/v1/measurements/{id}/unvoid",
    "/api/v1/measurements/{id}/move",
    "/api/v1/campaigns/{name}/register",
    "/api/v1/samples/{key}/interval",
    "/api/v1/instrument/reference",
    "/api/v1/instrument/measure",
    "/api/v1/instrument/bag",
    "/api/v1/instrument/files/give",
    "/api/v1/instrument/files/dismiss",
    "/api/v1/instrument/acquisitions/{id}/finish",
    "/api/v1/instrument/acquisitions/{id}/cancel",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(environment(tmp_path_factory.mktemp("access"))) as api:
        yield api


def signed_in(api, key):
    browser = client(api.base_url, None)
    assert browser.post("/signin", data={"key": key}).status_code == 303
    return browser


def csrf_of(browser):
    page = browser.get("/", follow_redirects=True).text
    return {"X-CSRF-Token": re.search(r'name="csrf-token" content="(\w+)"', page)[1]}


def routes(api):
    for route in built(api.app.routes):
        if not (methods := getattr(route, "methods", ())):
            assert route.path.startswith("/static"), "the gate guards only HTTP routes"
        for method in methods:
            yield method, route.path


def call(caller, method, path, **options):
    """Only the head of the answer is read, since some answers stream without end."""
    with caller.stream(method, re.sub(r"{.*?}", "x", path), **options) as answer:
        return answer


def turned_away(answer):
    to_sign_in = answer.headers.get("location", "").startswith("/signin")
    return answer.status_code in (401, 403, 429) or to_sign_in


def test_every_route_asks_for_its_role(server):
    with (
        client(server.base_url, None) as nobody,
        client(server.base_url, "wrong") as stranger,
        client(server.base_url, OPERATOR_KEY) as operator,
    ):
        browser = signed_in(server, OPERATOR_KEY)
        browser.headers.update(csrf_of(browser))
        found = [(method, path) for method, path in routes(server) if path not in PUBLIC]
        for method, path in sorted(found, key=lambda route: route[1] == "/signout"):
            is_admins = "/admin" in path or (method != "GET" and path not in OPERATOR_WRITES)
            assert turned_away(call(nobody, method, path)), path
            assert turned_away(call(stranger, method, path)), path
            assert turned_away(call(operator, method, path)) == is_admins, path
            assert turned_away(call(browser, method, path)) == is_admins, path
            assert not turned_away(call(server, method, path)), path
        assert {path for _, path in found} > OPERATOR_WRITES
        for path in PUBLIC:
            assert nobody.get(path).status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/api/v1/%61dmin/models",
        "/api/v1/admin%2Fmodels",
        "/api/v1//admin/models",
        "/api/v1/admin/models/",
        "/static/%2e%2e/api/v1/admin/models",
        "/static/%2e%2e/pages.py",
    ],
)
def test_another_spelling_of_a_path_opens_nothing(server, path):
    with client(server.base_url, OPERATOR_KEY) as operator:
        assert operator.get(path).status_code in (403, 404)


def test_a_cookie_alone_changes_nothing(server):
    browser, other = signed_in(server, ADMIN_KEY), signed_in(server, ADMIN_KEY)
    for method, path in routes(server):
        if method not in ("GET", "HEAD") and path not in PUBLIC:
            assert call(browser, method, path).status_code == 403, path
    problem(
        browser.post("/api/v1/sonar", json=sonar(), headers=csrf_of(other)), 403, "page_expired"
    )
    ok(browser.post("/api/v1/sonar", json=sonar(), headers=csrf_of(browser)))
    forged = {"Cookie": f"{COOKIE}=0{browser.cookies[COOKIE]}"}
    with client(server.base_url, None) as nobody:
        assert nobody.get("/api/v1/campaigns", headers=forged).status_code == 401


def test_every_answer_carries_a_strict_content_security_policy(server):
    with client(server.base_url, None) as nobody:
        for path in {path for method, path in routes(server) if method == "GET"} | {"/nowhere"}:
            for caller in (server, nobody):
                policy = call(caller, "GET", path).headers["content-security-policy"]
                assert "default-src 'self'" in policy
                assert "frame-ancestors 'none'" in policy
                assert not re.search(r"unsafe|\*|http", policy)


def test_wrong_keys_are_limited_and_valid_keys_never(sqlite_api):
    with client(sqlite_api.base_url, "wrong") as stranger:
        problem(stranger.get("/readyz"), 401, "wrong_key")
        # Twice the limit, since the count starts again with each minute.
        for _ in range(2 * limits.WRONG_KEYS_PER_MINUTE):
            if (answer := stranger.get("/readyz")).status_code != 401:
                break
        problem(answer, 429, "too_many_wrong_keys")
        forms = [stranger.post("/signin", data={"key": "wrong"}) for _ in range(52)]
        assert 429 in {form.status_code for form in forms}
    assert {sqlite_api.get("/readyz").status_code for _ in range(150)} == {200}
    signed_in(sqlite_api, OPERATOR_KEY)


def test_a_rotated_key_ends_at_once_with_its_sessions(tmp_path):
    env = environment(tmp_path, admin_key=None, operator_key=None)
    with serving(env) as api:
        keys, link = Keys(settings_of(env)), api.app.state.access.new_link_token()
        old, operators = keys.key("admin"), keys.key("operator")
        browser, technician = signed_in(api, old), signed_in(api, operators)
        new = orelight(env, "key", "--admin", "--rotate").stdout.strip()
        for key, status in {old: 401, new: 200, operators: 403}.items():
            answer = api.get("/api/v1/admin/models", headers={"Authorization": f"Bearer {key}"})
            assert answer.status_code == status
        assert browser.get("/readyz").status_code == 401
        assert COOKIE not in api.get("/signin", params={"token": link}).cookies
        ok(technician.get("/readyz"))
    assert stat.S_IMODE((tmp_path / "admin.key").stat().st_mode) == 0o600


def test_keys_from_the_settings(tmp_path, monkeypatch):
    keys = Keys(settings_of(environment(tmp_path, admin_key="from-a-windows-file\r")))
    compared = []
    monkeypatch.setattr("hmac.compare_digest", lambda a, b: compared.append(a) or a == b)
    assert keys.role_of(b"from-a-windows-file") == "admin"
    assert compared, "keys are compared in constant time"
    with pytest.raises(ConflictError, match="ORELIGHT_ADMIN_KEY"):
        keys.rotate("admin")
    with pytest.raises(InvalidError, match="must differ"):
        Keys(settings_of(environment(tmp_path, admin_key=OPERATOR_KEY)))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:sec@ret@127.0.0.1/site",
        "postgresql://me:secret@127.0.0.1:port/site",
        "postgresql://me:secret@127.0.0.1",
        "mysql://me:secret@127.0.0.1/site",
        "me:secret",
    ],
)
def test_a_bad_database_url_is_refused_without_repeating_it(url):
    with pytest.raises(InvalidError, match="ORELIGHT_DATABASE_URL") as refusal:
        Database(url)
    assert "ret" not in str(refusal.value)


def test_imports_voidings_and_activations_are_recorded_with_time_and_role(api):
    began = datetime.now(UTC).replace(microsecond=0)
    with client(api.base_url, OPERATOR_KEY) as operator:
        ok(operator.post("/api/v1/imports", files=scan_upload("rock")))
        made = ok(operator.post("/api/v1/sonar", json=sonar()))
        ok(operator.post(f"/api/v1/measurements/{made['id']}/void", json={"reason": "a fish"}))
    model = ok(api.post("/api/v1/admin/models", content=model_file()))["id"]
    ok(api.put("/api/v1/admin/campaigns/default/model", json={"model": model}))
    events = ok(api.get("/api/v1/campaigns/default/events"))
    assert [(event["action"], event["actor"]) for event in events] == [
        ("model_activated", "admin"),
        ("model_uploaded", "admin"),
        ("measurement_voided", "operator"),
        ("files_imported", "operator"),
    ]
    assert all(began <= datetime.fromisoformat(e["at"]) <= datetime.now(UTC) for e in events)
