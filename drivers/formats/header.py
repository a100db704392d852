"""Finds a table's headings, which may span several rows and stand under any title."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, zip_longest

from drivers.errors import ask
from drivers.formats.cells import Row, plain_text
from drivers.formats.headings import distinct, find_column, has_role, key, role_of
from drivers.formats.numbers import has_digit, is_number
from drivers.formats.units import GRADE_UNIT, LENGTH_UNIT, is_grade_unit

SURE = 4
"""The score of a row that can only be headings."""

_SEARCHED_ROWS = 100
_MOST_ROWS = 12
_LABEL_COLUMNS = 8
# H1000 and the like number the heading rows of the Australian surveys' templates.
_ROW_LABELS = {
    "method": r"(?:analysis|analytical|lab|assay)?(?:method|methode|metodo|scheme|technique)s?"
    r"(?:code)?|digest(?:ion)?|co|h1002",
    "unit": r"(?:unit|einheit|unidad)e?s?(?:symbol|ofmeasure)?|uom|h1001",
    "upper": r"(?:upper|u|up|max)(?:det|detection|reporting)?(?:lim|limits?|detection)|udl|uld",
    "lower": r"[lmr]?(?:dl|lod|lor|loq)|lld|nachweisgrenze|limited?e?deteccion|h1003"
    r"|(?:lower|low|l|min|method)?(?:det|detection|reporting)?(?:lim|limits?|detection)",
    "analyte": r"(?:analyte|element)o?s?(?:symbol|code|name)?|description|h1000",
    "other": r"comments?|h100[4-9]|precision|accuracy",
}
_ROW_LABEL = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _ROW_LABELS.items()))
_PLACEHOLDER = re.compile(r"Unnamed: \d+(?:_level_\d)?|\.\.\.\d+")


@dataclass(frozen=True)
class Header:
    texts: list[tuple[str, ...]]
    """For each column, what the rows of headings say of it, from the top."""
    headings: list[str]
    """The cells of the row that is most like headings."""
    rows: range = range(0)
    """Its place among the sheet's rows."""
    labelled: Mapping[str, Row] = field(default_factory=dict)
    """The rows that have a label of their own, by its kind, such as `unit` or `lower`."""
    margin: int = 0
    """The first column that the table uses."""
    above: tuple[Row, ...] = ()
    """Its rows above `headings`, whose cells may each span several columns."""

    @classmethod
    def of(cls, headings: Iterable[str]) -> "Header":
        names = list(headings)
        return cls([(name,) for name in names], names)

    @cached_property
    def names(self) -> list[str]:
        """A different name for each column. Laboratories repeat `Cu` for each method."""
        counts = Counter(self.headings)
        return distinct(
            [
                heading
                if heading and counts[heading] == 1 and not self._renamed(column)
                else " ".join(dict.fromkeys(filter(None, [heading, *self.texts[column]])))
                for column, heading in enumerate(self.headings)
            ]
        )

    @cached_property
    def roles(self) -> list[tuple[str, int] | None]:
        """`Sample` over `Type` is one heading; otherwise the lowest row is the most particular."""
        return [
            next(filter(None, map(role_of, [" ".join(texts), *reversed(texts)])), None)
            for texts in self.texts
        ]

    def columns(self, role: str) -> list[int]:
        """Those with a role, from the best spelling to the worst."""
        ranked = [(found[1], i) for i, found in enumerate(self.roles) if found and found[0] == role]
        return [column for _, column in sorted(ranked)]

    def column(self, role: str, wanted: str | None = None) -> int | None:
        """The one that is `wanted`, or else best spelt. Between equals the user must choose."""
        option = f"{role}_column"
        if wanted is not None:
            found = [i for i, texts in enumerate(self.texts) if key(wanted) in map(key, texts)]
            exact = wanted.strip() in self.names or len(found) != 1
            return find_column(wanted, self.names, option) if exact else found[0]
        found = self.columns(role)
        best = [self.names[i] for i in found if self.roles[i] == self.roles[found[0]]]
        if len(best) > 1:
            raise ask(f"several columns could be the {role}.", option, best)
        return found[0] if found else None

    def _renamed(self, column: int) -> bool:
        return role_of(self.headings[column]) != self.roles[column]


def find_header(rows: Sequence[Row], score: Callable[[list[str]], int]) -> Header | None:
    """Around the first row to score `SURE`, or else the best. None if all score nothing."""
    best, most = 0, 0
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        cells = row.filled()
        is_title = (
            cells[0].endswith(":") and not row_label(cells[0]) and not cells[-1].endswith(":")
        )
        if not is_title and (points := score(cells)) > most:
            best, most = index, points
        if most >= SURE:
            break
    return header_at(rows, best) if most else None


