"""Where a table keeps its results: one column an analyte (wide), or one row a result (long)."""

from dataclasses import dataclass, field

from drivers.errors import FileFormatError, ask
from drivers.formats.assays.analytes import Named, about, named, symbol_in, with_method
from drivers.formats.assays.beside import columns_beside
from drivers.formats.assays.values import CODES
from drivers.formats.cells import Row
from drivers.formats.header import SURE, Header
from drivers.formats.headings import find_column, has_role, key, role_of
from drivers.formats.limits import MAX_ANALYTE_COLUMNS, MAX_ASSAY_COLUMNS, check_count
from drivers.formats.numbers import is_number
from drivers.formats.units import GRADE_UNIT_WORD, grade_unit, is_grade_unit


@dataclass(frozen=True)
class ResultColumn:
    index: int
    name: str
    named: Named | None
    """None in a long table, where each row names its analyte."""
    stated: dict[str, str]
    """What the headings give, by kind: `unit`, `method`, `lower` and `upper`."""
    beside: dict[str, int] = field(default_factory=dict)
    """The columns that give the same, row by row, and also `analyte`, `flag` and `certificate`."""


def heading_score(cells: list[str], wanted: set[str]) -> int:
    """Titles, method codes and the rows of a long table mention analytes too, but score low."""
    words = [cell for cell in cells if not cell[0].isdecimal()][:MAX_ANALYTE_COLUMNS]
    found = [each for cell in words if (each := named(cell))]
    points = sum(2 if each.sure and not each.method else 1 for each in found)
    points += 2 * sum(key(cell) in wanted or has_role(cell, "value") for cell in words)
    if len(cells) < 2 and not (found and found[0].sure):
        return 0
    keyed = any(has_role(cell, "id", "hole", "analyte") for cell in words)
    if not keyed and any(is_number(cell.lstrip("<>")) for cell in cells):
        return min(points, SURE - 1) if len(found) > 1 else 0
    return points + 2 * keyed


def result_columns(header: Header, rows: list[Row], copper: str | None) -> list[ResultColumn]:
    """`copper` names the one column to read as total copper, or a long table's column of values."""
    chosen = None if copper is None else find_column(copper, header.names, "copper_column")
    check_count(len(header.names), MAX_ASSAY_COLUMNS, "columns")
    found = {
        i: each
        for i in range(len(header.names))
        if (each := _named(header, i)) and not _holds_words(header, rows, i)
    }
    check_count(len(found), MAX_ANALYTE_COLUMNS, "columns of results")
    if chosen not in found and (analytes := _analyte_column(header, rows, chosen)) is not None:
        values = header.columns("value") if chosen is None else [chosen]
        if len(values) == 1:
            value = values[0]
            beside = {"analyte": analytes, **columns_beside(header, rows, [value])[value]}
            return [ResultColumn(value, header.names[value], None, _stated(header, value), beside)]
        if values or not found:
            raise ask(
                "each row names an analyte, but no heading says which column holds its value.",
                "copper_column",
                header.names,
            )

    totals = [i for i, each in found.items() if each.analyte == "Cu"]
    if chosen is None and "labcopperpct" in map(key, header.headings):
        # In Orelight's own export, `copper_pct` is a prediction.
        chosen = [*map(key, header.headings)].index("labcopperpct")
    if chosen is not None:
        method = found[chosen].method if chosen in found else ""
        found = {i: each for i, each in found.items() if i not in totals}
        found[chosen] = Named("Cu", method)
    elif totals and not any(found[i].sure for i in totals):
        names = [header.names[i] for i in totals]
        raise ask(f"{names[0]!r} may not be total copper.", "copper_column", names)
    columns = sorted(i for i, each in found.items() if each.sure)
    return [
        ResultColumn(i, header.names[i], found[i], _stated(header, i), beside)
        for i, beside in columns_beside(header, rows, columns).items()
    ]


