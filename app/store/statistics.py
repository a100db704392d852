"""Keeping Postgres's planner informed of rows as they arrive.

It takes a campaign or a model that its statistics have not seen to have one row, and then picks
joins whose time grows with the square of the rows. Autovacuum comes a minute later at best, and
not at all for a new campaign that is small beside the others. SQLite plans without statistics.
"""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, Table

FIRST_ROWS = 500
_added: Counter[tuple[object, ...]] = Counter()


def note_added(connection: Connection, table: Table, rows: Sequence[Sequence[object]]) -> None:
    """Samples the table each time this process has doubled what it added for one campaign or
    model. The rows are in the table's column order."""
    if connection.dialect.name != "postgresql":
        return
    first = zip(table.c.keys(), rows[0], strict=True)
    owner = (value for name, value in first if name in ("campaign_id", "model_id"))
    key = (connection.engine.url.database, table.name, *owner)
    before = _added[key]
    _added[key] = after = before + len(rows)
    if (after // FIRST_ROWS).bit_length() > (before // FIRST_ROWS).bit_length():
        # A tenth of the usual sample, and no waiting for another writer who is doing the same.
        connection.exec_driver_sql("SET LOCAL default_statistics_target = 10")
        connection.exec_driver_sql(f'ANALYZE (SKIP_LOCKED) "{table.name}"')
