"""Reading and writing many rows, in SQL that both databases take."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, exc

from migrations.to_0002.samples import Record
from migrations.to_0002.tables import metadata


def read(connection: Connection, query: str) -> Iterator[Record]:
    with connection.exec_driver_sql(query, execution_options={"stream_results": True}) as rows:
        names = list(rows.keys())
        for some in rows.partitions(5000):
            yield from (dict(zip(names, row, strict=True)) for row in some)


def write(connection: Connection, table: str, records: Sequence[Record]) -> None:
    """Fields that the table lacks are passed over. JSON is given as text."""
    if not records:
        return
    known = metadata.tables[table].c if table in metadata.tables else records[0]
    names = [name for name in records[0] if name in known]
    rows = [tuple(map(record.__getitem__, names)) for record in records]
    into = f"{table} ({', '.join(names)})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(names))
        connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({marks})", rows)
        return
    import psycopg

    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor().copy(f"COPY {into} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:  # Such as a full disk, which is then reported as any other is.
        raise exc.DBAPIError.instance(None, None, error, psycopg.Error) from error


def carry_over(connection: Connection, table: str, columns: str, **computed: str) -> None:
    """From `old_TABLE`: the named columns as they are, and others from SQL expressions."""
    names, values = ", ".join([columns, *computed]), ", ".join([columns, *computed.values()])
    connection.exec_driver_sql(f"INSERT INTO {table} ({names}) SELECT {values} FROM old_{table}")
