import os
import tempfile
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.load import ONE_THREAD
from tests.app.postgres import running_postgres

os.environ.update(ONE_THREAD)

parser = ArgumentParser(description="Prints Markdown tables. All ore is simulated.")
parser.add_argument(
    "parts",
    nargs="*",
    help="serving, rescoring, importing, features, pages; by default all but pages",
)
parser.add_argument("--postgres", action="store_true", help="on a new local Postgres server")
parser.add_argument("--seconds", type=int, default=4, help="of load in each round")
parser.add_argument("--rows", type=int, default=1_000_000, help="to re-score")
parser.add_argument("--files", type=int, default=1800, help="to import in each round")
parser.add_argument("--peer", type=Path, default=Path(".venv/mlserver"), help="its environment")
options = parser.parse_args()

with ExitStack() as stack:
    postgres = stack.enter_context(running_postgres()) if options.postgres else None

    def new_database() -> str | None:
        return postgres.new_database() if postgres else None

    for part in options.parts or ("serving", "features", "importing", "rescoring"):
        # Imported here so that BLAS starts with one thread.
        from benchmarks.speed import features, importing, pages, rescoring, serving

        # In the checkout, because a temporary folder may be in memory, where commits cost nothing.
        with tempfile.TemporaryDirectory(dir=".venv") as scratch:
            folder = Path(scratch).absolute()
            if part == "serving":
                serving.run(folder, options.peer.absolute(), new_database(), options.seconds)
            elif part == "rescoring":
                rescoring.run(folder, new_database(), options.rows)
            elif part == "importing":
                importing.run(folder, new_database(), options.files)
            elif part == "features":
                features.run(folder, new_database)
            elif part == "pages":
                pages.run(folder, new_database())
            else:
                parser.error(f"there is no part named {part}")
