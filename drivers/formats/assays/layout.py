"""Where a table keeps its results: one column an analyte (wide), or one row a result (long)."""

from dataclasses import dataclass, field

from drivers.errors import FileFormatError, ask
from drivers.formats.assays.analytes import Named, about, named, symbol_in, with_method
from drivers.formats.cells import Row
from drivers.formats.header import SURE, Header
from drivers.formats.headings import find_column, has_role, key, role_of
from drivers.formats.numbers import is_number
from drivers.formats.units import GRADE_UNIT_WORD, grade_unit, is_grade_unit

_BESIDE = ("unit", "flag", "method", "certificate", "lower", "upper")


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
    found = [each for cell in cells if (each := named(cell))]
    points = sum(2 if each.sure and not each.method else 1 for each in found)
    points += 2 * sum(key(cell) in wanted or has_role(cell, "value") for cell in cells)
    if len(cells) < 2 and not (found and found[0].sure):
        return 0
    keyed = any(has_role(cell, "id", "hole", "analyte") for cell in cells)
    if not keyed and any(is_number(cell.lstrip("<>")) for cell in cells):
        return min(points, SURE - 1) if len(found) > 1 else 0
    return points + 2 * keyed


def result_columns(header: Header, rows: list[Row], copper: str | None) -> list[ResultColumn]:
    """`copper` names the one column to read as total copper, or a long table's column of values."""
    chosen = None if copper is None else find_column(copper, header.names, "copper_column")
    found = {i: each for i in range(len(header.names)) if (each := _named(header, i))}
    if chosen not in found and (analytes := _analyte_column(header, rows, chosen)) is not None:
        values = header.columns("value") if chosen is None else [chosen]
        if len(values) == 1:
            value = values[0]
            beside = {"analyte": analytes, **_beside(header, rows, value, [value])}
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
        ResultColumn(
            i, header.names[i], found[i], _stated(header, i), _beside(header, rows, i, columns)
        )
        for i in columns
    ]


def id_column(header: Header, rows: list[Row], first_result: int, wanted: str | None) -> int | None:
    """None in a table that has only holes and depths."""
    column = header.column("id", wanted)
    if wanted is not None:
        return column
    by_interval = all(map(header.columns, ("hole", "from", "to")))
    if column is None and by_interval:
        return None
    if column is None:
        column = header.column("lab_id")
    margin = header.margin
    if column is None and margin < first_result and not header.roles[margin]:
        # With no heading of its own, the id stands under the labels of the heading rows.
        labelled = any(row.cell(margin) for row in header.labelled.values())
        alone = first_result == margin + 1 and not about(header.names[margin])
        column = margin if labelled or alone or not header.texts[margin] else None
    if column is None:
        raise ask("no heading says which column is the sample's id.", "id_column", header.names)
    others = [i for i in range(first_result) if i != column and _could_be_ids(header, rows, i)]
    if _counts_rows(rows, column):
        weak = (header.roles[column] or ("", 9))[1] > 3
        if by_interval and weak and not others:
            return None
        if others or not header.roles[column]:
            cause = f"{header.names[column]!r} only counts the rows."
            raise ask(cause, "id_column", [header.names[i] for i in (*others, column)])
    return column


def _counts_rows(rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows[:5]]
    return len(cells) > 1 and any(
        cells == [str(start + i) for i in range(len(cells))] for start in (0, 1)
    )


def _could_be_ids(header: Header, rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows[:5]]
    role = header.roles[column]
    if role:
        return role[0] == "id"
    return len(set(cells)) == len(cells) and not any(map(is_number, cells)) and all(cells)


def _named(header: Header, column: int) -> Named | None:
    """By the plainest of the column's headings. The others tell its method."""
    texts = header.texts[column]
    role = header.roles[column]
    has_unit = any(map(grade_unit, texts))
    if role and not (role[0] == "y" and (has_unit or not header.columns("x"))):
        return None
    method_row = header.labelled.get("method")
    own = [text for text in texts if not method_row or text != method_row.cell(column)] or texts
    found = [each for text in own if (each := named(text))]
    if not found or any(about(text) for text in own if len(text.split()) < 3):
        return None
    best = min(found, key=lambda each: (not each.sure, len(each.method)))
    # A lower heading such as `AS` or `Rep` goes with the symbol above it.
    whole = [each for text in own if (each := named(f"{best.analyte} {text}")) and each.sure]
    analyte = next((each.analyte for each in whole if "_" in each.analyte), best.analyte)
    if "_" in best.analyte:
        analyte = best.analyte
    repeat = best.repeat or any(each.repeat for each in whole)
    analyte = with_method(analyte, _method(header, column))
    return Named(analyte, best.method, repeat, best.sure)


def _method(header: Header, column: int) -> str:
    """What the other rows of headings say, with a merged heading that begins further left."""
    texts = [
        text
        for text in header.texts[column]
        if not is_grade_unit(text) and not role_of(text) and not _is_symbol(text)
    ]
    if header.headings[column] in texts and len(header.texts[column]) - len(texts) < 2:
        texts = [
            t for t in texts if t != header.headings[column] or _has_symbol_row(header, column)
        ]
    for row in header.above:
        left = (i for i in range(column, header.margin, -1) if row.cell(i))
        start = next(left, column)
        if start < column and named(header.headings[start]) and not symbol_in(row.cell(start)):
            texts.append(GRADE_UNIT_WORD.sub("", row.cell(start)).strip("() "))
    return " ".join(filter(None, texts))


def _is_symbol(text: str) -> bool:
    found = named(text)
    return found is not None and not found.method


def _has_symbol_row(header: Header, column: int) -> bool:
    return any(map(_is_symbol, header.texts[column]))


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


def _beside(header: Header, rows: list[Row], column: int, results: list[int]) -> dict[str, int]:
    """A column belongs to a result if it names its analyte, follows it, or can be no other's."""
    symbol = symbol_in(header.names[column])
    following = min([i for i in results if i > column], default=len(header.names))
    alike = [i for i in results if symbol_in(header.names[i]) == symbol]
    beside: dict[str, int] = {}
    for i in sorted(range(len(header.names)), key=lambda i: abs(i - column - 0.4)):
        name = header.headings[i]
        kind = about(name)
        if kind not in _BESIDE or kind in beside or i in results:
            continue
        # `Unit` is also a geologist's word, so the cells have to agree.
        if kind == "unit" and len(results) > 1 and not any(grade_unit(r.cell(i)) for r in rows):
            continue
        if kind == "unit" and symbol and not any(is_grade_unit(r.cell(i)) for r in rows):
            continue
        repeated = header.headings.count(name) > 1
        if symbol and symbol_in(name):
            owns = symbol_in(name) == symbol and (
                len(alike) == 1 or kind == "certificate" or column < i < following
            )
        elif repeated:
            owns = (
                i == column - 1
                if kind == "flag" and _leads(header, name, results)
                else column < i < following
            )
        else:
            shared = kind in ("method", "certificate") or (kind == "unit" and i < results[0])
            owns = len(results) == 1 or shared or i == column + 1
        if owns:
            beside[kind] = i
    return beside


def _leads(header: Header, name: str, results: list[int]) -> bool:
    return header.headings.index(name) < results[0]
