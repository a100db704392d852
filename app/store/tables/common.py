"""What the tables share."""

from typing import Any

from sqlalchemy import (
    Column,
    ForeignKey,
    Index,
    MetaData,
    Text,
    text,
)

metadata = MetaData()

# Byte order on Postgres too: keys must sort by time, and it is the quickest to index.
Key = Text().with_variant(Text(collation="C"), "postgresql")


def partial_index(name: str, where: str, *columns: str, **options: Any) -> Index:
    """A query must spell `where` as it stands here, or SQLite won't use the index."""
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where), **options)


def campaign_id(**options: Any) -> Column[str]:
    return Column("campaign_id", Key, ForeignKey("campaigns.id"), nullable=False, **options)
