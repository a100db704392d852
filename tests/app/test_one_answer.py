"""The list, its filters, the counts, the exports, the report and the CLI give the same answers."""

import json
import re
from collections import Counter
from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, update
from typer.testing import CliRunner

from app.cli.main import cli
from app.domain.assay import Assay, AssayRecord
from app.domain.decision import decide
from app.domain.hold import Hold, Moment, hold_on
from app.domain.stamps import new_id, now
from app.store import assays, decisions, holds, instruments, tables
from tests.app.api.user import (
    assay_sheet,
    configure,
    export,
    get,
    listed,
    ok,
    post,
    rows_of,
    send_assays,
)

DECISIONS = ("ore", "waste", "send_to_lab")
GRADES = st.sampled_from([0.0, 0.1 + 0.2, 0.3, 0.5, 1.0])
TIMES = st.sampled_from([None, "2026-06-01T09:00:00", "2026-06-01T10:00:00", "2026-06-02T08:00:00"])
INSTRUMENTS = st.sampled_from([None, "A", "B"])
ROW = st.fixed_dictionaries(
    {
        "interval": st.none() | st.lists(GRADES, min_size=2, max_size=2).map(sorted),
        "assay": st.none() | st.builds(Assay, GRADES, st.sampled_from(["", "<", ">"])),
        "purpose": st.sampled_from(["sample", "sample", "duplicate", "standard", "blank"]),
        "void_reason": st.sampled_from([None, None, None, "wet"]),
        "taken_at": TIMES,
        "instrument": INSTRUMENTS,
    }
)
ROWS = 24
REPORTED = {"Ore": "ore", "Waste": "waste", "Send to lab": "send_to_lab"}


def test_every_door_decides_alike(api, env, ore, monkeypatch):
    monkeypatch.setattr(decisions, "HOLDS_PER_GROUP", 2)
    site = api.app.state.site
    made = [ok(post(api, "demo", f"S{n}", ore[1][n]), 201) for n in range(ROWS)]
    ok(send_assays(api, "demo", assay_sheet(["S0"], [1])))
    model = made[0]["result"]["model"]
    with site.write() as connection:
        instruments.ensure(connection, {"A": "A", "B": "B"})
    moments = st.builds(Moment, st.sampled_from([each["id"] for each in made]), TIMES) | st.none()
    a_hold = st.builds(
        partial(Hold, "id", "failed_check", "Scan it again."),
        st.sampled_from([None, None, model, "another"]),
        INSTRUMENTS,
        moments,
        moments,
    )

    def call_of(each, row, held, cutoff_pct):
        """The decision, and whether a hold must be given as its reason."""
        if row["purpose"] in ("standard", "blank"):
            return None, False
        scan = Moment(each["id"], row["taken_at"], row["instrument"])
        is_held = bool(row["interval"] and hold_on(held, scan, model))
        call = decide(*row["interval"] or (None, None), row["assay"], cutoff_pct, held=is_held)
        return call.decision, is_held and call.decided_by != "assay"

    def arrange(rows, held):
        m, r, demo = tables.measurements, tables.results, site.campaign("demo")
        with site.write() as connection:
            holds.put(connection, demo.id, tuple(held))
            connection.execute(delete(tables.assays))
            for each, row in zip(made, rows, strict=True):
                low, high = row["interval"] or (None, None)
                result = {
                    "value": low,
                    "low": low,
                    "high": high,
                    "status": "ok" if row["interval"] else "bad_scan",
                }
                own = {n: row[n] for n in ("purpose", "void_reason", "taken_at", "instrument")}
                connection.execute(update(r).where(r.c.measurement_id == each["id"]), result)
                connection.execute(update(m).where(m.c.id == each["id"]), own)
                if row["assay"]:
                    whose = (new_id(), demo.id, each["sample_key"], "Cu", "grade")
                    assays.add(connection, [AssayRecord(*whose, *row["assay"], *[None] * 4, now())])

    @settings(max_examples=16)
    @given(
        st.lists(ROW, min_size=ROWS, max_size=ROWS),
        GRADES | st.none(),
        st.lists(a_hold, max_size=5),
    )
    def check(rows, cutoff_pct, held):
        configure(api, "demo", cutoff_pct=cutoff_pct)
        arrange(rows, held)
        calls = {
            each["id"]: call_of(each, row, held, cutoff_pct)
            for each, row in zip(made, rows, strict=True)
            if not row["void_reason"]
        }
        expected = {id_: decision for id_, (decision, _) in calls.items()}
        stopped = {id_ for id_, (_, is_held) in calls.items() if is_held}
        shown = listed(api, "demo")
        assert {each["id"]: each["result"]["decision"] for each in shown} == expected
        assert {e["id"] for e in shown if e["result"]["reason"] == "failed_check"} == stopped
        assert {expected[id_] for id_ in stopped} <= {"send_to_lab", None}
        for each in listed(api, "demo", voided=True):
            assert (each["answer"], each["result"]["decision"]) == ("voided", None)
        for decision in DECISIONS:
            found = {each["id"] for each in listed(api, "demo", decision=decision)}
            assert found == {id_ for id_, own in expected.items() if own == decision}
            assert not listed(api, "demo", decision=decision, voided=True)
        assert get(api, "campaigns/demo/tally") == Counter(each["answer"] for each in shown)
        exported = rows_of(export(api, "demo"))
        assert {row["id"]: row["decision"] or None for row in exported} == expected
        assert {row["id"] for row in exported if row["message"] == "Scan it again."} == stopped
        features = json.loads(export(api, "demo", "geojson"))["features"]
        assert {f["properties"]["id"]: f["properties"]["decision"] for f in features} == expected
        report = re.findall(r"<dt>(.*?)</dt><dd>(\d+)", api.get("/report?campaign=demo").text)
        counted = {REPORTED[words]: int(count) for words, count in report if words in REPORTED}
        assert counted == Counter(filter(None, expected.values()))
        printed = CliRunner().invoke(cli, "measurements --campaign demo --limit 99", env=env)
        assert json.loads(printed.stdout)["items"][::-1] == shown

    check()


@given(st.lists(GRADES, min_size=2, max_size=2).map(sorted), GRADES, GRADES)
def test_a_measured_grade_decides_whatever_the_model_says(interval, lab_pct, cutoff_pct):
    call = decide(*interval, Assay(lab_pct), cutoff_pct)
    assert call[:2] == ("ore" if lab_pct >= cutoff_pct else "waste", "assay")
    assert call.model_decision == decide(*interval, None, cutoff_pct).decision


def test_a_limit_decides_only_from_the_right_side_of_the_cut_off():
    for assay, interval, expected in (
        (Assay(0.01, "<"), (2, 3), ("waste", "assay")),
        (Assay(1, ">"), (0, 0.1), ("ore", "assay")),
        (Assay(0.5, ">"), (2, 3), ("ore", "model")),
        (Assay(0.5, ">"), (0, 0.1), ("send_to_lab", "assay")),
        (Assay(1.5, "<"), (2, 3), ("send_to_lab", "assay")),
        (Assay(1.5, "<"), (None, None), (None, None)),
    ):
        assert decide(*interval, assay, 1)[:2] == expected
