"""Reads a laboratory's certificate or a database's table of assays."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from drivers.errors import FileFormatError, ask
from drivers.formats.assays import titles
from drivers.formats.assays.lines import QC_TITLE, Line, read_lines
from drivers.formats.assays.merge import samples_of
from drivers.formats.assays.options import Options
from drivers.formats.assays.pages import pages_of, turned
from drivers.formats.assays.results import AssaySheet
from drivers.formats.cells import Row, Sheet, read_sheets
from drivers.formats.headings import distinct, key
from drivers.formats.names import base_name
from drivers.formats.source import reading

_TITLE_ROWS = 8


@dataclass(eq=False)
class _Read:
    """What one sheet of a workbook gave."""

    title: str
    lines: list[Line] = field(default_factory=list)
    id_column: str | None = None
    headings: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    error: FileFormatError | None = None

    @property
    def is_qc(self) -> bool:
        return any(QC_TITLE.fullmatch(key(text)) for text in (self.title, *self.title.split()))


def read_assay_sheet(
    name: str,
    data: bytes,
    *,
    unit: Literal["pct", "ppm"] | None = None,
    feet: bool = False,
    sheet: str | None = None,
    decimal_mark: Literal[".", ","] | None = None,
    jumps: Literal["accept"] | None = None,
    handheld: bool = False,
    is_sample: Callable[[str], bool] = lambda _: False,
    **columns: str | None,
) -> AssaySheet:
    """Every analyte of every sheet, or a `ChoiceNeededError` that names one of these options.

    `unit` and `feet` serve where the sheet states none. `handheld` says that all of it is from a
    handheld XRF. `is_sample` tells the site's own ids, so that its `A1-DUP` is not taken for the
    laboratory's repeat of `A1`. `columns` are `id_column`, `copper_column`,
    `hole_column`, `from_column` and `to_column`.
    """
    options = Options(unit, feet, handheld, decimal_mark, jumps == "accept", columns, is_sample)
    with reading(name, data):
        found = [_read(name, each, options) for each in read_sheets(data, sheet) if each.head]
        chosen = _choose(found)
        lines = [
            line._replace(in_qc=True) if each.is_qc and len(found) > 1 else line
            for each in chosen
            for line in each.lines
        ]
        samples = samples_of(lines, is_sample)
    read_from: dict[str, dict[str, None]] = defaultdict(dict)
    certificates = set()
    for result in (result for sample in samples for result in sample.results):
        read_from[result.analyte][result.column] = None
        certificates.add(result.certificate)
    certificates.discard("")
    headings = dict.fromkeys(heading for each in chosen for heading in each.headings)
    used = set().union(*(each.used for each in chosen))
    notes = [note for each in chosen for note in each.notes]
    notes += [_fate(each, read=each in chosen) for each in found if each.title]
    return AssaySheet(
        tuple(samples),
        certificates.pop() if len(certificates) == 1 else "",
        chosen[0].id_column,
        {analyte: tuple(names) for analyte, names in read_from.items()},
        tuple(headings),
        tuple(heading for heading in headings if heading not in used),
        tuple(dict.fromkeys(notes)),
    )


def _read(name: str, sheet: Sheet, options: Options) -> _Read:
    rows = sheet.all_rows()
    found = _read_rows(name, sheet, rows, options)
    if not (found.lines or found.error) and (rows := turned(rows)):
        across = _read_rows(name, sheet, rows, options)
        across.notes.append("Each column is a sample, so lines are counted from the left.")
        return across if across.lines or across.error else found
    return found


def _read_rows(name: str, sheet: Sheet, rows: list[Row], options: Options) -> _Read:
    found, above, number = _Read(sheet.title), list[Row](), ""
    try:
        for page in pages_of(rows, options):
            start = page.header.rows.start
            own = rows[max(start - _TITLE_ROWS, 0) if found.headings else 0 : start]
            above = above if found.headings else own
            number = titles.certificate_number(own[::-1] if found.headings else own) or number
            handheld = titles.is_from_handheld(page.header, above, base_name(name), sheet.title)
            table = read_lines(page, sheet, options, number, handheld)
            found.headings += page.header.names
            if table:
                found.lines += table.lines
                found.id_column = found.id_column or table.id_column
                found.used |= table.used
                found.notes += table.notes
    except FileFormatError as error:
        return _Read(sheet.title, error=error)
    if titles.is_preliminary(above):
        found.notes.append("The sheet calls its results preliminary.")
    if not any(line.results or line.problem for line in found.lines):
        widest = max(sheet.head, key=lambda row: len(row.filled()))
        return _Read(sheet.title, headings=found.headings or distinct(widest.filled()))
    return found


def _choose(found: list[_Read]) -> list[_Read]:
    """Sheets are read together, as methods or batches, unless that would hide a doubt."""
    results = [each for each in found if (each.lines or each.error) and not each.is_qc]
    if len(found) == 1 and (found[0].lines or found[0].error):
        results = found
    if not results and any(each.lines for each in found):
        raise ask(
            "results were found only on a sheet for quality control.", "sheet", _titles(found)
        )
    if not results:
        headings = max((each.headings for each in found), key=len, default=[])
        if not headings:
            raise FileFormatError("it has no rows.")
        cause = "no results were found under a heading such as Cu or cu_pct."
        raise ask(cause, "copper_column", headings)
    if errors := [(each.title, each.error) for each in results if each.error]:
        title, error = errors[0]
        if len(errors) == len(results):
            raise error
        raise ask(
            f"sheet {title!r} can't be read with the rest ({error})", "sheet", _titles(results)
        )
    if len(results) > 1 and _overlap(results):
        raise ask(
            "several sheets give different results for one sample.", "sheet", _titles(results)
        )
    return results + [each for each in found if each.lines and each not in results]


def _overlap(sheets: list[_Read]) -> bool:
    """As a preliminary and a final sheet do."""
    seen: dict[object, tuple[str, float | None]] = {}
    for sheet in sheets:
        for line in sheet.lines:
            for result in line.results if not (line.in_qc or line.marked) else ():
                what = (line.lab_id or line.place, result.analyte, result.method, result.unit)
                title, value = seen.setdefault(
                    (what, result.handheld), (sheet.title, result.value_pct)
                )
                if title != sheet.title and value != result.value_pct:
                    return True
    return False


def _titles(sheets: list[_Read]) -> list[str]:
    return [sheet.title for sheet in sheets]


def _fate(sheet: _Read, *, read: bool) -> str:
    if read:
        return f"Sheet {sheet.title!r} was read{' as quality control' * sheet.is_qc}."
    return f"Sheet {sheet.title!r} was passed over: {sheet.error or 'it holds no results.'}"
