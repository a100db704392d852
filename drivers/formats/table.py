"""A file as one table, on its own terms."""

from dataclasses import replace

from drivers.errors import FileFormatError
from drivers.formats.source import reading
from drivers.formats.tables.envi import Partner
from drivers.formats.tables.finding import find_tables
from drivers.formats.tables.table import Table

__all__ = ["Table", "read_table"]

_LISTED = 20


def read_table(
    name: str, data: bytes, *, sheet: str | None = None, partner: Partner | None = None
) -> Table:
    """What a model is trained on. Its notes name the rows and sheets that were left out.

    The size of its values never changes its scale, so all files of one kind are read alike.
    """
    with reading(name, data):
        first, *others = find_tables(name, data, sheet, partner)
        if any(other.sheet == first.sheet for other in others):
            raise FileFormatError(
                "its spectra have different wavelengths or scales, so they are not one table. "
                "Import it, or save each as a file of its own."
            )
    unread = dict.fromkeys(f"Sheet {other.sheet!r} was not read." for other in others)
    left_out = (*unread, *first.left_out)
    more = (f"{len(left_out) - _LISTED} more were left out.",) * (len(left_out) > _LISTED)
    return replace(first, left_out=left_out, notes=(*first.notes, *left_out[:_LISTED], *more))
