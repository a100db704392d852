"""The `orelight` command."""

import gc
import io
import os
import sys

import typer

from app.cli import (
    assays,
    calibration,
    field,
    files,
    holes,
    laboratory,
    merging,
    mineral_library,
    minerals,
    offline,
    people,
    scanning,
    service,
    teaching,
)
from app.cli.wildcards import expanding_paths
from app.errors import REFUSALS

cli = typer.Typer(
    help="Copper grades from reflectance scans, and rock or metal from sonar returns.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (
    service,
    merging,
    people,
    field,
    scanning,
    files,
    laboratory,
    assays,
    calibration,
    teaching,
    offline,
    minerals,
    mineral_library,
    holes,
):
    cli.add_typer(group.commands)


def main() -> None:
    # The matrices are small, so more threads than one only contend with the service's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch makes thousands of short-lived tuples, none of them in a cycle.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    command = typer.main.get_command(cli)
    try:
        (expanding_paths(command) if os.name == "nt" else command)(windows_expand_args=False)
    except UnicodeEncodeError as error:
        sys.exit(f"orelight: {error.object!r:.200} holds bytes that are not text. Type it again.")
    except (*REFUSALS, OSError) as error:
        sys.exit(f"orelight: {error}")
