"""A conflict in words that a geologist can decide on."""

from typing import Any

from app.domain.assay import Assay
from app.domain.conflict import Conflict
from app.domain.versions import Values
from app.store import assays, scans
from app.store.conflicts import StoredConflict, values_of
from app.store.database import Connection
from app.store.merging.rows import SETTING

_MESSAGES = {
    "value": "The two sides differ on this.",
    "assay": "The two sides have different grades. The other one stays in the sample's history.",
    "same_scans": "Two measurements average some of the same scans, so one has been voided.",
    "shared_id": "Two different rocks have this id. Both stay; give the other a new id.",
    "campaign_name": "Another campaign, which it can't join, has its name. It was renamed.",
}
_LABELS = {
    "cutoff_pct": "cut-off (% Cu)",
    "from_m": "from (m)",
    "to_m": "to (m)",
    "model_id": "active model",
    "qc_of": "check of",
    "sample_key": "sample",
    "campaign_id": "campaign",
    "void_reason": "voided",
}
_NAMED_IN = {"model_id": "models", "sample_key": "samples", "campaign_id": "campaigns"}
_UNSPOKEN = ("previous_model_id", "folded_notes")
_MOST_CHARACTERS = 200


def describe(connection: Connection, stored: StoredConflict) -> Conflict:
    row = values_of(connection, stored.table_name, *stored.key)
    sample = values_of(connection, "samples", row["sample_key"]) if "sample_key" in row else row
    campaign = values_of(connection, "campaigns", row.get("campaign_id", stored.row_id))
    subject = {
        "campaigns": "The campaign's name" if "name" in stored.kept else "A setting",
        "targets": f"The {stored.row_name} model",
        "holes": f"Hole {stored.row_name}",
        "measurements": f"A measurement of {sample.get('name')}",
        "assays": f"The {row.get('analyte')} assay of {sample.get('name')}",
    }.get(stored.table_name)
    noun = stored.table_name.removesuffix("s").replace("dispatche", "dispatch").replace("_", " ")
    kept = stored.kept if stored.settled_at else _in_force(connection, stored, row)
    return Conflict(
        id=stored.id,
        kind=stored.kind,
        campaign=campaign.get("name"),
        subject=subject or f"{noun.capitalize()} {row.get('name', stored.row_id)}",
        message=_MESSAGES[stored.kind],
        kept=_in_words(connection, stored, kept),
        other=_in_words(connection, stored, stored.other),
        measurement_id=stored.row_id if stored.table_name == "measurements" else None,
        settled_at=stored.settled_at,
        settled_by=stored.settled_by,
        choice=stored.choice,
    )


def _in_force(connection: Connection, stored: StoredConflict, row: Values) -> Values:
    """Someone, or another merge, may have changed it since."""
    if stored.kind == "value":
        return {name: row.get(name) for name in stored.kept}
    if stored.kind == "assay":
        for each in assays.of_samples(connection, [row["sample_key"]]):
            if (each.analyte, each.role, each.ended_at) == (row["analyte"], "grade", None):
                return each.assay._asdict()
        return {}
    return stored.kept


def _in_words(connection: Connection, stored: StoredConflict, values: Values) -> str:
    if stored.kind == "assay":
        return Assay(**values).written() if values else "no grade"
    if stored.kind == "same_scans":
        names = [scan.name for scan in scans.of(connection, [values["measurement"]])]
        return f"{len(names)} scan{'s' * (len(names) != 1)}: {', '.join(names)}"[:_MOST_CHARACTERS]
    told = {
        name: value
        for name, value in values.items()
        if name not in _UNSPOKEN
        and (value is not None or stored.kind == "value")
        and (name, stored.kept[name], stored.other[name]) != ("purpose", "sample", "sample")
        and (len(values) == 1 or (stored.kept[name], stored.other[name]) != (None, None))
    }
    return ", ".join(
        f"{_label(name)}: {_shown(connection, name, each)}" for name, each in told.items()
    )


def _label(field: str) -> str:
    name, _, entry = field.removeprefix(SETTING).partition(".")
    return f"{_LABELS.get(name, name.replace('_', ' '))} {entry}".strip()


def _shown(connection: Connection, field: str, value: Any) -> str:
    if value is None:
        return {"void_reason": "no"}.get(field, "not set")
    if field in _NAMED_IN:
        name = values_of(connection, _NAMED_IN[field], value).get("name", value)
        return f"{name} ({value[:8]})" if field == "model_id" else str(name)
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"
