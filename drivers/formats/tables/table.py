"""A table of spectra or sonar returns, whichever layout its file had."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from drivers.errors import FileFormatError
from drivers.formats.cells import Row
from drivers.formats.details import DETAIL_ROLES, Columns, Details
from drivers.formats.header import Header
from drivers.formats.headings import find_column
from drivers.formats.names import repeated_name
from drivers.formats.numbers import to_number
from drivers.formats.source import naming
from drivers.scan import Floats

Scale = Literal["reflectance", "absorbance", "counts", "unknown"]


@dataclass(frozen=True)
class TableDetails:
    rows: tuple[Details, ...]
    """One for each row of the table."""
    passed_over: tuple[str, ...]
    """The columns that are neither a band, the id nor a detail."""
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    ids: tuple[str, ...]
    id_column: str | None
    wavelengths_nm: Floats | None
    """Rising; None where the bands are only numbered."""
    written: Floats
    """Rows × bands, as the file has them; NaN for gaps."""
    fields: dict[str, tuple[str, ...]]
    """Every other column, as text."""
    notes: tuple[str, ...] = ()
    name: str = "table"
    decimal_mark: str | None = "."
    left_out: tuple[str, ...] = ()
    """A sentence for each row or sheet of the file that gave no spectrum."""
    scale: Scale = "unknown"
    divided_by: float = 1
    """What the file's values were divided by to make them fractions."""
    sheet: str = ""
    kept_rows: tuple[int, ...] | None = None
    """Where each row stood, if some have been left out."""

    @cached_property
    def values(self) -> Floats:
        """On `scale`. This may be a copy, so for a table that fills the memory use `row`."""
        return self.written if self.divided_by == 1 else self.written / self.divided_by

    def row(self, index: int) -> Floats:
        row: Floats = self.written[index] / self.divided_by
        return row

    def place(self, index: int) -> int:
        """A row's number among the file's spectra, from 1."""
        return (self.kept_rows[index] if self.kept_rows else index) + 1

    @property
    def sample_names(self) -> tuple[str, ...]:
        """Each row's id without its repeat counter, so that repeats share a name."""
        if self.id_column is None:
            return self.ids
        written = zip(self.fields[self.id_column], self.ids, strict=True)
        return tuple(repeated_name(text) if text else id_ for text, id_ in written)

    def details(self, feet: bool = False, **wanted: str | None) -> TableDetails:
        """What the other columns say of each row's sample. `wanted` is as for a register."""
        header, roles = Header.of(self.fields), ("id",) * bool(self.id_column) + DETAIL_ROLES
        cells = list(self.fields.values())
        rows = [Row(0, [column[i] for column in cells]) for i in range(len(self.ids))]
        wanted = {**wanted, "id_column": self.id_column}
        with naming(self.name):
            columns = Columns(header, roles, rows, self.decimal_mark, feet, wanted)
        return TableDetails(tuple(map(columns.details, rows)), columns.passed_over, columns.notes)

    def without(self, rows: NDArray[np.bool_], reason: str) -> "Table":
        """Moves these rows to `left_out`. The reason follows each id, as in `has no values`."""
        if not rows.any():
            return self
        return replace(
            self,
            ids=tuple(compress(self.ids, ~rows)),
            written=self.written[~rows],
            kept_rows=tuple(compress(self.kept_rows or range(len(rows)), ~rows)),
            fields={name: tuple(compress(cells, ~rows)) for name, cells in self.fields.items()},
            left_out=(*self.left_out, *(f"{id_} {reason}." for id_ in compress(self.ids, rows))),
        )

    def column(self, name: str) -> tuple[str, ...]:
        headings = list(self.fields)
        with naming(self.name):
            return self.fields[headings[find_column(name, headings)]]

    def numbers(self, name: str) -> Floats | None:
        """A column as numbers, with NaN for blanks; None if it holds labels."""
        cells = self.column(name)

        def place(row: int) -> str:
            return f"{self.name}: column {name!r}, row {row + 1} (id {self.ids[row]})"

        numbers = []
        for row, cell in enumerate(cells):
            with naming(place(row)):
                numbers.append(to_number(cell, self.decimal_mark))
        values = np.array(numbers, dtype=float)
        if None not in numbers:
            return values
        if numbers.count(None) > np.count_nonzero(~np.isnan(values)):
            return None
        row = numbers.index(None)
        raise FileFormatError(
            f"{place(row)}: {cells[row][:60]!r} is not a number. Correct it or leave it blank."
        )
