"""The lines of one table: whose each is, and the results on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drivers.errors import ChoiceNeededError, FileFormatError
from drivers.formats.assays.cells import ColumnReader, check_units, unit_for
from drivers.formats.assays.ids import id_column
from drivers.formats.assays.jumps import jumping_rows
from drivers.formats.assays.options import Options
from drivers.formats.assays.pages import Page
from drivers.formats.assays.results import Result
from drivers.formats.assays.values import CODES
from drivers.formats.cells import Row, Sheet, is_summary, plain_text
from drivers.formats.details import DEPTH_ROLES, Columns
from drivers.formats.header import row_label
from drivers.formats.headings import key
from drivers.formats.numbers import Marks, has_digit
from drivers.formats.purposes import purpose_of
from drivers.formats.shape import shape_problems
from drivers.formats.units import PER_PERCENT, is_grade_unit

Place = tuple[str | None, float | None, float | None]

QC_TITLE = re.compile(
    r"(?:lab|laboratory|pulp|prep|preparation|coarse|reject|method|control|internal)?"
    r"(?:duplicates|dups|repeats|replicates|checks|standards|blanks|referencematerials|wash"
    r"|qc|qaqc|qualitycontrol)(?:data|results|report|samples)?\d?"
)
_NOT_TO_USE = re.compile(r"reject|supersed|superced|cancel|void|invalid|withdrawn|fail", re.I)


class Line(NamedTuple):
    line: int
    lab_id: str
    place: Place
    results: list[Result]
    problem: str | None
    marked: bool
    """Its type says that it is a repeat or a duplicate."""
    in_qc: bool
    """It stands in the laboratory's quality control section."""


@dataclass(frozen=True)
class Lines:
    lines: list[Line]
    id_column: str | None
    used: set[str]
    notes: list[str]


def read_lines(
    page: Page, sheet: Sheet, options: Options, certificate: str, handheld: bool
) -> Lines | None:
    """None if the table holds no results."""
    header, columns, rows = page
    cells = (row.cell(column.index) for column in columns for row in rows)
    marks = Marks.of(cells, sheet.decimal_mark, options.decimal_mark)
    readers = [
        ColumnReader(
            each,
            marks,
            unit_for(each, rows, options.unit),
            certificate,
            options.handheld or (handheld and not each.stated["method"]),
        )
        for each in columns
    ]
    if not any(has_digit(row.cell(each.index)) for row in rows for each in columns):
        return None
    # Refuses a fixed-width file before any question is asked about its columns.
    misshapen = shape_problems(rows, len(header.names), sheet.separator)
    ids = id_column(header, rows, columns[0].index, options)
    places = _places(page, sheet, options, needed=ids is None)
    lines = list(_lines(page, ids, places, readers, misshapen))
    check_units(readers, [result for line in lines for result in line.results], options.unit)
    if not options.accept_jumps:
        _question_jumps([line for line in lines if line.results and not line.in_qc])

    read = [reader for reader in readers if not (reader.lacks_unit and reader.column.named)]
    used = {i for each in read for i in (each.column.index, *each.column.beside.values())}
    used |= {*places.at.values(), *([] if ids is None else [ids])}
    used |= {*header.columns("status"), *header.columns("repeat")}
    notes = [*places.notes, *(note for reader in readers for note in reader.notes)]
    if any(result.handheld for line in lines for result in line.results):
        notes.append("Values from a handheld XRF are kept apart, and are no grades.")
    name = None if ids is None else header.names[ids]
    return Lines(lines, name, {header.names[i] for i in used}, notes)


def _places(page: Page, sheet: Sheet, options: Options, *, needed: bool) -> Columns:
    """Beside ids, holes and depths are no reason to ask a question."""
    mark = options.decimal_mark or sheet.usual_mark
    try:
        return Columns(page.header, DEPTH_ROLES, page.rows, mark, options.feet, options.columns)
    except ChoiceNeededError:
        if needed:
            raise
        return Columns(page.header, (), [], mark)


