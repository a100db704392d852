"""SIGKILL the server again and again under eight writers: python -m benchmarks.kills"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

from tests.app.postgres import running_postgres
from tests.app.promises.killing import kill_under_writes
from tests.app.service import environment

POSTGRES_CRASHES_EVERY = 10


def on_sqlite(folder, kills):
    return kill_under_writes(environment(folder / "sqlite"), folder / "log", kills)


def on_postgres(folder, kills):
    with running_postgres() as postgres:
        deaths = itertools.count(1)

        def sometimes_crash():
            if next(deaths) % POSTGRES_CRASHES_EVERY == 0:
                postgres.stop()
                postgres.start()

        env = environment(folder / "postgres", postgres.new_database())
        return kill_under_writes(env, folder / "log", kills, sometimes_crash)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    runs = {"sqlite": on_sqlite, "postgres": on_postgres}
    parser.add_argument("--only", choices=runs)
    asked = parser.parse_args()
    kills, failed = asked.kills, False
    for name in [asked.only] if asked.only else runs:
        with tempfile.TemporaryDirectory() as folder:
            acknowledged, faults = runs[name](Path(folder), kills)
        found = dict(faults) or "none"
        print(f"{name}: {kills} kills, {acknowledged:,} writes acknowledged, faults: {found}")
        failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
