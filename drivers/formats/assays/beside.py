"""The columns that give a result's unit, method, limits or certificate, row by row."""

from drivers.formats.assays.analytes import about, symbol_in
from drivers.formats.cells import Row
from drivers.formats.header import Header
from drivers.formats.units import is_grade_unit

_KINDS = ("unit", "flag", "method", "certificate", "lower", "upper")


def columns_beside(
    header: Header, rows: list[Row], results: list[int]
) -> dict[int, dict[str, int]]:
    """For each column of results, the nearest column of each kind that belongs to it."""
    found: dict[int, dict[str, int]] = {column: {} for column in results}
    symbols = {column: symbol_in(header.names[column]) for column in results}
    for other, heading in enumerate(header.headings):
        kind = about(heading)
        if kind not in _KINDS or other in found:
            continue
        # `Unit` is also a geologist's word, so in a wide table the cells have to agree.
        wide = any(symbols.values())
        if kind == "unit" and wide and not any(is_grade_unit(row.cell(other)) for row in rows):
            continue
        for column in _owners(header, other, kind, symbols):
            if abs(other - column) <= abs(found[column].get(kind, other) - column):
                found[column][kind] = other
    return found


def _owners(header: Header, other: int, kind: str, symbols: dict[int, str | None]) -> list[int]:
    """A column belongs to a result if it names its analyte, follows it, or can be no other's."""
    heading, results = header.headings[other], list(symbols)
    followed = [column for column in results if column < other][-1:]
    if (symbol := symbol_in(heading)) and any(symbols.values()):
        alike = [column for column in results if symbols[column] == symbol]
        shared = len(alike) == 1 or kind == "certificate"
        return alike if shared else [column for column in followed if column in alike]
    if len(results) == 1:
        return results
    if header.headings.count(heading) > 1:
        leads = header.headings.index(heading) < min(results, default=0)
        return [column for column in results if column == other + 1] if leads else followed
    if kind in ("method", "certificate") or (kind == "unit" and not followed):
        return results
    return [column for column in followed if column == other - 1]
