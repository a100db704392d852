"""Options and output that several commands share."""

import codecs
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, TypeVar, cast

import typer

from app import progress
from app.errors import ConflictError, NotFoundError

if TYPE_CHECKING:
    from app.site import Site

T = TypeVar("T")

CampaignOption = Annotated[str, typer.Option("--campaign", help="The campaign's name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="Write the CSV to this file.")]
ScaleOption = Annotated[
    Literal["reflectance", "percent", "ten_thousandths", "absorbance", "counts"] | None,
    typer.Option(help="Of a table that neither says nor shows it."),
]
SheetOption = Annotated[str | None, typer.Option(help="Read only this sheet of a workbook.")]
InstrumentOption = Annotated[
    str | None, typer.Option("--instrument", help="simulator, folder:PATH or serial:URL.")
]
ProfileOption = Annotated[
    str | None, typer.Option("--serial-profile", help="A TOML file, or emulator.")
]
InputFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]


def the_site(*, create: bool = True, **settings: str | None) -> AbstractContextManager["Site"]:
    """A command that only reads passes `create=False`, and refuses where there is no database."""
    from app.settings import Settings
    from app.workspace.opening import open_site

    return open_site(Settings(**given(**settings)), create=create)


@contextmanager
def site_to_fill(campaign: str) -> Iterator["Site"]:
    """A first file may start a database. The folder may also be mistyped, so that is said."""
    from app.domain.campaign import STANDING_IDS

    with ExitStack() as stack:
        try:
            site = stack.enter_context(the_site(create=False))
        except NotFoundError:
            if campaign not in STANDING_IDS:
                raise
            site = stack.enter_context(the_site())
            print(
                f"A new, empty database was started in {site.database.file or 'Postgres'}. If you "
                "meant an existing one, check ORELIGHT_DATA_DIR and ORELIGHT_DATABASE_URL.",
                file=sys.stderr,
            )
        yield site


def print_json(content: object) -> None:
    import orjson

    options = orjson.OPT_SERIALIZE_NUMPY | (orjson.OPT_INDENT_2 if sys.stdout.isatty() else 0)
    print(orjson.dumps(content, lambda value: value.model_dump(), options).decode())


def print_result(
    content: T, for_people: Callable[[T], object] | None = None, *, json: bool = False
) -> None:
    """JSON for a program or on request, and plain lines for a person at a terminal.

    `for_people` picks what a person wants of it: a mapping, or a list of mappings for a table.
    """
    if json or not sys.stdout.isatty():
        return print_json(content)
    from pydantic_core import to_jsonable_python

    from app.cli.for_people import describe

    chosen = for_people(content) if for_people else content
    plain = to_jsonable_python(chosen, fallback=lambda array: array.tolist())
    return print(*describe(plain), sep="\n")


def print_table(rows: Iterable[Iterable[object]], out: Path | None = None) -> None:
    """As CSV, to `out` or else to standard output. The first row holds the headings."""
    from app.csv_text import csv_line

    with writing_csv(out) if out else nullcontext(sys.stdout.buffer) as file:
        file.writelines(map(csv_line, rows))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def assignments(texts: list[str] | None) -> dict[str, str | None]:
    parts = [text.partition("=") for text in texts or ()]
    for name, equals, _ in parts:
        if not equals:
            raise typer.BadParameter(f"{name!r} has no value; write {name}=VALUE")
    return {name: value or None for name, _, value in parts}


def named_columns(texts: list[str] | None) -> dict[str, str | None]:
    """`--column ROLE=HEADING`, as the API names it."""
    named = assignments(texts).items()
    return {f"{role.strip().replace(' ', '_')}_column": heading for role, heading in named}


def pair(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not two wavelengths such as 990,1900") from None
    if not 0 < low < high < float("inf"):
        raise typer.BadParameter(f"the two wavelengths in {text!r} must be positive and rise")
    return low, high


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """The file appears only when whole, so a failure leaves an earlier one as it was."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {path.parent} to write {path.name} into")
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
        progress.committing()
        try:
            draft.replace(path)
        except PermissionError:  # Windows won't replace a file that is open.
            raise ConflictError(
                f"{path.name} is open in another program, such as Excel, or is read-only. "
                "Close it, or choose another name.",
                "file_in_use",
            ) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_csv(path: Path, excel: bool | None = None) -> Iterator[BinaryIO]:
    """Excel reads accents right only after a byte-order mark, which other programs stumble over.

    So unless `excel` says, only a file that needs one gets it, and only for a person at a terminal.
    """
    import tempfile

    with writing(path) as file:
        if excel is not None or not sys.stdout.isatty() or not file.seekable():
            file.write(codecs.BOM_UTF8 if excel else b"")
            yield file
            return
        with tempfile.TemporaryFile() as text:
            yield cast(BinaryIO, text)
            text.seek(0)
            file.write(b"" if all(line.isascii() for line in text) else codecs.BOM_UTF8)
            text.seek(0)
            shutil.copyfileobj(text, file)