def _lines(
    page: Page,
    ids: int | None,
    places: Columns,
    readers: list[ColumnReader],
    misshapen: dict[int, str],
) -> Iterator[Line]:
    header, in_qc = page.header, False
    headings = [heading for heading in header.headings if heading]
    types, sources = header.columns("type") + header.columns("purpose"), header.columns("source")
    statuses = header.columns("status")
    repeats = {*header.columns("repeat")} - {column.index for column in page.columns}
    # Some databases number the original 0, and others 1.
    firsts = {i: min((_reading(row, i) for row in page.rows), default=0) for i in repeats}
    for row in page.rows:
        cells, lab_id = row.filled(), "" if ids is None else plain_text(row.cell(ids))
        if len(cells) == 1 and QC_TITLE.fullmatch(key(cells[0])):
            in_qc = True
            continue
        if cells == headings or is_summary(lab_id) or _is_units(row, readers):
            continue
        if lab_id and not has_digit(lab_id) and row_label(lab_id):
            continue
        results = [result for reader in readers if (result := reader.read(row))]
        place, problem = _place(places, row, lab_id)
        if _is_remark(lab_id, place, results, row, readers):
            continue
        if any(key(row.cell(i)) == "model" for i in sources):
            problem = "This grade is a model's prediction, not an assay."
        problem = misshapen.get(row.line, problem)
        if status := next(filter(_NOT_TO_USE.search, map(row.cell, statuses)), None):
            why = f"The sheet marks this result {status[:60]!r}."
            results = [each._replace(value_pct=None, problem=why) for each in results]
        marked = any(purpose_of(row.cell(i)) == "duplicate" for i in types)
        marked |= any(key(row.cell(i)) in ("y", "yes", "true") for i in repeats)
        marked |= any(_reading(row, i) > first for i, first in firsts.items())
        yield Line(row.line, lab_id, place, [] if problem else results, problem, marked, in_qc)


def _reading(row: Row, column: int) -> int:
    cell = row.cell(column)[:6]
    return int(cell) if cell.isdecimal() else 0


def _place(places: Columns, row: Row, lab_id: str) -> tuple[Place, str | None]:
    try:
        place = (places.text(row, "hole"), *places.depths(row))
    except FileFormatError as error:
        return (places.text(row, "hole"), None, None), None if lab_id else str(error)
    known = lab_id or None not in place
    return place, None if known else "The row has no sample id, and no hole and depths."


def _is_units(row: Row, readers: list[ColumnReader]) -> bool:
    """A row of units among the samples, which holds for those below it."""
    stating = [each for each in readers if is_grade_unit(row.cell(each.column.index))]
    for reader in stating:
        reader.take_unit(row.cell(reader.column.index))
    return bool(stating)


def _is_remark(
    lab_id: str, place: Place, results: list[Result], row: Row, readers: list[ColumnReader]
) -> bool:
    """Such as a page number, or a signature at the foot of a sheet."""
    if place[1] is not None or any(result.value_pct is not None for result in results):
        return False
    cells = (row.cell(reader.column.index) for reader in readers)
    if any(key(cell) in CODES or cell.lstrip("<>-")[:1].isdecimal() for cell in cells if cell):
        return False
    return not (len(lab_id.split()) <= 2 and ":" not in lab_id and has_digit(lab_id))


def _question_jumps(lines: list[Line]) -> None:
    columns: dict[tuple[str, str], int] = {}
    for line in lines:
        for result in line.results:
            columns.setdefault((result.column, result.analyte), len(columns))
    if len({name for name, _ in columns}) < len(columns):
        return  # A long table has no neighbouring columns to slip into.
    numbers, copper = np.full((2, len(lines), len(columns)), np.nan)
    for row, line in enumerate(lines):
        for result in line.results:
            if result.value_pct:
                at = row, columns[result.column, result.analyte]
                numbers[at] = result.value_pct * PER_PERCENT[result.unit]
                if result.analyte == "Cu" and not result.qualifier:
                    copper[at] = result.value_pct
    if block := jumping_rows(numbers, copper):
        raise ChoiceNeededError(
            f"the values on lines {lines[block[0]].line} to {lines[block[-1]].line} differ from "
            "the rest by orders of magnitude, as when columns have slipped or units are mixed. "
            "Correct the sheet or, if they are right, accept the jumps.",
            "jumps",
            ("accept",),
        )
