"""The site: its people, instruments, models and campaigns."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    LargeBinary,
    Table,
    Text,
)

from app.store.tables.common import Key, campaign_id, metadata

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
    Column("unit", Text, nullable=False),  # The one that it is shown in. All are stored in percent.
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
    Column("holds", Text),  # JSON. Worked out from the checks and assays; NULL until it has been.
)

targets = Table(
    "targets",
    metadata,
    campaign_id(primary_key=True),
    Column("name", Key, primary_key=True),
    Column("model_id", Key, ForeignKey("models.id")),
    Column("previous_model_id", Key, ForeignKey("models.id")),
)
