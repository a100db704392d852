"""How long it takes to upgrade a large database of release 0.1.0, to back it up and to restore it.

python -m benchmarks.migration [--postgres] [--rows 100000]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect

from app.store import schema
from app.store.database import Database
from app.workspace import backups
from tests.app.postgres import running_postgres
from tests.app.service import environment, settings_of
from tests.released import frozen

_KEY = "'{}' || CAST(10000000 + n AS TEXT) || '-0000-7000-8000-000000000000'"
_NAME = "'SIM-' || CAST(n AS TEXT)"


def multiply(connection: Connection, rows: int, keys_from: str = "f") -> None:
    """Copies of one imported scan, each a sample of its own. A hole has 100, and 1 in 10 an assay.

    All share one original file, since an upgrade doesn't touch those.
    """

    def copy(table: str, where: str, **changed: str) -> None:
        names = [column["name"] for column in inspect(connection).get_columns(table)]
        values = ", ".join(changed.get(name, name) for name in names)
        connection.exec_driver_sql(
            f"INSERT INTO {table} WITH RECURSIVE copies (n) AS "
            f"(SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {rows}) "
            f"SELECT {values} FROM {table} CROSS JOIN copies WHERE {where}"
        )

    key = _KEY.format(keys_from)
    query = "SELECT id FROM measurements WHERE sample_id = 'later'"
    original = f"'{connection.exec_driver_sql(query).scalar_one()}'"
    place = {"hole": "'DH-' || CAST(n / 100 AS TEXT)", "from_m": "n", "to_m": "n + 1"}
    copy("measurements", f"id = {original}", id=key, sample_id=_NAME, **place)
    own = f"measurement_id = {original}"
    copy("signals", own, measurement_id=key)
    copy("results", own, measurement_id=key)
    copy("results", own, measurement_id=key, model_id="''")
    copy("scans", own, measurement_id=key, id=key, digest=_NAME)
    copy("assays", "sample_id = 'drift' AND n / 10 * 10 = n", sample_id=_NAME)


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    yield
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(f"{what}: {wall_s:.1f} s, with {cpu_s:.1f} s of this process's CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(running_postgres()) if options.postgres else None
        old, new = (environment(folder / name, server and server.new_database()) for name in "ab")
        frozen.install(old, folder)
        with closing(Database(settings_of(old).database())) as database:
            with database.write() as connection:
                multiply(connection, options.rows)
            with timed(f"Upgrading {options.rows:,} measurements"):
                schema.migrate(database)
        with timed("Backing up"):
            backups.back_up(settings_of(old), folder / "site.backup")
        with timed("Restoring"):
            backups.restore(settings_of(new), folder / "site.backup", replace=False)


if __name__ == "__main__":
    main()
