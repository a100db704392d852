"""Raw scans and the files they came from, kept unchanged."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, case, exists, insert, select, update

from app.domain.measurement import Source
from app.domain.stamps import new_id
from app.errors import NotFoundError
from app.store import large_files
from app.store.bulk import among
from app.store.database import insert_new
from app.store.tables import files, measurements, scans
from drivers.formats.packed import unpack
from drivers.formats.reading import read_file
from drivers.scan import Scan

m = measurements.c


@dataclass(frozen=True)
class StoredScan:
    measurement_id: str
    name: str
    digest: str
    """Tells a scan that the campaign already has."""
    file_id: str
    reference_id: str | None
    fields: dict[str, str]
    next_reference_id: str | None = None

    def read(self, content: bytes, source: Source) -> Scan:
        """The scan again, from its file's bytes. Not for a table's row."""
        scan = unpack(content) if source == "serial" else read_file(self.name, content)
        assert isinstance(scan, Scan)
        return scan


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def add_files(connection: Connection, contents: dict[str, bytes]) -> None:
    """`contents` is keyed by digest."""
    # A table comes again with each run of its rows, and may be large.
    rows = []
    for id_ in sorted(contents.keys() - known_files(connection, contents)):
        if len(contents[id_]) > large_files.PIECE_BYTES:
            large_files.add(connection, id_, contents[id_])
        else:
            rows.append({"id": id_, "content": contents[id_]})
    if rows:
        connection.execute(insert_new(connection, files), rows)


def add(connection: Connection, new: Sequence[StoredScan]) -> None:
    connection.execute(insert(scans), [vars(scan) | {"id": new_id()} for scan in new])


def known(connection: Connection, campaign_id: str, digests: Iterable[str]) -> set[str]:
    """Those that a measurement of the campaign has. A voided one's can be stored anew."""
    query = select(scans.c.digest, m.campaign_id).join(measurements)
    query = query.where(among(scans.c.digest, digests), m.void_reason.is_(None))
    # Not in SQL, where the database might start from the campaign and read all of it.
    return {digest for digest, owner in connection.execute(query) if owner == campaign_id}


def known_files(connection: Connection, digests: Iterable[str]) -> set[str]:
    return set(connection.scalars(select(files.c.id).where(among(files.c.id, digests))))


def is_of_a_scan(connection: Connection, file_id: str) -> bool:
    return bool(connection.scalar(select(exists().where(scans.c.file_id == file_id))))


def of(connection: Connection, measurement_ids: Sequence[str]) -> list[StoredScan]:
    query = select(*(scans.c[name] for name in StoredScan.__dataclass_fields__))
    query = query.where(among(scans.c.measurement_id, measurement_ids)).order_by(scans.c.id)
    return [StoredScan(*row) for row in connection.execute(query)]


def contents(connection: Connection, file_ids: Iterable[str]) -> dict[str, bytes]:
    wanted = set(file_ids)
    found = {
        row.id: row.content
        for row in connection.execute(select(files).where(among(files.c.id, wanted)))
    }
    if missing := wanted - found.keys():
        raise NotFoundError(f"There is no file with the id {missing.pop()!r}.", "no_such_file")
    return found


def awaiting(connection: Connection, next_ids: dict[str, str]) -> list[str]:
    """Measurements with a scan not yet corrected by the reference that followed its own."""
    if not next_ids:
        return []
    due = scans.c.next_reference_id.is_distinct_from(case(next_ids, value=scans.c.reference_id))
    query = select(scans.c.measurement_id).where(among(scans.c.reference_id, next_ids), due)
    voided = exists().where(m.id == scans.c.measurement_id, m.void_reason.is_not(None))
    return sorted(set(connection.scalars(query.where(~voided))))


def link(connection: Connection, corrected: Sequence[StoredScan]) -> None:
    statement = update(scans).where(
        scans.c.measurement_id == bindparam("measurement"), scans.c.digest == bindparam("own")
    )
    rows = [
        {"measurement": s.measurement_id, "own": s.digest, "next_reference_id": s.next_reference_id}
        for s in corrected
    ]
    if rows:
        connection.execute(statement, rows)
