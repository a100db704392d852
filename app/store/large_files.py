"""Storing a large file a piece at a time. Bound as one value, it would be in memory three times."""

import sqlite3

from sqlalchemy import Connection, exists, select

from app.store.claims import serialise
from app.store.engines import reported_as_any_other
from app.store.tables import files

PIECE_BYTES = 4 * 2**20


def add(connection: Connection, file_id: str, content: bytes) -> None:
    serialise(connection, f"file {file_id}")
    if connection.scalar(select(exists().where(files.c.id == file_id))):
        return
    whole = memoryview(content)
    pieces = (whole[start : start + PIECE_BYTES] for start in range(0, len(whole), PIECE_BYTES))
    driver, failure = connection.connection.driver_connection, connection.dialect.loaded_dbapi.Error
    assert driver is not None
    with reported_as_any_other(failure):
        if isinstance(driver, sqlite3.Connection):
            blank = "INSERT INTO files (id, content) VALUES (?, zeroblob(?))"
            row = connection.exec_driver_sql(blank, (file_id, len(content))).lastrowid
            with driver.blobopen("files", "content", row) as blob:
                for piece in pieces:
                    blob.write(piece)
        else:
            with driver.cursor().copy("COPY files (id, content) FROM STDIN") as copy:
                copy.write(f"{file_id}\t\\\\x")
                for piece in pieces:
                    copy.write(piece.hex())
                copy.write("\n")
