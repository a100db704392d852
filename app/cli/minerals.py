"""Naming the minerals in files, with no database."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import writing
from app.errors import REFUSALS, InvalidError

if TYPE_CHECKING:
    from app.ingest.grouping import SourceFile

commands = typer.Typer()


@commands.command(rich_help_panel="Without a database")
def minerals(
    paths: Annotated[list[Path], typer.Argument(help="Instrument files, tables or folders.")],
    out: Annotated[Path | None, typer.Option(help="Write the CSV here.")] = None,
) -> None:
    """Print the minerals in each spectrum as CSV.

    Shares are of the spectral signal, not by weight. Sulphides, quartz and feldspars can't be seen.
    """
    from app.csv_text import csv_line
    from models.minerals.identify import COLUMNS

    failures: list[str] = []
    rows = _rows_at(paths, out, failures)
    if first := next(rows, None):
        with writing(out) if out else nullcontext(sys.stdout.buffer) as file:
            file.writelines(map(csv_line, chain([("id", *COLUMNS, "file"), first], rows)))
    if failures:
        raise InvalidError("\n".join(["These files could not be read:", *failures]))
    if not first:
        raise InvalidError("No spectra were found. Give instrument files, tables or their folder.")


def _rows_at(
    paths: list[Path], out: Path | None, failures: list[str]
) -> Iterator[tuple[object, ...]]:
    from app.ingest.grouping import Grouping, files_at, grouped

    for path in paths:
        for id_, [file], _ in grouped(files_at([path]), Grouping()):
            if out and Path(file.name).resolve() == out.resolve():
                if path.is_dir() and _holds_answers(file):
                    continue
                raise InvalidError(f"--out would replace {file.name}. Choose another name.")
            try:
                yield from _rows_of(id_, file)
            except (*REFUSALS, OSError) as error:
                text = getattr(error, "strerror", None) or str(error)
                failures.append(text if file.name in text else f"{file.name}: {text}")


def _holds_answers(file: "SourceFile") -> bool:
    """As an earlier run leaves in the folder that it read."""
    return file.read().startswith(b"id,status,group_1,")


def _rows_of(id_: str, file: "SourceFile") -> list[tuple[object, ...]]:
    from app.domain.sample import SIMULATED_PREFIX
    from drivers.formats.reading import read_file
    from drivers.reflectance.splice import splice
    from drivers.scan import Scan
    from models.minerals.identify import COLUMNS, identify

    found = read_file(file.name, file.read())
    if isinstance(found, Scan):
        spliced = splice(found)
        ids: tuple[str, ...] = (id_,)
        answers, simulated = identify(spliced.wavelengths_nm, spliced.reflectance), found.simulated
    elif found.wavelengths_nm is None:
        raise InvalidError("its bands are numbered. Naming minerals needs wavelengths as headings.")
    else:
        ids, answers = found.ids, identify(found.wavelengths_nm, found.values)
        simulated = any(each.startswith(SIMULATED_PREFIX) for each in ids)
    for note in (*found.notes, *["This is simulated data."] * simulated):
        print(f"{file.name}: {note}", file=sys.stderr)
    cells = attrgetter(*COLUMNS)
    return [(name, *cells(answer), file.name) for name, answer in zip(ids, answers, strict=True)]
