"""A list that is sent is kept, and followed until its assays arrive."""

import json

from typer.testing import CliRunner

from app.cli.main import cli
from tests.app.api.user import (
    assay_sheet,
    get,
    listed,
    ok,
    rows_of,
    send_assays,
    send_files,
    table_bytes,
)
from tests.app.service import problem

URL = "/api/v1/campaigns/demo/dispatches"


def ids_of(picks, why=None):
    return {pick["sample_id"] for pick in picks if why in (None, pick["why"])}


def test_a_list_is_kept_and_followed_and_its_random_share_is_the_fair_test(api, env, ore):
    grades = {f"A-{n}": grade for n, grade in enumerate(ore[2][:80])}
    send_files(api, {"t.csv": table_bytes({"id": grades}, ore[0], ore[1][:80])}, "demo")
    plain = get(api, "campaigns/demo/lab-list", count=30)
    picks = get(api, "campaigns/demo/lab-list", count=30, send_to_lab=True)
    marked = {each["sample_id"] for each in listed(api, "demo", decision="send_to_lab")}
    assert ids_of(picks) == ids_of(plain) | marked != ids_of(plain)
    assert ids_of(picks, "random") == ids_of(plain, "random")
    assert ids_of(rows_of(api.get("/api/v1/campaigns/demo/lab-list/csv?count=30").text)) == ids_of(
        plain
    )

    extra = min(grades.keys() - ids_of(picks))
    problem(api.post(URL, json={"samples": [{"sample_id": "none"}]}), 404, "no_such_sample")
    sent = ok(api.post(URL, json={"samples": [*picks, {"sample_id": extra.lower()}]}), 201)
    problem(api.post(URL, json={"samples": picks}), 409, "already_sent")
    away = ids_of(sent["bags"])
    assert away == ids_of(picks) | {extra}
    assert (
        ids_of(get(api, "campaigns/demo/lab-list", count=99, send_to_lab=True))
        == grades.keys() - away
    )

    back = sorted(away - {extra})
    ok(send_assays(api, "demo", assay_sheet(back, [grades[id_] for id_ in back])))
    found = get(api, f"campaigns/demo/dispatches/{sent['id']}")
    assert (found["state"], found["assayed"]) == ("waiting", len(back))
    assert [bag["sample_id"] for bag in found["bags"] if not bag["assayed"]] == [extra]
    quality = get(api, "campaigns/demo/quality")
    assert {point["sample_id"] for point in quality["fair_test"]["points"]} == ids_of(
        picks, "random"
    )

    assert ok(api.post(f"{URL}/{sent['id']}/cancel"))["state"] == "cancelled"
    problem(api.post(f"{URL}/{sent['id']}/cancel"), 409, "not_waiting")
    assert ids_of(rows_of(api.get(f"{URL}/{sent['id']}/csv").text)) == away

    def run(words):
        return CliRunner().invoke(cli, f"{words} --campaign demo", env=env).stdout

    assert extra in ids_of(rows_of(run("lab-list --count 99")))
    kept = run(f"dispatch --count 0 --add {extra} --name Again")
    assert ids_of(rows_of(kept), "by_hand") == {extra} and run("dispatches again") == kept
    ok(send_assays(api, "demo", assay_sheet([extra], [grades[extra]])))
    assert [each["state"] for each in json.loads(run("dispatches"))] == ["complete", "complete"]
