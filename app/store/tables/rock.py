"""Holes and samples."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKeyConstraint,
    Index,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata, partial_index

holes = Table(
    "holes",
    metadata,
    campaign_id(primary_key=True),
    Column("name", Key, primary_key=True),
    Column("folded", Key, nullable=False),
    Column("x", Double),
    Column("y", Double),
    Column("z", Double),
    Column("depth_m", Double),
    Column("surveys", JSON(none_as_null=True)),  # Rows of depth, azimuth and dip.
    Column("crs", Text),  # Such as EPSG:32719, or none for a local grid.
    Index("holes_by_name", "campaign_id", "folded"),
)

# Each hole as short straight pieces, derived from its collar and surveys, so that a query can find
# what lies at an elevation. A piece has its start, and its step for each metre of depth.
hole_paths = Table(
    "hole_paths",
    metadata,
    campaign_id(primary_key=True),
    Column("hole", Key, primary_key=True),
    Column("from_m", Double, primary_key=True),
    *(Column(name, Double, nullable=False) for name in ("to_m", "x", "y", "z")),
    *(Column(name, Double, nullable=False) for name in ("east", "north", "up")),
    ForeignKeyConstraint(["campaign_id", "hole"], ["holes.campaign_id", "holes.name"]),
    sqlite_with_rowid=False,
)

# `name` is what users call the sample id. Two samples share one when their scans disagree.
samples = Table(
    "samples",
    metadata,
    Column("id", Key, primary_key=True),
    campaign_id(),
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
    partial_index("samples_by_hole", "hole IS NOT NULL", "campaign_id", "hole", "from_m", "to_m"),
    partial_index("samples_in_register", "registered", "campaign_id", "id"),
    partial_index("samples_by_elevation", "z IS NOT NULL", "campaign_id", "z"),
)
