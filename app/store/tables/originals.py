"""What the instruments gave, unchanged."""

from sqlalchemy import (
    JSON,
    Column,
    ForeignKey,
    Index,
    LargeBinary,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata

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

# One instrument file, one serial reading, or one row of a table (then `fields` holds its text).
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

# A press of Scan, kept so that a restart forgets no sample.
acquisitions = Table(
    "acquisitions",
    metadata,
    Column("id", Key, primary_key=True),
    campaign_id(),
    Column("station", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("message", Text),
    Column("request", JSON, nullable=False),
)
