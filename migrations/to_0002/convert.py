"""Filling the new tables from the old ones. One backup always gives the same keys."""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter

from sqlalchemy import Connection, text

from drivers.scan import serial_of
from migrations.to_0002.rows import carry_over, read, write
from migrations.to_0002.samples import Record, fold, new_sample, sort_into_samples
from migrations.to_0002.tables import models

_STANDING = {
    "default": "00000000-0000-7000-8000-000000000001",
    "demo": "00000000-0000-7000-8000-000000000002",
}
_TARGETS = {"spectrum": "Cu", "sonar": "sonar"}
_TARGET_OF_KIND = "CASE kind WHEN 'spectrum' THEN 'Cu' WHEN 'sonar' THEN 'sonar' END"

Named = dict[tuple[str, str], list[tuple[Record, bool]]]
"""By campaign and id: the samples, each with whether it has a measurement that is not voided."""


def campaigns(connection: Connection) -> None:
    for name, fixed_id in _STANDING.items():
        old_id = "(SELECT id FROM old_campaigns WHERE name = :name)"
        changes = [(table, "campaign_id") for table in ("measurements", "assays", "events", "jobs")]
        for table, column in (*changes, ("campaigns", "id")):
            update = f"UPDATE old_{table} SET {column} = :id WHERE {column} = {old_id}"
            connection.execute(text(update), {"name": name, "id": fixed_id})
    carry_over(connection, "models", "id, name, created_at, card, content", target=_TARGET_OF_KIND)
    for model in list(read(connection, "SELECT id, CAST(card AS TEXT) AS card FROM models")):
        card = json.loads(model["card"])
        if "bias" in card["figures"]:  # Now laboratory minus predicted, as it is everywhere else.
            card["figures"]["bias"] *= -1
            connection.execute(models.update().where(models.c.id == model["id"]), {"card": card})
    carry_over(connection, "campaigns", "id, name, simulated, settings", archived="false")
    connection.exec_driver_sql(
        """INSERT INTO targets (campaign_id, name, model_id, previous_model_id)
        SELECT id, 'Cu', copper_model, previous_copper_model FROM old_campaigns
        UNION ALL SELECT id, 'sonar', sonar_model, NULL FROM old_campaigns"""
    )


def measurements(connection: Connection) -> None:
    every = list(read(connection, "SELECT * FROM old_measurements ORDER BY id"))
    _add_instruments(connection, every)
    by_name = defaultdict(list)
    for each in every:
        by_name[each["campaign_id"], each["sample_id"]].append(each)
    named = {name: list(sort_into_samples(own)) for name, own in by_name.items()}
    assays = list(_assays(connection, named))
    samples = sorted((s for found in named.values() for s, _ in found), key=itemgetter("id"))
    holes = sorted({(s["campaign_id"], s["hole"]) for s in samples if s["hole"] is not None})
    write(connection, "holes", [{"campaign_id": c, "name": h, "folded": fold(h)} for c, h in holes])
    write(connection, "samples", samples)
    write(connection, "measurements", every)
    write(connection, "analytes", [{"symbol": "Cu", "unit": "pct"}] if assays else [])
    write(connection, "assays", assays)


def _add_instruments(connection: Connection, every: list[Record]) -> None:
    """And give each measurement the instrument and the age limit of its first scan with one."""
    query = "SELECT DISTINCT instrument FROM white_references"
    serials = {name: serial_of(name) for name in connection.exec_driver_sql(query).scalars()}
    names = {serial: name for name, serial in sorted(serials.items()) if serial}
    write(connection, "instruments", [{"serial": s, "name": n} for s, n in names.items()])
    limits_s = {id_: each["max_reference_age_s"] for id_, each in _processings(connection).items()}
    instrument_of, limit_of = {}, {}
    for scan in read(
        connection,
        """SELECT s.measurement_id, s.processing_id, r.instrument FROM old_scans s
        LEFT JOIN white_references r ON r.id = s.reference_id ORDER BY s.id DESC""",
    ):
        limit_of[scan["measurement_id"]] = limits_s.get(scan["processing_id"])
        if scan["instrument"] is not None:
            instrument_of[scan["measurement_id"]] = serials[scan["instrument"]] or None
    for each in every:
        each["instrument"] = instrument_of.get(each["id"])
        each["max_reference_age_s"] = limit_of.get(each["id"])


def _assays(connection: Connection, named: Named) -> Iterator[Record]:
    """0.1.0 showed an assay on every measurement of its id. One that a renaming left with no
    measurement gets a sample of its own, which is added to `named`."""
    sheets = {
        (event["campaign_id"], event["subject"]): (json.loads(event["detail"])["file"], event["at"])
        for event in read(
            connection,
            """SELECT campaign_id, subject, at, CAST(detail AS TEXT) AS detail FROM old_events
            WHERE action = 'assays_imported' ORDER BY id""",
        )
    }
    undated = (None, datetime.now(UTC).isoformat(timespec="milliseconds"))
    for old in read(connection, "SELECT * FROM old_assays ORDER BY campaign_id, sample_id"):
        name = old["campaign_id"], old["sample_id"]
        if name not in named:
            named[name] = [(new_sample(_key("sample", *name), *name), False)]
        certificate, created_at = sheets.get((old["campaign_id"], old["file_id"]), undated)
        for sample in [each for each, live in named[name] if live] or [named[name][0][0]]:
            yield old | {
                "id": _key("assay", sample["id"]),
                "sample_key": sample["id"],
                "analyte": "Cu",
                "role": "grade",
                "value_pct": old["copper_pct"],
                "certificate": certificate,
                "created_at": created_at,
            }


