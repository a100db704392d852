"""How much a file may hold. Each limit is well above what an instrument or a site produces."""

from drivers.errors import FileFormatError

MAX_FILE_BYTES = 256 * 2**20
"""Any file, and a compressed table once unpacked."""
MAX_SCAN_BYTES = 2 * 2**20
MAX_BANDS = 10_000

MAX_ROWS = 200_000
MAX_LINES = 1_100_000
"""With the empty ones, of which a spreadsheet can write a million."""
MAX_LINE_CHARACTERS = 2**20
MAX_COLUMNS = 16_384
MAX_CELLS = 30_000_000
MAX_TEXT_CELLS = 4_000_000
"""Cells that are kept as text, at many times the memory of a number."""

MAX_ASSAY_COLUMNS = 4_000
MAX_ANALYTE_COLUMNS = 400

MAX_WORKBOOK_BYTES = 160 * 2**20
"""Once unpacked."""
MAX_WORKBOOK_CELLS = 4_000_000
MAX_WORKBOOK_PARTS = 1_000


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise FileFormatError(f"it has more than the limit of {limit:,} {what}. Split it up.")


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FileFormatError(f"it is larger than the limit of {limit >> 20} MB for {what}.")
