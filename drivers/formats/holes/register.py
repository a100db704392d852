"""A sample register: the bags that a site plans to scan."""

from dataclasses import dataclass

from drivers.errors import FileFormatError
from drivers.formats.cells import Row
from drivers.formats.details import DETAIL_ROLES, Details
from drivers.formats.holes.listing import Kind, Listing, find_table
from drivers.formats.source import reading

# A register may be a bare list of ids, and those may hold spaces.
_REGISTER = Kind(
    "sample",
    ("id", *DETAIL_ROLES),
    needs=(("id",), ("hole", "from", "to"), ("hole", "interval")),
    spaced=False,
)


@dataclass(frozen=True)
class RegisterRow:
    line: int
    sample_id: str | None
    """None in a row that has only a hole and depths."""
    details: Details


def read_register(
    name: str, data: bytes, *, feet: bool = False, sheet: str | None = None, **columns: str | None
) -> Listing[RegisterRow]:
    """`columns` names any column outright, as in `id_column="Bag"` or `from_column="Start"`."""
    with reading(name, data):
        found = find_table(data, _REGISTER, feet, sheet, columns)

        def entry(row: Row) -> RegisterRow:
            sample_id, details = found.columns.text(row, "id"), found.columns.details(row)
            if details.problem:
                raise FileFormatError(details.problem)
            if sample_id is None and None in (details.hole, details.from_m, details.to_m):
                raise FileFormatError("The row has neither a sample id nor a hole and depths.")
            if len(row.filled()) == 1 < len(found.header.names) and _is_remark(sample_id or ""):
                raise FileFormatError(f"{row.filled()[0][:60]!r} seems to be a remark, not an id.")
            return RegisterRow(row.line, sample_id, details)

        return found.listing(entry)


def _is_remark(text: str) -> bool:
    return len(text.split()) > 2 or ":" in text or not any(map(str.isalnum, text))
