import re

import pytest

from app.api.access import COOKIE
from tests.app.service import ADMIN_KEY, OPERATOR_KEY, client, environment, problem, serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(environment(tmp_path_factory.mktemp("problems"))) as api:
        yield api


def test_each_refusal_has_a_documented_code(server):
    def asked_with(key):
        with client(server.base_url, key) as caller:
            return caller.get("/api/v1/admin/models")

    with client(server.base_url, None) as browser:
        assert COOKIE in browser.post("/signin", data={"key": ADMIN_KEY}).cookies
        from_old_page = browser.post("/api/v1/admin/demo")
    panel = {"file": ("panel.csv", b"nothing")}
    refusals = [
        (asked_with(None), 401, "no_key"),
        (asked_with("wrong"), 401, "wrong_key"),
        (asked_with(OPERATOR_KEY), 403, "needs_admin"),
        (from_old_page, 403, "page_expired"),
        (server.get("/api/v1/nowhere"), 404, "not_found"),
        (server.get("/api/v1/campaigns/%00"), 400, "bad_address"),
        (server.delete("/api/v1/campaigns"), 405, "wrong_method"),
        (server.post("/api/v1/admin/campaigns", json=[]), 422, "bad_json"),
        (server.post("/api/v1/admin/models", content=b"x"), 422, "bad_model_file"),
        (server.put("/api/v1/admin/campaigns/demo/panel", files=panel), 422, "bad_file"),
        (
            server.post("/api/v1/imports", files={"files": b"x"}, data={"campaign": "demo"}),
            422,
            "option_in_form",
        ),
    ]
    schema = server.get("/openapi.json").json()["components"]["schemas"]["Problem"]
    for reply, status, code in refusals:
        assert set(problem(reply, status, code)) == set(schema["required"])
        assert f"`{code}`" in schema["properties"]["code"]["description"]
        assert "CSRF" not in reply.text


def test_faults_are_listed_by_field_in_plain_words(server):
    body = {"cutoff_pct": 101, "repeats": "many", "standards": {"A": -1}, "colour": "red"}
    found = problem(server.post("/api/v1/admin/campaigns", json=body), 422, "invalid_fields")
    assert {each["field"]: (each["code"], each["message"]) for each in found["faults"]} == {
        "name": ("missing", "is required"),
        "cutoff_pct": ("too_large", "must be at most 100"),
        "repeats": ("wrong_type", "must be a whole number"),
        "standards.A": ("too_small", "must be at least 0"),
        "colour": ("unknown", "is not a known field"),
    }
    listing = server.get("/api/v1/measurements?since=2026-02-30&kind=rock")
    assert problem(listing, 422, "invalid_fields")["detail"] == (
        "kind: must be 'spectrum' or 'sonar'; since: must be a day, written as YYYY-MM-DD"
    )


def test_every_route_refuses_a_parameter_that_it_does_not_take(server):
    for path, operations in server.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            known = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            query = dict.fromkeys([*known, "campain"], "demo")
            reply = server.request(method, re.sub("{.*?}", "x", path), params=query)
            faults = problem(reply, 422, "unknown_parameter")["faults"]
            assert [each["field"] for each in faults] == ["campain"], path


def test_a_parameter_with_two_values_is_refused_unless_it_is_a_list(server):
    problem(server.get("/api/v1/export?hole=A&hole=B"), 422, "repeated_parameter")
    assert server.get("/api/v1/export?hole=A&hole=A").status_code == 200
    assert server.get("/api/v1/campaigns/demo/log?hole=A&hole=B").json()["code"] == "no_such_hole"
