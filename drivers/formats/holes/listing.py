"""What registers, collars and surveys share: one sheet, with one row an entry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from drivers.errors import FileFormatError, ask
from drivers.formats.cells import Row, Sheet, is_summary, read_sheets
from drivers.formats.details import Columns
from drivers.formats.header import SURE, Header, find_header
from drivers.formats.headings import has_role, key, role_of
from drivers.formats.numbers import is_number
from drivers.formats.shape import shape_problems

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Listing(Generic[Entry]):
    rows: tuple[Entry, ...]
    problems: tuple[tuple[int, str], ...]
    """The lines that could not be read, each with its cause."""
    passed_over: tuple[str, ...]
    """The columns that were not used."""
    notes: tuple[str, ...]
    holes_at_fault: Mapping[str, int]
    """The holes that the lines in `problems` name, each with its first such line."""


@dataclass(frozen=True)
class Kind:
    """How to know one kind of table."""

    name: str
    roles: tuple[str, ...]
    needs: tuple[tuple[str, ...], ...]
    """It must have every role of one of these."""
    spaced: bool = True


@dataclass(frozen=True)
class Found:
    header: Header
    columns: Columns
    rows: list[Row]
    misshapen: dict[int, str]
    notes: tuple[str, ...]

    def listing(self, entry: Callable[[Row], Entry], *notes: str) -> Listing[Entry]:
        rows, problems, at_fault = [], [], dict[str, int]()
        for row in self.rows:
            try:
                if row.line in self.misshapen:
                    raise FileFormatError(self.misshapen[row.line])
                rows.append(entry(row))
            except FileFormatError as error:
                problems.append((row.line, str(error)))
                if hole := self.columns.text(row, "hole"):
                    at_fault.setdefault(hole, row.line)
        if not rows:
            cause = "line {}: {}".format(*problems[0]) if problems else "it has only headings."
            raise FileFormatError(cause)
        used = {name for i, name in enumerate(self.header.names) if self._is_filled(i)}
        passed_over = tuple(name for name in self.columns.passed_over if name in used)
        all_notes = (*self.notes, *self.columns.notes, *notes)
        return Listing(tuple(rows), tuple(problems), passed_over, all_notes, at_fault)

    def _is_filled(self, column: int) -> bool:
        return bool(self.header.texts[column]) or any(row.cell(column) for row in self.rows)


def find_table(
    data: bytes, kind: Kind, feet: bool, only: str | None, wanted: Mapping[str, str | None]
) -> Found:
    if unknown := wanted.keys() - {f"{role}_column" for role in kind.roles}:
        raise FileFormatError(f"a table of {kind.name}s has no use for {min(unknown)[:60]}.")
    sheets = [sheet for sheet in read_sheets(data, only, spaced=kind.spaced) if sheet.head]
    if not sheets:
        raise FileFormatError("it has no rows.")
    headers = [_header(sheet, kind, wanted) for sheet in sheets]
    chosen = _choose(sheets, headers, kind, wanted)
    sheet, header = sheets[chosen], headers[chosen]
    if missing := _missing(header, kind, wanted):
        cause = f"no heading says which column is the {missing[0]}."
        raise ask(cause, f"{missing[0]}_column", header.names)
    rows = list(_entries(sheet.all_rows()[header.rows.stop :], header))
    columns = Columns(header, kind.roles, rows, sheet.usual_mark, feet, wanted)
    others = (f"Sheet {each.title!r} was passed over." for each in sheets if each is not sheet)
    misshapen = shape_problems(rows, len(header.names), sheet.separator)
    return Found(header, columns, rows, misshapen, (*sheet.notes, *others))


def _header(sheet: Sheet, kind: Kind, wanted: Mapping[str, str | None]) -> Header:
    """Where no heading is known, the first of the widest rows is offered to choose from."""
    named = {key(name) for name in wanted.values() if name}
    widest = max(len(row.filled()) for row in sheet.head)

    def score(cells: list[str]) -> int:
        known = sum(has_role(cell, *kind.roles) or key(cell) in named for cell in cells)
        if any(map(is_number, cells)) and known < 2:
            return int(len(cells) == widest)
        return min(known + (len(cells) == widest) + (2 * len(cells) > widest and known > 0), SURE)

    return find_header(sheet.head, score) or Header.of(sheet.head[0].cells)


def _missing(header: Header, kind: Kind, wanted: Mapping[str, str | None]) -> list[str]:
    lacking = [
        [role for role in roles if not (header.columns(role) or wanted.get(f"{role}_column"))]
        for roles in kind.needs
    ]
    return min(lacking, key=len)


def _choose(
    sheets: list[Sheet], headers: list[Header], kind: Kind, wanted: Mapping[str, str | None]
) -> int:
    fitting = [i for i, header in enumerate(headers) if not _missing(header, kind, wanted)]
    fitting = fitting or list(range(len(sheets)))
    named = [i for i in fitting if kind.name in key(sheets[i].title)]
    if len(named or fitting) > 1:
        titles = (sheets[i].title for i in fitting)
        raise ask(f"several sheets could list the {kind.name}s.", "sheet", titles)
    return (named or fitting)[0]


def _entries(rows: list[Row], header: Header) -> Iterator[Row]:
    """Without repeated headings, totals and the mark at a template's end."""
    headings = [heading for heading in header.headings if heading]
    for row in rows:
        cells = row.filled()
        if cells in (headings, ["EOF"]) or is_summary(cells[0]):
            continue
        if has_role(cells[0], "id", "hole") and len(cells) > 1 and role_of(cells[1]):
            raise FileFormatError(f"line {row.line} starts a table with other columns. Split it.")
        yield row
