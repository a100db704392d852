"""The `orelight` command."""

import gc
import io
import os
import sys

import typer

from app.cli import calibration, field, files, mineral_library, minerals, offline, service
from app.errors import REFUSALS

cli = typer.Typer(
    help="Copper grades from reflectance scans, and rock or metal from sonar returns.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (service, field, files, calibration, offline, minerals, mineral_library):
    cli.add_typer(group.commands)


def main() -> None:
    # The matrices are small, so more threads than one only contend with the service's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch makes thousands of short-lived tuples, none of them in a cycle.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        cli()
    except UnicodeEncodeError as error:
        sys.exit(f"orelight: {error.object!r:.200} holds bytes that are not text. Type it again.")
    except (*REFUSALS, OSError) as error:
        sys.exit(f"orelight: {error}")
