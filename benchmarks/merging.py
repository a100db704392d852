"""How long `orelight merge` takes for a large backup, and how much memory. For Linux and macOS.

python -m benchmarks.merging [--postgres] [--rows 100000] [--twins]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import get_context
from pathlib import Path

from app.store import schema
from app.store.database import Database
from app.workspace import backups
from benchmarks.migration import multiply
from tests.app.postgres import running_postgres
from tests.app.service import PROGRAM, environment, settings_of
from tests.released import frozen


def write_backup(file: Path, rows: int, other_keys: bool) -> None:
    """With `other_keys`, as if another laptop had imported the same scans and assays."""
    env = environment(file.with_suffix(""))
    frozen.install(env, file.parent)
    with closing(Database(settings_of(env).database())) as database:
        with database.write() as connection:
            multiply(connection, rows, "e" if other_keys else "f")
        schema.migrate(database)
    backups.back_up(settings_of(env), file)
    settings_of(env).folder().joinpath("orelight.db").unlink()


def timed(what: str, env: dict[str, str], *arguments: object) -> None:
    started_s = time.perf_counter()
    command = [PROGRAM, "merge", *map(str, arguments)]
    child = subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{what} failed.")
    peak_mb = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{what}: {time.perf_counter() - started_s:.1f} s, with "
        f"{used.ru_utime + used.ru_stime:.1f} s of the command's CPU and {peak_mb:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--twins", action="store_true", help="Also the same scans under other keys")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(running_postgres()) if options.postgres else None
        site = environment(folder / "site", server and server.new_database())
        # In other processes, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            for name in ("pit", "twin")[: 1 + options.twins]:
                pool.submit(
                    write_backup, folder / f"{name}.backup", options.rows, name == "twin"
                ).result()
        size_mb = (file := folder / "pit.backup").stat().st_size / 2**20
        timed(f"Merging {options.rows:,} measurements, in {size_mb:.0f} MB", site, file)
        timed("Merging them again", site, file)
        if options.twins:
            timed("Merging the same scans from another laptop", site, folder / "twin.backup")


if __name__ == "__main__":
    main()
