"""Assays and dispatches."""

from sqlalchemy import (
    Column,
    Double,
    ForeignKey,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata, partial_index

_IS_GRADE = "role = 'grade' AND ended_at IS NULL"

# `role` is `grade`, `other_method`, the laboratory's `repeat`, or a handheld `xrf` reading. A row
# that is replaced or withdrawn ends, and stays.
assays = Table(
    "assays",
    metadata,
    Column("id", Key, primary_key=True),
    campaign_id(),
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
    partial_index("one_grade", _IS_GRADE, "sample_key", "analyte", "campaign_id", unique=True),
    partial_index(
        "grades_by_arrival", _IS_GRADE, "campaign_id", "analyte", "created_at", "sample_key"
    ),
    partial_index("laboratory_repeats", "role = 'repeat'", "campaign_id", "analyte", "id"),
)

dispatches = Table(
    "dispatches",
    metadata,
    Column("id", Key, primary_key=True),
    campaign_id(index=True),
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
