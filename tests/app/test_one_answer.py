"""The list, its filters, the counts, the exports, the report and the CLI give the same answers."""

import json
import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, update
from typer.testing import CliRunner

from app.cli.main import cli
from app.domain.assay import Assay
from app.domain.decision import decide
from app.store import assays, tables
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
ROW = st.fixed_dictionaries(
    {
        "interval": st.none() | st.lists(GRADES, min_size=2, max_size=2).map(sorted),
        "assay": st.none() | st.builds(Assay, GRADES, st.sampled_from(["", "<", ">"])),
        "purpose": st.sampled_from(["sample", "sample", "duplicate", "standard", "blank"]),
        "void_reason": st.sampled_from([None, None, None, "wet"]),
    }
)
ROWS = 24
REPORTED = {"Ore": "ore", "Waste": "waste", "Send to lab": "send_to_lab"}


def test_every_door_decides_alike(api, env, ore):
    site = api.app.state.site
    made = [ok(post(api, "demo", f"S{n}", ore[1][n]), 201) for n in range(ROWS)]
    ok(send_assays(api, "demo", assay_sheet(["S0"], [1])))
    file_id = get(api, "campaigns/demo/events")[0]["subject"]

    def arrange(rows):
        m, r, demo = tables.measurements, tables.results, site.campaign("demo")
        with site.write() as connection:
            connection.execute(delete(tables.assays))
            for each, row in zip(made, rows, strict=True):
                low, high = row["interval"] or (None, None)
                result = {
                    "low": low,
                    "high": high,
                    "status": "ok" if row["interval"] else "bad_scan",
                }
                own = {"purpose": row["purpose"], "void_reason": row["void_reason"]}
                connection.execute(update(r).where(r.c.measurement_id == each["id"]), result)
                connection.execute(update(m).where(m.c.id == each["id"]), own)
                if row["assay"]:
                    new = {each["sample_key"]: row["assay"]}
                    assays.put_grades(connection, demo.id, "Cu", new, file_id, "lab")

    @settings(max_examples=12)
    @given(st.lists(ROW, min_size=ROWS, max_size=ROWS), st.none() | GRADES)
    def check(rows, cutoff_pct):
        arrange(rows)
        configure(api, "demo", cutoff_pct=cutoff_pct)
        expected = {
            each["id"]: None
            if row["purpose"] in ("standard", "blank")
            else decide(*row["interval"] or (None, None), row["assay"], cutoff_pct).decision
            for each, row in zip(made, rows, strict=True)
            if not row["void_reason"]
        }
        shown = listed(api, "demo")
        assert {each["id"]: each["result"]["decision"] for each in shown} == expected
        for each in listed(api, "demo", voided=True):
            assert (each["answer"], each["result"]["decision"]) == ("voided", None)
        for decision in DECISIONS:
            found = {each["id"] for each in listed(api, "demo", decision=decision)}
            assert found == {id_ for id_, own in expected.items() if own == decision}
            assert not listed(api, "demo", decision=decision, voided=True)
        assert get(api, "campaigns/demo/tally") == Counter(each["answer"] for each in shown)
        exported = rows_of(export(api, "demo"))
        assert {row["id"]: row["decision"] or None for row in exported} == expected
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
