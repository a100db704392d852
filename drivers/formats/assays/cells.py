"""Reads a column of results, with the unit, method and limits that stand above or beside it."""

from collections.abc import Iterator
from functools import lru_cache
from statistics import median

from drivers.errors import FileFormatError, ask
from drivers.formats.assays.analytes import is_handheld, named, with_method
from drivers.formats.assays.layout import ResultColumn
from drivers.formats.assays.results import Result
from drivers.formats.assays.values import NoUnitError, read_value
from drivers.formats.cells import Row, plain_text
from drivers.formats.numbers import Marks, to_number
from drivers.formats.source import naming
from drivers.formats.units import grade_unit

_MAJOR = ("Fe", "S", "Al", "Ca", "Mg", "K", "Na", "Ti", "Si", "P", "C")
_BASE = ("Ni", "Zn", "Pb", "Mo", "Co", "Mn")


class ColumnReader:
    def __init__(
        self, column: ResultColumn, marks: Marks, given_unit: str, certificate: str, handheld: bool
    ) -> None:
        self.column = column
        self.lacks_unit: set[str] = set()
        """The analytes that were passed over for that reason."""
        self._unknown: set[str] = set()
        """What a long table lists that is no analyte."""
        self._took_given_unit = False
        self._marks, self._given_unit = marks, given_unit
        self._certificate, self._handheld = certificate, handheld
        self._stated = dict(column.stated)
        # A column holds few different cells, and this is where a large sheet's time goes.
        self._read = lru_cache(maxsize=2**14)(self._read_anew)

    def read(self, row: Row) -> Result | None:
        written = row.cell(self.column.index)
        if not written and self.column.named:
            return None
        beside = tuple(map(row.cell, self.column.beside.values()))
        try:
            result = self._read(written, beside)
        except FileFormatError:
            with naming(f"line {row.line}"):
                raise
        return result and Result(row.line, *result[1:])

    def take_unit(self, text: str) -> None:
        self._stated["unit"] = text
        self._read.cache_clear()

    @property
    def notes(self) -> Iterator[str]:
        if self._took_given_unit:
            yield f"{self.column.name!r} states no unit, and was taken to be in {self._given_unit}."
        if self.lacks_unit:
            yield f"Passed over, because no unit is stated: {', '.join(sorted(self.lacks_unit))}."
        if unknown := sorted(self._unknown - {""}):
            yield f"Passed over, as no analyte that is known: {', '.join(unknown[:40])}."

    def _read_anew(self, written: str, beside: tuple[str, ...]) -> Result | None:
        column = self.column
        said = self._stated | {
            k: text for k, text in zip(column.beside, beside, strict=True) if text
        }
        label = said.get("analyte", "")
        what = column.named or named(label)
        if what is None or not what.sure:
            self._unknown.add(label[:60])
            return None
        method = said.get("method") or what.method
        by_row = column.named is None or "method" in column.beside
        analyte = with_method(what.analyte, method) if by_row else what.analyte
        written, unit = plain_text(written) or "-", said.get("unit") or grade_unit(label) or ""
        flag, lower = said.get("flag", ""), said.get("lower", "")
        try:
            value = read_value(written, analyte, unit, flag, lower, self._marks)
        except NoUnitError:
            if not self._given_unit or not (column.named or analyte.startswith("Cu")):
                self.lacks_unit.add(analyte)
                return None
            self._took_given_unit = True
            value = read_value(written, analyte, self._given_unit, flag, lower, self._marks)
        upper = to_number(said.get("upper", ""), None, small=True)
        if not value.qualifier and upper and upper == to_number(written, None, small=True):
            value = value._replace(qualifier=">" if value.pct and value.pct < 100 else "")
        handheld = is_handheld(f"{method} {what.method}") or self._handheld
        certificate = said.get("certificate", self._certificate)
        return Result(0, analyte, *value, method, certificate, handheld, what.repeat, column.name)


def unit_for(column: ResultColumn, rows: list[Row], given: str | None) -> str:
    """The unit that the user gave is copper's. It serves for others only where it plainly fits."""
    if not given or column.named is None or column.named.analyte.startswith("Cu"):
        return given or ""
    cells = {row.cell(column.index) for row in rows}
    numbers = [n for cell in cells if (n := to_number(cell, None, small=True)) and n > 0] or [0.0]
    symbol = column.named.analyte.partition("_")[0]
    major = symbol in _MAJOR or "O" in symbol[1:]
    if given == "pct":
        fits = max(numbers) <= 100 and (major or (symbol in _BASE and median(numbers) < 2))
    else:
        fits = max(numbers) > 100 or (not major and (symbol not in _BASE or median(numbers) >= 2))
    return given if fits else ""


def check_units(readers: list[ColumnReader], results: list[Result], given: str | None) -> None:
    """Copper must have a unit, and one that the user gave must not contradict the sheet."""
    for reader in readers:
        if "Cu" in reader.lacks_unit or (reader.lacks_unit and not results and not given):
            cause = f"the sheet doesn't say whether {reader.column.name!r} is in percent or ppm."
            raise ask(cause, "unit", ("pct", "ppm"))
    copper = {result.unit: result.column for result in results if result.analyte == "Cu"}
    copper.pop("", None)
    if given and copper and given not in copper:
        unit, name = copper.popitem()
        raise FileFormatError(
            f"column {name!r} is in {unit}, but {given} was given. "
            "Leave the unit out, or correct the sheet."
        )
