"""Measurements, their numbers, and what was worked out from them."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata, partial_index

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

# `purpose` is the sample's, or `duplicate` for a second scan under the sample's own id.
# A position or notes stand here only where they differ from the sample's.
measurements = Table(
    "measurements",
    metadata,
    Column("id", Key, primary_key=True),
    campaign_id(),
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
    partial_index(
        "measurements_for_quality", "purpose != 'sample'", "campaign_id", "purpose", "id"
    ),
    partial_index("measurements_by_import", "import_id IS NOT NULL", "import_id"),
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
    Column("reference_ids", Text),  # JSON: for each scan, the white references before and after.
    Column("float32s", LargeBinary, nullable=False),
    Column("repeats", LargeBinary),
    partial_index(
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
    # The model comes first, so that a re-score appends and does not rewrite every earlier page.
    PrimaryKeyConstraint("model_id", "measurement_id", "revision"),
    # With `shown` itself, or SQLite would look up each row to read it.
    partial_index(
        "results_on_show", "shown", "measurement_id", "target", "status", "low", "high", "shown"
    ),
    partial_index(
        "spoilt_results",
        "shown AND status IN ('bad_scan', 'stale_reference')",
        "measurement_id",
        "shown",
        "status",
    ),
    sqlite_with_rowid=False,
)

# `method` names the version of the method and of the library that it was given.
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
