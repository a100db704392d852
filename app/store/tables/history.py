"""The audit trail, work in the background, and what a merge needs."""

from sqlalchemy import (
    JSON,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata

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
    campaign_id(),
    Column("state", Text, nullable=False, index=True),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("created_at", Key, nullable=False),
    Column("model", Key),
    Column("message", Text),
    Column("request", JSON, nullable=False),
)

# A job's share for one worker: the measurements after `after_id`, up to `last_id`.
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

# One changed value, written by a trigger. `row_id` and `row_name` are its row's key.
edits = Table(
    "edits",
    metadata,
    Column("id", Key, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("row_id", Key, nullable=False),
    Column("row_name", Key, nullable=False),
    Column("field", Text, nullable=False),
    Column("at_ms", Double, nullable=False),
    Column("was", Text, nullable=False),  # JSON, as is `became`.
    Column("became", Text, nullable=False),
    Index("edits_by_row", "row_id", "row_name", "at_ms"),
)

# The key of a row that a merge found to be the same thing as another.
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
