"""Naming the minerals in files, with no database."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app import progress
from app.cli.common import given, print_table
from app.cli.working import working
from app.errors import REFUSALS, InvalidError

if TYPE_CHECKING:
    from app.ingest.grouping import SourceFile

commands = typer.Typer()


@commands.command(rich_help_panel="Without a database")
def minerals(
    paths: Annotated[list[Path], typer.Argument(help="Instrument files, tables or folders.")],
    out: Annotated[Path | None, typer.Option(help="Write the CSV here.")] = None,
    scale: Annotated[
        Literal["reflectance", "percent", "ten_thousandths"] | None,
        typer.Option(help="If a table doesn't show it."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="One sheet of a workbook.")] = None,
) -> None:
    """Print the minerals in each spectrum as CSV.

    Shares are of the spectral signal, not by weight. Sulphides, quartz and feldspars can't be seen.
    """
    from models.minerals.identify import COLUMNS

    failures: list[str] = []
    rows = _rows_at(paths, out, given(scale=scale, sheet=sheet), failures)
    # Rows that go to the terminal show the progress themselves.
    with working("Naming the minerals") if out or not sys.stdout.isatty() else nullcontext():
        if first := next(rows, None):
            print_table(chain([("id", *COLUMNS, "file"), first], rows), out)
    if failures:
        raise InvalidError("\n".join(["These files could not be read:", *failures]))
    if not first:
        raise InvalidError("No spectra were found. Give instrument files, tables or their folder.")


def _rows_at(
    paths: list[Path], out: Path | None, options: dict[str, Any], failures: list[str]
) -> Iterator[tuple[object, ...]]:
    from app.ingest.grouping import Grouping, files_at, grouped
    from drivers.formats.reading import is_partner

    for path in paths:
        groups = grouped(files_at([path]), Grouping())
        beside = defaultdict(set)
        for group in groups:
            at = Path(group.files[0].name)
            beside[at.parent].add(at.name)
        for group in progress.counted("Naming the minerals", groups):
            at = Path((file := group.files[0]).name)
            if is_partner(at.name, beside[at.parent]):
                continue
            if out and at.resolve() == out.resolve():
                if path.is_dir() and _holds_answers(file):
                    continue
                raise InvalidError(f"--out would replace {file.name}. Choose another name.")
            try:
                yield from _rows_of(group.sample_id, file, options)
            except (*REFUSALS, OSError) as error:
                text = getattr(error, "strerror", None) or str(error)
                failures.append(text if file.name in text else f"{file.name}: {text}")


def _holds_answers(file: "SourceFile") -> bool:
    """As an earlier run leaves in the folder that it read."""
    return file.read().startswith(b"id,status,group_1,")


def _rows_of(id_: str, file: "SourceFile", options: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    from app.domain.sample import SIMULATED_PREFIX
    from drivers.formats.reading import read_spectra
    from drivers.reflectance.splice import splice
    from drivers.scan import Scan
    from models.minerals.identify import COLUMNS, identify

    def partner(name: str) -> bytes | None:
        path = Path(file.name).with_name(name)
        return path.read_bytes() if path.is_file() else None

    def tell(notes: Iterable[str], simulated: bool) -> None:
        for note in (*notes, *["This is simulated data."] * simulated):
            print(f"{file.name}: {note}", file=sys.stderr)

    found, cells = (
        read_spectra(file.name, file.read(), partner=partner, **options),
        attrgetter(*COLUMNS),
    )
    if isinstance(found, Scan):
        spliced = splice(found)
        tell(found.notes, found.simulated)
        yield id_, *cells(*identify(spliced.wavelengths_nm, spliced.reflectance)), file.name
        return
    for table in found:
        if table.wavelengths_nm is None:
            raise InvalidError("its bands are numbered. Naming minerals needs wavelengths.")
        if table.scale != "reflectance":
            raise InvalidError(f"it holds {table.scale}. Naming minerals needs reflectance.")
        simulated = any(each.startswith(SIMULATED_PREFIX) for each in table.ids)
        tell((*table.notes, *table.left_out), simulated)
        answers = identify(table.wavelengths_nm, table.values)
        yield from ((n, *cells(a), file.name) for n, a in zip(table.ids, answers, strict=True))
