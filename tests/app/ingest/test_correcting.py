"""Samples as records: what a scan joins, and what a correction, a move or a voiding carries."""

import pytest

from tests.app.api.user import (
    assay_sheet,
    configure,
    create,
    detail,
    export,
    listed,
    ok,
    post,
    rock_file,
    rows_of,
    send_assays,
    send_files,
)
from tests.app.service import problem


@pytest.fixture
def scan(api, ore):
    def scan(sample_id, campaign="demo", **details):
        return ok(post(api, campaign, sample_id, ore[1][0], ore[0], **details), 201)

    return scan


def correct(api, measurement, **fields):
    return api.patch(f"/api/v1/measurements/{measurement['id']}", json={"reason": "r"} | fields)


def do(api, measurement, action, **fields):
    url = f"/api/v1/measurements/{measurement['id']}/{action}"
    return api.post(url, json={"reason": action} | fields)


def shown(api, *fields, campaign="demo", **filters):
    return [tuple(each[name] for name in fields) for each in listed(api, campaign, **filters)]


def test_a_scan_joins_its_sample_unless_it_must_be_another_rock(api, scan):
    configure(api, "demo", standards={"OREAS 45": 0.7})
    first = scan("A", hole="DH-1", from_m=2, to_m=4, notes="dry")
    again = scan("A", hole="dh-1", notes="wet")
    other = scan("A", hole="DH-1", from_m=4, to_m=6)
    assert first["sample_key"] == again["sample_key"] != other["sample_key"]
    assert shown(api, "hole", "from_m", "notes", "shared_id") == [
        ("DH-1", 2, "dry", True),
        ("DH-1", 2, "wet", True),
        ("DH-1", 4, None, True),
    ]
    assert ok(send_assays(api, "demo", assay_sheet(["A"], [0.5])))["conflicting"]
    ok(correct(api, other, from_m=2, to_m=4))
    assert set(shown(api, "sample_key", "shared_id")) == {(first["sample_key"], False)}

    repeat, standard = scan("A", purpose="duplicate"), scan("oreas 45")
    assert (repeat["sample_key"], repeat["qc_of"]) == (first["sample_key"], "A")
    assert (standard["purpose"], standard["qc_of"]) == ("standard", "OREAS 45")
    assert ok(correct(api, repeat, purpose="sample"))["qc_of"] is None
    assert shown(api, "purpose", sample_id="a") == [("sample",)] * 4


def test_a_new_id_renames_the_sample_and_a_known_one_takes_only_the_measurement(api, scan):
    first, second = scan("A-1", hole="DH1", from_m=2, to_m=4), scan("A-1")
    scan("A-1D", purpose="duplicate", qc_of="A-1")
    scan("B-1", hole="DH2")
    ok(send_assays(api, "demo", assay_sheet(["A-1", "B-1"], [0.5, 2])))
    problem(correct(api, first, from_m=5), 422, "invalid_fields")
    ok(correct(api, first, sample_id="A-2"))
    assert shown(api, "sample_id", "qc_of", "lab_copper_pct") == [
        ("A-2", None, 0.5),
        ("A-2", None, 0.5),
        ("A-1D", "A-2", None),
        ("B-1", None, 2),
    ]
    for each in (first, second):
        assert [e["detail"]["after"] for e in detail(api, each)["events"]] == [{"sample_id": "A-2"}]
    moved = ok(correct(api, second, sample_id="B-1"))
    assert (moved["hole"], moved["from_m"], moved["lab_copper_pct"]) == ("DH2", None, 2)
    assert shown(api, "lab_copper_pct", sample_id="A-2") == [(0.5,)]
    history = [(e["detail"]["before"], e["actor"]) for e in detail(api, second)["events"]]
    assert history == [({"sample_id": "A-2"}, "admin"), ({"sample_id": "A-1"}, "admin")]

    alone = ok(do(api, moved, "move", sample_id="C-1"))
    assert (alone["hole"], alone["lab_copper_pct"]) == (None, None)
    assert shown(api, "lab_copper_pct", sample_id="B-1") == [(2,)]