def row_label(text: str) -> str | None:
    """The kind of a label such as `Units` or `Detection limit`, which heads a row."""
    found = _ROW_LABEL.fullmatch(key(text))
    return found.lastgroup if found else None


def header_at(rows: Sequence[Row], index: int, floor: int = 0) -> Header:
    """A row of headings with the rows around it that belong to it, none of them above `floor`."""
    margin = min(_first_filled(row) for row in rows[index : index + _SEARCHED_ROWS])

    def belonging(near: Sequence[Row]) -> list[Row]:
        """Limits with no label look like results, unless a row of units follows them."""
        found: list[Row] = []
        for row, following in zip_longest(near, near[1:]):
            is_limits = _is_bare(row) and following and _gives_units(following, margin)
            if not (
                is_limits or _describes_columns(row, margin) or _is_of_methods(row, rows[index])
            ):
                break
            found.append(row)
        return found

    above = belonging(rows[max(index - _MOST_ROWS, floor) : index][::-1])[::-1]
    below = belonging(rows[index + 1 : index + _MOST_ROWS])
    width = max(len(row.cells) for row in [*above, rows[index], *below])
    labelled, worded = {}, []
    for row in [*above, rows[index], *below]:
        cells = [_heading(row.cell(column)) for column in range(width)]
        label_at = _first_filled(row) if row is rows[index] else _label_column(row, margin)
        kind = row_label(row.cell(label_at)) or ("other" if _is_bare(row) else None)
        if row is rows[index]:
            headings = cells.copy()
            # Beside other headings, `Unit` or `Element` heads its column and not the row.
            kind = (
                kind if kind == "analyte" and not any(has_role(c, "value") for c in cells) else None
            )
        if kind:
            labelled[kind] = row
            cells[label_at] = ""
        if kind in ("lower", "upper", "other"):
            cells = [cell if role_of(cell) else "" for cell in cells[:label_at]]
        worded.append(cells)
    texts = [tuple(filter(None, column)) for column in zip_longest(*worded)]
    place = range(index - len(above), index + 1 + len(below))
    return Header(texts, headings, place, labelled, margin, tuple(above))


def _describes_columns(row: Row, margin: int) -> bool:
    """Whether a row holds methods, units, limits or more headings, and not a sample."""
    cells, kind = row.filled(), row_label(row.cell(_label_column(row, margin)))
    if any(cell.endswith(":") for cell in cells) and not kind:
        return False
    if kind:
        # In a sheet that begins each row with its element, `Co` is cobalt.
        return kind != "method" or not any(is_number(cell.lstrip("<>")) for cell in cells)
    if any(is_number(GRADE_UNIT.sub("", cell).strip("<> ")) for cell in cells):
        return False
    first = row.cell(margin)
    if not first or _is_unit(first):
        return True
    # An id may look like a heading, as `DH` or `BH-N` do, but not beside another or a unit.
    like_headings = sum(bool(role_of(cell)) or _is_unit(cell) for cell in cells)
    return len(cells) > 1 and (has_role(first, "id") or like_headings > 1) and not has_digit(first)


def _label_column(row: Row, margin: int) -> int:
    """The first, except where `LOR` stands just before the limits, after headings or none."""
    first = row.cell(margin)
    if not first or has_role(first.partition("(")[0], "id"):
        for column, (cell, after) in enumerate(pairwise(row.cells[:_LABEL_COLUMNS])):
            if is_number(after) and row_label(cell) in ("lower", "upper"):
                return column
    return _first_filled(row)


def _is_bare(row: Row) -> bool:
    return not row.cell(0) and all(map(is_number, row.filled()))


def _gives_units(row: Row, margin: int) -> bool:
    return _describes_columns(row, margin) and any(map(is_grade_unit, row.filled()))


def _is_unit(text: str) -> bool:
    return is_grade_unit(text) or bool(re.fullmatch(LENGTH_UNIT, key(text)))


def _heading(cell: str) -> str:
    """pandas and R make up a heading for a blank one."""
    return "" if _PLACEHOLDER.fullmatch(cell) else " ".join(plain_text(cell).split())


def _first_filled(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell.strip())


def _is_of_methods(row: Row, headings: Row) -> bool:
    """Words under every heading but the id's, which need not be the first."""
    headed = [
        (headings.cell(i), row.cell(i)) for i in range(len(headings.cells)) if headings.cell(i)
    ]
    empty = [heading for heading, cell in headed if not cell]
    if len(headed) < 3 or len(empty) != 1 or not has_role(empty[0], "id"):
        return False
    return not any(is_number(GRADE_UNIT.sub("", cell).strip("<> ")) for _, cell in headed)