def scans(connection: Connection) -> None:
    columns = "id, measurement_id, name, digest, file_id, reference_id, next_reference_id, fields"
    carry_over(connection, "scans", columns)
    recipes = {id_: _recipe(each) for id_, each in _processings(connection).items()}
    write(connection, "recipes", list({each["id"]: each for each in recipes.values()}.values()))
    connection.exec_driver_sql(
        "CREATE TABLE made AS SELECT measurement_id, revision, recipe_id, reference_ids "
        "FROM signals LIMIT 0"
    )
    write(connection, "made", list(_revisions(connection, recipes)))
    for statement in (
        """UPDATE signals SET recipe_id = made.recipe_id, reference_ids = made.reference_ids
        FROM made
        WHERE made.measurement_id = signals.measurement_id AND made.revision = signals.revision""",
        "UPDATE signals SET reason = status WHERE status IS NOT NULL",
        "DROP TABLE made",
    ):
        connection.exec_driver_sql(statement)


def _revisions(connection: Connection, recipes: dict[str, Record]) -> Iterator[Record]:
    """How each revision was made. 0.1.0 revised only for drift, and kept only the last link."""
    query = """SELECT s.measurement_id, s.processing_id, s.reference_id, s.next_reference_id,
        m.revision FROM old_scans s JOIN measurements m ON m.id = s.measurement_id
        WHERE s.processing_id IS NOT NULL ORDER BY s.measurement_id, s.id"""
    for id_, group in groupby(read(connection, query), itemgetter("measurement_id")):
        own = list(group)
        newest = own[0]["revision"]
        known = {
            newest: json.dumps([(s["reference_id"], s["next_reference_id"]) for s in own]),
            1: json.dumps([(s["reference_id"], None) for s in own]),
        }
        for revision in range(1, newest + 1):
            yield {
                "measurement_id": id_,
                "revision": revision,
                "recipe_id": recipes[own[0]["processing_id"]]["id"],
                "reference_ids": known.get(revision),
            }


def results(connection: Connection) -> None:
    connection.exec_driver_sql(
        f"""INSERT INTO results (measurement_id, revision, model_id, status, value, low, high,
            message, created_at, target, shown, label, reason)
        SELECT r.measurement_id, r.revision, r.model_id, status, value, low, high,
            message, r.created_at, {_TARGET_OF_KIND},
            r.revision = m.revision AND r.model_id = m.model_id,
            CASE WHEN kind = 'sonar' AND status = 'ok' THEN
                CASE WHEN value >= 0.5 THEN 'metal' ELSE 'rock' END
            END,
            CASE status
                WHEN 'ok' THEN NULL
                WHEN 'uncalibrated' THEN 'no_model'
                WHEN 'out_of_domain' THEN
                    CASE WHEN message IS NULL THEN 'unfamiliar' ELSE 'unusable' END
                ELSE status
            END
        FROM old_results r LEFT JOIN old_measurements m ON m.id = r.measurement_id
        ORDER BY r.model_id, r.measurement_id, r.revision"""
    )


def history(connection: Connection) -> None:
    carry_over(connection, "events", "id, campaign_id, at, actor, action, subject, detail")
    carry_over(connection, "replies", "key, fingerprint, status, body")
    for reply in list(read(connection, "SELECT key, body FROM replies WHERE status = 202")):
        update = text("UPDATE replies SET location = :url WHERE key = :key")
        connection.execute(
            update, {"key": reply["key"], "url": json.loads(reply["body"]).get("url")}
        )
    jobs = list(read(connection, 'SELECT *, CAST("order" AS TEXT) AS request FROM old_jobs'))
    for job in jobs:
        if job["kind"] == "rescore":
            request = json.loads(job["request"])
            request["models"] = {_TARGETS[kind]: id_ for kind, id_ in request["models"].items()}
            job["request"] = json.dumps(request)
    write(connection, "jobs", jobs)
    carry_over(connection, "job_parts", "id, job_id, after_id, last_id, remaining, beats")


def _processings(connection: Connection) -> dict[str, Record]:
    rows = read(connection, "SELECT id, settings FROM old_processings")
    return {row["id"]: json.loads(row["settings"], parse_int=float) for row in rows}


def _recipe(processing: Record) -> Record:
    recipe = {name: processing[name] for name in ("cuts_nm", "match_nm", "panel")}
    settings = json.dumps(recipe, separators=(",", ":"))
    return {"id": hashlib.sha256(settings.encode()).hexdigest()[:16], "settings": settings}


def _key(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join(parts)))
