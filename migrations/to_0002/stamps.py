"""Edits for the changes that 0.1.0 recorded as events, so that a merge knows who made them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from migrations.to_0002.rows import read, write
from migrations.to_0002.samples import Record

Changed = tuple[str, str, str, str, Any, Any]
"""A table, the two parts of a row's key, a field, and its value before and after."""

# 0.1.0 recorded only a setting's new value. Before its first change, it had its default.
_FIRST_SETTINGS = {"repeats": 10, "max_reference_age_s": 600.0, "qc_interval": 20}
_EVENTS = """SELECT e.id, e.at, e.action, e.subject, e.campaign_id, m.sample_key,
    CAST(e.detail AS TEXT) AS detail,
    (SELECT count(*) FROM measurements o WHERE o.sample_key = m.sample_key) AS scanned
    FROM events e LEFT JOIN measurements m ON m.id = e.subject ORDER BY e.id"""


def edits(connection: Connection) -> None:
    targets = {
        row["id"]: row["target"] for row in read(connection, "SELECT id, target FROM models")
    }
    latest_ms: dict[str, float] = defaultdict(float)
    values: dict[tuple[str, ...], Any] = {}
    records = []
    for event in list(read(connection, _EVENTS)):
        at_ms = round(datetime.fromisoformat(event["at"]).timestamp() * 1000, 0)
        for table, row_id, row_name, field, was, became in _changes(event, targets):
            latest_ms[row_id] = max(at_ms, latest_ms[row_id] + 1)
            was, values[row_id, row_name, field] = (
                values.get((row_id, row_name, field), was),
                became,
            )
            row = {"table_name": table, "row_id": row_id, "row_name": row_name, "field": field}
            row |= {"was": json.dumps(was), "became": json.dumps(became)}
            records.append(row | {"id": f"{event['id']} {field}", "at_ms": latest_ms[row_id]})
    write(connection, "edits", records)


def _changes(event: Record, targets: dict[str, str | None]) -> Iterator[Changed]:
    action, detail, campaign_id = event["action"], json.loads(event["detail"]), event["campaign_id"]
    if action == "measurement_voided":
        yield "measurements", event["subject"], "", "void_reason", None, detail["reason"]
    elif action == "measurement_corrected" and event["scanned"] == 1:
        # With several measurements, a correction of one was not one of their sample.
        for name, value in detail["after"].items():
            field = "name" if name == "sample_id" else name
            yield "samples", event["sample_key"], "", field, detail["before"].get(name), value
    elif action == "campaign_configured":
        first = _FIRST_SETTINGS | ({"cutoff_pct": 1.0} if event["subject"] == "demo" else {})
        entries = {f"standards.{n}": pct for n, pct in detail.pop("standards", {}).items()}
        for name, value in (detail | entries).items():
            yield "campaigns", campaign_id, "", f"settings.{name}", first.get(name), value
    elif (
        action.startswith("model_") and campaign_id and (target := targets.get(detail.get("model")))
    ):
        yield "targets", campaign_id, target, "model_id", None, detail["model"]
