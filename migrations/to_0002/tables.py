"""The tables as schema 0002 has them. Later changes to app/store/tables/ leave this as it is."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    text,
)

metadata = MetaData()

Key = Text().with_variant(Text(collation="C"), "postgresql")

_IS_CHECK = "purpose != 'sample'"
_IS_SHOWN = "shown"
_IS_GRADE = "role = 'grade' AND ended_at IS NULL"


def _partial(name: str, where: str, *columns: str, **options: Any) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where), **options)


def _campaign_id(**options: Any) -> Column[str]:
    return Column("campaign_id", Key, ForeignKey("campaigns.id"), nullable=False, **options)


site_settings = Table(
    "site_settings",
    metadata,
    Column("name", Key, primary_key=True),
    Column("value", JSON, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("key_hash", Key, nullable=False, unique=True),
    Column("created_at", Key, nullable=False),
    Column("removed_at", Key),
)

sign_outs = Table(
    "sign_outs",
    metadata,
    Column("session", Key, primary_key=True),
    Column("at", Key, nullable=False),
)

instruments = Table(
    "instruments",
    metadata,
    Column("serial", Key, primary_key=True),
    Column("name", Text, nullable=False),
)

analytes = Table(
    "analytes",
    metadata,
    Column("symbol", Key, primary_key=True),
    Column("unit", Text, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created_at", Key, nullable=False),
    Column("target", Key),
    Column("card", JSON, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

campaigns = Table(
    "campaigns",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("simulated", Boolean, nullable=False),
    Column("settings", Text, nullable=False),
    Column("archived", Boolean, nullable=False),
    Column("scale", Text),
    Column("holds", Text),
)

targets = Table(
    "targets",
    metadata,
    _campaign_id(primary_key=True),
    Column("name", Key, primary_key=True),
    Column("model_id", Key, ForeignKey("models.id")),
    Column("previous_model_id", Key, ForeignKey("models.id")),
)


holes = Table(
    "holes",
    metadata,
    _campaign_id(primary_key=True),
    Column("name", Key, primary_key=True),
    Column("folded", Key, nullable=False),
    Column("x", Double),
    Column("y", Double),
    Column("z", Double),
    Column("depth_m", Double),
    Column("surveys", JSON(none_as_null=True)),
    Column("crs", Text),
    Index("holes_by_name", "campaign_id", "folded"),
)

hole_paths = Table(
    "hole_paths",
    metadata,
    _campaign_id(primary_key=True),
    Column("hole", Key, primary_key=True),
    Column("from_m", Double, primary_key=True),
    *(Column(name, Double, nullable=False) for name in ("to_m", "x", "y", "z")),
    *(Column(name, Double, nullable=False) for name in ("east", "north", "up")),
    ForeignKeyConstraint(["campaign_id", "hole"], ["holes.campaign_id", "holes.name"]),
    sqlite_with_rowid=False,
)

samples = Table(
    "samples",
    metadata,
    Column("id", Key, primary_key=True),
    _campaign_id(),
    Column("name", Key, nullable=False),
    Column("registered", Boolean, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("qc_of", Key),
    Column("hole", Key),
    Column("from_m", Double),
    Column("to_m", Double),
    Column("latitude", Double),
    Column("longitude", Double),
    Column("x", Double),
    Column("y", Double),
    Column("z", Double),
    Column("notes", Text),
    Column("confirmed_label", Text),
    Column("chosen_measurement", Key),
    Column("folded", Key, nullable=False),
    Column("folded_details", Text),
    ForeignKeyConstraint(["campaign_id", "hole"], ["holes.campaign_id", "holes.name"]),
    Index("samples_by_name", "campaign_id", "folded"),
    _partial("samples_by_hole", "hole IS NOT NULL", "campaign_id", "hole", "from_m", "to_m"),
    _partial("samples_in_register", "registered", "campaign_id", "id"),
    _partial("samples_by_elevation", "z IS NOT NULL", "campaign_id", "z"),
)


grids = Table(
    "grids",
    metadata,
    Column("id", Key, primary_key=True),
    Column("wavelengths_nm", LargeBinary, nullable=False),
)

recipes = Table(
    "recipes",
    metadata,
    Column("id", Key, primary_key=True),
    Column("settings", Text, nullable=False),
)

measurements = Table(
    "measurements",
    metadata,
    Column("id", Key, primary_key=True),
    _campaign_id(),
    Column("sample_key", Key, ForeignKey("samples.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("void_reason", Text),
    Column("simulated", Boolean, nullable=False),
    Column("source", Text, nullable=False),
    Column("created_at", Key, nullable=False),
    Column("taken_at", Text),
    Column("author", Text),
    Column("instrument", Key, ForeignKey("instruments.serial")),
    Column("condition", Text),
    Column("import_id", Key),
    Column("max_reference_age_s", Double),
    Column("latitude", Double),
    Column("longitude", Double),
    Column("notes", Text),
    Column("folded_notes", Text),
    Index("measurements_by_sample", "sample_key", "id", "void_reason"),
    Index("measurements_by_time", "campaign_id", "id"),
    _partial("measurements_for_quality", _IS_CHECK, "campaign_id", "purpose", "id"),
    _partial("measurements_by_import", "import_id IS NOT NULL", "import_id"),
)

signals = Table(
    "signals",
    metadata,
    Column("measurement_id", Key, ForeignKey("measurements.id"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("grid_id", Key, ForeignKey("grids.id")),
    Column("recipe_id", Key, ForeignKey("recipes.id")),
    Column("status", Text),
    Column("reason", Text),
    Column("message", Text),
    Column("notes", Text),
    Column("reference_ids", Text),
    Column("float32s", LargeBinary, nullable=False),
    Column("repeats", LargeBinary),
    _partial(
        "signals_by_recipe", "recipe_id IS NOT NULL", "recipe_id", "measurement_id", "revision"
    ),
)

results = Table(
    "results",
    metadata,
    Column("measurement_id", Key, ForeignKey("measurements.id")),
    Column("revision", Integer),
    Column("model_id", Key),
    Column("status", Text, nullable=False),
    Column("value", Double),
    Column("low", Double),
    Column("high", Double),
    Column("label", Text),
    Column("reason", Text),
    Column("message", Text),
    Column("probability", Double),
    Column("target", Key, nullable=False),
    Column("shown", Boolean, nullable=False),
    Column("created_at", Key, nullable=False),
    PrimaryKeyConstraint("model_id", "measurement_id", "revision"),
    # With `shown` itself, or SQLite would look up each row to read it.
    _partial(
        "results_on_show", _IS_SHOWN, "measurement_id", "target", "status", "low", "high", "shown"
    ),
    _partial(
        "spoilt_results",
        "shown AND status IN ('bad_scan', 'stale_reference')",
        "measurement_id",
        "shown",
        "status",
    ),
    sqlite_with_rowid=False,
)

minerals = Table(
    "minerals",
    metadata,
    Column("measurement_id", Key, ForeignKey("measurements.id"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("method", Key, primary_key=True),
    Column("status", Text, nullable=False),
    *(Column(name, Text) for name in ("group_1", "mineral_1", "group_2", "mineral_2")),
    *(Column(name, Text) for name in ("iron_oxide", "note")),
    *(Column(name, Double) for name in ("share_1", "share_2", "fit")),
    *(Column(name, Double) for nm in (2200, 2250, 2330) for name in (f"w{nm}_nm", f"d{nm}")),
    *(Column(name, Double) for name in ("iron_oxide_index", "water_index")),
    sqlite_with_rowid=False,
)

site_minerals = Table(
    "site_minerals",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("mineral_group", Text, nullable=False),
    Column("grid_id", Key, ForeignKey("grids.id"), nullable=False),
    Column("float32s", LargeBinary, nullable=False),
    Column("removed_at", Key),
)


files = Table(
    "files",
    metadata,
    Column("id", Key, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

white_references = Table(
    "white_references",
    metadata,
    Column("id", Key, primary_key=True),
    Column("instrument", Text, nullable=False),
    Column("optic", Text, nullable=False),
    Column("grid_id", Key, ForeignKey("grids.id"), nullable=False),
    Column("taken_at", Key, nullable=False),
    Column("float32s", LargeBinary, nullable=False),
    Index("references_by_time", "instrument", "grid_id", "taken_at"),
)

scans = Table(
    "scans",
    metadata,
    Column("id", Key, primary_key=True),
    Column("measurement_id", Key, ForeignKey("measurements.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("digest", Key, nullable=False, index=True),
    Column("file_id", Key, ForeignKey("files.id"), nullable=False),
    Column("reference_id", Key, ForeignKey("white_references.id"), index=True),
    Column("next_reference_id", Key, ForeignKey("white_references.id")),
    Column("fields", JSON, nullable=False),
)

acquisitions = Table(
    "acquisitions",
    metadata,
    Column("id", Key, primary_key=True),
    _campaign_id(),
    Column("station", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("message", Text),
    Column("request", JSON, nullable=False),
)


assays = Table(
    "assays",
    metadata,
    Column("id", Key, primary_key=True),
    _campaign_id(),
    Column("sample_key", Key, ForeignKey("samples.id"), nullable=False, index=True),
    Column("analyte", Key, ForeignKey("analytes.symbol"), nullable=False),
    Column("role", Text, nullable=False),
    Column("value_pct", Double, nullable=False),
    Column("qualifier", Text, nullable=False),
    Column("unit", Text),
    Column("method", Text),
    Column("certificate", Text),
    Column("file_id", Key, ForeignKey("files.id")),
    Column("created_at", Key, nullable=False),
    Column("ended_at", Key),
    _partial("one_grade", _IS_GRADE, "sample_key", "analyte", "campaign_id", unique=True),
    _partial("grades_by_arrival", _IS_GRADE, "campaign_id", "analyte", "created_at", "sample_key"),
    _partial("laboratory_repeats", "role = 'repeat'", "campaign_id", "analyte", "id"),
)

dispatches = Table(
    "dispatches",
    metadata,
    Column("id", Key, primary_key=True),
    _campaign_id(index=True),
    Column("name", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("created_at", Key, nullable=False),
    Column("cancelled_at", Key),
)

dispatched_samples = Table(
    "dispatched_samples",
    metadata,
    Column("dispatch_id", Key, ForeignKey("dispatches.id"), primary_key=True),
    Column("sample_key", Key, ForeignKey("samples.id"), primary_key=True, index=True),
    Column("why", Text, nullable=False),
)


events = Table(
    "events",
    metadata,
    Column("id", Key, primary_key=True),
    Column("campaign_id", Key, ForeignKey("campaigns.id"), index=True),
    Column("at", Key, nullable=False),
    Column("actor", Text, nullable=False),
    Column("origin", Text),
    Column("action", Text, nullable=False),
    Column("subject", Key, nullable=False, index=True),
    Column("detail", JSON, nullable=False),
)

replies = Table(
    "replies",
    metadata,
    Column("key", Key, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("status", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("location", Text),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Key, primary_key=True),
    Column("kind", Text, nullable=False),
    _campaign_id(),
    Column("state", Text, nullable=False, index=True),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("created_at", Key, nullable=False),
    Column("model", Key),
    Column("message", Text),
    Column("request", JSON, nullable=False),
)

job_parts = Table(
    "job_parts",
    metadata,
    Column("id", Key, primary_key=True),
    Column("job_id", Key, ForeignKey("jobs.id"), nullable=False, index=True),
    Column("after_id", Key, nullable=False),
    Column("last_id", Key, nullable=False),
    Column("remaining", Integer, nullable=False),
    Column("beats", Integer, nullable=False),
)


edits = Table(
    "edits",
    metadata,
    Column("id", Key, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("row_id", Key, nullable=False),
    Column("row_name", Key, nullable=False),
    Column("field", Text, nullable=False),
    Column("at_ms", Double, nullable=False),
    Column("was", Text, nullable=False),
    Column("became", Text, nullable=False),
    Index("edits_by_row", "row_id", "row_name", "at_ms"),
)

aliases = Table(
    "aliases",
    metadata,
    Column("id", Key, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("became", Key, nullable=False),
)

conflicts = Table(
    "conflicts",
    metadata,
    Column("id", Key, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("table_name", Text, nullable=False),
    Column("row_id", Key, nullable=False),
    Column("row_name", Key, nullable=False),
    Column("kept", JSON, nullable=False),
    Column("other", JSON, nullable=False),
    Column("settled_at", Key),
    Column("settled_by", Text),
    Column("choice", Text),
)