def test_a_mistyped_id_lends_its_depth_to_no_later_bag(api, scan):
    scan("A17")
    typo = scan("A18", hole="DH1", from_m=10, to_m=12)
    assert ok(correct(api, typo, sample_id="A17"))["from_m"] == 10
    assert scan("A18")["from_m"] is None


def test_simulated_follows_the_id_and_stays_out_of_real_campaigns(api, scan):
    mistyped = scan("SIM-104", "default")
    assert mistyped["simulated"]
    assert not ok(correct(api, mistyped, sample_id="SM-104"))["simulated"]
    problem(do(api, mistyped, "move", campaign="demo"), 409, "simulated_campaign")
    made_up = ok(correct(api, scan("SIM-105"), sample_id="SM-105"))
    assert made_up["simulated"]
    problem(do(api, made_up, "move", campaign="default"), 409, "simulated_campaign")

    create(api, "trial", simulated=True)
    ok(correct(api, made_up, hole="DH1"))
    moved = ok(do(api, made_up, "move", campaign="trial"))
    assert (moved["hole"], moved["answer"], moved["result"]["model"]) == (
        "DH1",
        "uncalibrated",
        None,
    )
    assert listed(api, "demo") == []
    assert ok(do(api, moved, "move", campaign="demo"))["result"] == made_up["result"]


def test_a_voided_measurement_comes_back_unless_its_files_were_stored_anew(api):
    send_files(api, {"a.sig": rock_file()})
    (made,) = listed(api)
    problem(do(api, made, "unvoid"), 409, "not_voided")
    ok(do(api, made, "void"))
    problem(do(api, made, "void"), 409, "already_voided")
    assert listed(api) == rows_of(export(api, "default")) == []
    assert send_files(api, {"a.sig": rock_file()})["imported"] == 1
    problem(do(api, made, "unvoid"), 409, "already_stored")
    ok(do(api, listed(api)[0], "void"))
    assert ok(do(api, made, "unvoid")) == made
    actions = [event["action"] for event in detail(api, made)["events"]]
    assert actions == ["measurement_unvoided", "measurement_voided"]


def test_an_old_screen_undoes_nothing(api, scan):
    made = scan("A-1")
    seen = {"sample_id": "A-1", "from_m": None, "notes": None}
    ok(correct(api, made, **seen | {"sample_id": "A-2"}, seen=seen))
    both = ok(correct(api, made, **seen | {"from_m": 7}, seen=seen))
    assert (both["sample_id"], both["from_m"]) == ("A-2", 7)
    problem(correct(api, made, **seen | {"sample_id": "A-3"}, seen=seen), 409, "changed_meanwhile")

    seen = configure(api, "demo", standards={"old": 1, "kept": 2})["settings"]
    configure(api, "demo", standards={"kept": 2, "first": 3}, seen=seen)
    merged = configure(api, "demo", standards=seen["standards"] | {"second": 4}, seen=seen)
    assert merged["settings"]["standards"] == {"kept": 2, "first": 3, "second": 4}


def test_search_ignores_case_in_any_alphabet(api, scan):
    scan("PEÑA-1", hole="ŚRUBA", notes="Straße")
    scan("PEÑA-1", notes="ΧΑΛΚΟΣ")
    scan("other", hole="ŚRUBA-2")
    for filters, count in (
        ({"search": "peña"}, 2),
        ({"search": "pen\N{COMBINING TILDE}a"}, 2),
        ({"sample_id": "peña-1"}, 2),
        ({"search": "χαλκος"}, 1),
        ({"search": "śruba"}, 3),
        ({"hole": "śruba"}, 2),
    ):
        assert len(listed(api, "demo", **filters)) == count, filters