def _named(header: Header, column: int) -> Named | None:
    """By the plainest of the column's headings. The others tell its method."""
    texts, role = header.texts[column], header.roles[column]
    is_yttrium = (
        role and role[0] == "y" and (any(map(grade_unit, texts)) or not header.columns("x"))
    )
    # `Result` and `Rep` may stand under a symbol.
    if role and role[0] not in ("value", "repeat") and not is_yttrium:
        return None
    method_row = header.labelled.get("method")
    own = [text for text in texts if not method_row or text != method_row.cell(column)] or texts
    if any(about(text) for text in own if len(text.split()) < 3):
        return None
    found = [each for text in own if (each := named(text))]
    if not found:
        return _under_merged(header, column)
    best = min(found, key=lambda each: (not each.sure, len(each.method)))
    if "_" in best.analyte:
        return best
    # A lower heading such as `AS` or `Rep` goes with the symbol above it.
    whole = [each for text in own if (each := named(f"{best.analyte} {text}")) and each.sure]
    analyte = next((each.analyte for each in whole if "_" in each.analyte), best.analyte)
    repeat = best.repeat or any(each.repeat for each in whole)
    return Named(with_method(analyte, _method(header, column)), best.method, repeat, best.sure)


def _under_merged(header: Header, column: int) -> Named | None:
    """As the second of `Total %` and `Soluble %` under one cell that says `Copper`."""
    left = next(filter(None, header.headings[column::-1]), "")
    lower = [text for text in header.texts[column] if grade_unit(text) or with_method("", text)]
    if header.headings[column] or not lower or not _is_symbol(left):
        return None
    return named(" ".join([left, *header.texts[column]]))


def _method(header: Header, column: int) -> str:
    """What the other rows of headings say, with a merged heading that begins further left."""
    column_texts = header.texts[column]
    has_symbol = any(map(_is_symbol, column_texts))
    texts = [
        text
        for text in column_texts
        if not (is_grade_unit(text) or role_of(text) or _is_symbol(text))
        and (has_symbol or text != header.headings[column])
    ]
    for row in header.above:
        start = next((i for i in range(column, header.margin, -1) if row.cell(i)), column)
        if start < column and named(header.headings[start]) and not symbol_in(row.cell(start)):
            texts.append(GRADE_UNIT_WORD.sub("", row.cell(start)).strip("() "))
    return " ".join(filter(None, texts))


def _is_symbol(text: str) -> bool:
    found = named(text)
    return found is not None and not found.method


def _holds_words(header: Header, rows: list[Row], column: int) -> bool:
    """As `Cu_Lab` does, which names the laboratory."""
    cells = [cell for row in rows if (cell := row.cell(column))]
    results = any(
        key(cell) in CODES or is_number(cell.lstrip("<> ")) or grade_unit(cell) for cell in cells
    )
    return bool(cells) and not results and not any(map(grade_unit, header.texts[column]))


def _stated(header: Header, column: int) -> dict[str, str]:
    texts = header.texts[column]
    units = {grade_unit(t) for t in texts if is_grade_unit(t) or t == header.headings[column]}
    units = (units - {None}) or {grade_unit(text) for text in texts} - {None}
    if len(units) > 1:
        raise FileFormatError(f"the headings give {header.names[column]!r} two different units.")
    rows = header.labelled
    stated = {kind: rows[kind].cell(column) for kind in ("unit", "lower", "upper") if kind in rows}
    if units:
        stated["unit"] = str(units.pop())
    return stated | {"method": _method(header, column)}


def _analyte_column(header: Header, rows: list[Row], chosen: int | None) -> int | None:
    """By its heading or, if there is a column of values to explain, by its cells."""
    if headed := header.columns("analyte"):
        return max(headed, key=lambda i: sum(bool(named(row.cell(i))) for row in rows))
    if chosen is None and not header.columns("value"):
        return None
    for column in range(len(header.names)):
        found = [named(row.cell(column)) for row in rows]
        symbols = [each.analyte for each in found if each and each.sure and not each.method]
        if 2 * len(symbols) > len(rows) and max(map(len, symbols)) > 1:
            return column
    return None
