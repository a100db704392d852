"""Tells what a file is, and hands it to its reader."""

import re
from collections.abc import Collection

from drivers.errors import FileFormatError
from drivers.formats.instruments.asd import read_asd
from drivers.formats.instruments.ger import read_ger
from drivers.formats.instruments.sed import read_sed
from drivers.formats.instruments.sig import read_sig
from drivers.formats.known import is_unread_format
from drivers.formats.limits import MAX_FILE_BYTES, MAX_SCAN_BYTES, check_size
from drivers.formats.names import base_name, suffix
from drivers.formats.source import open_text, reading
from drivers.formats.table import Table, read_table
from drivers.formats.tables.envi import Partner, partner_names
from drivers.formats.tables.finding import TITLES, find_tables
from drivers.formats.tables.scale import GivenScale, settled
from drivers.scan import Scan

__all__ = [
    "MAX_FILE_BYTES",
    "GivenScale",
    "Partner",
    "is_ignored",
    "is_ignored_folder",
    "is_instrument_file",
    "is_partner",
    "partner_names",
    "read_file",
    "read_spectra",
]

_SYSTEM_FOLDERS = re.compile(
    r"\..*|\$recycle\.bin|recycle[rd]|system volume information|__macosx|lost\+found|found\.\d{3}"
    r"|@eadir|#recycle",
    re.IGNORECASE,
)
_HEAD_BYTES = 512
_INSTRUMENT_SUFFIX = re.compile(r"\.(?:sig|sed|asd|\d{3})")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".csv.gz", ".tsv.gz")
_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".crdownload", ".bak", "~")
_TEXT_SUFFIXES = ("", ".txt", ".dat", ".asc", ".prn", ".tab", ".data", ".all-data")
_TITLES = {
    "sig": re.compile(rb"^\W*/\*+ *Spectra Vista", re.IGNORECASE | re.MULTILINE),
    "ger": re.compile(rb"^\W*///GER ", re.IGNORECASE | re.MULTILINE),
    "sed": re.compile(
        rb"\A\W*(?:Comment|Version):.*[\r\n] *(?:File Name|Instrument):", re.IGNORECASE | re.DOTALL
    ),
}
_TABULAR = re.compile(
    rb"(?:^[^\w\n]*\d[-+.\deE]*[ \t,;]+-?[.\d][-+.,;\deE \t]*\n+){2}"  # Two rows of numbers,
    rb"|(?:[\t,;][^\s,;]*\d){3}|(?: +-?\d[.,\d]*){8}"  # or a run of numbered cells,
    rb"|(?:[\t,;][^\s,;]+){8}",  # or a long run of headings.
    re.MULTILINE,
)


def read_spectra(
    name: str,
    data: bytes,
    *,
    scale: GivenScale | None = None,
    sheet: str | None = None,
    partner: Partner | None = None,
) -> Scan | tuple[Table, ...]:
    """Everything in a file, on a known scale: one table for each sheet and each grid.

    Asks for `scale` where neither the file nor its values tell it. A table may have no rows left.
    """
    with reading(name, data):
        return _read_instrument_file(name, data) or tuple(
            settled(table, scale) for table in find_tables(name, data, sheet, partner)
        )


def read_file(
    name: str, data: bytes, *, sheet: str | None = None, partner: Partner | None = None
) -> Scan | Table:
    """Instrument files are told by their content; anything else is as for `read_table`."""
    with reading(name, data):
        scan = _read_instrument_file(name, data)
    return scan or read_table(name, data, sheet=sheet, partner=partner)


def is_ignored_folder(name: str) -> bool:
    """Whether a folder is the system's own, such as `$RECYCLE.BIN`, and no import enters it."""
    return bool(_SYSTEM_FOLDERS.fullmatch(base_name(name)))


def is_partner(name: str, neighbours: Collection[str]) -> bool:
    """Whether a file is read with one of these bare names from its folder, and not by itself."""
    return suffix(name) == ".hdr" and any(
        other in neighbours for other in partner_names(name) if suffix(other) == ".sli"
    )


def is_instrument_file(name: str) -> bool:
    """By name alone. GER and old ASD files have a counter as their extension."""
    return not _is_hidden(name) and bool(_INSTRUMENT_SUFFIX.fullmatch(suffix(name)))


def is_ignored(name: str, head: bytes) -> bool:
    """Whether a folder import passes over a file in silence, given its first 512 bytes."""
    if _is_hidden(name) or name.lower().endswith(_UNFINISHED_SUFFIXES):
        return True
    if is_instrument_file(name) or name.lower().endswith(_TABLE_SUFFIXES):
        return False
    if is_unread_format(name) or partner_names(name) or _instrument_format(head[:_HEAD_BYTES]):
        return False
    if suffix(name) in _TEXT_SUFFIXES and any(title.match(head) for title in TITLES.values()):
        return False
    text = _narrow(head[:_HEAD_BYTES]).replace(b"\r", b"\n")
    return not (suffix(name) in _TEXT_SUFFIXES and _TABULAR.search(text))


def _read_instrument_file(name: str, data: bytes) -> Scan | None:
    if suffix(name) == ".sli":  # Bare numbers, which may begin with any bytes.
        return None
    if kind := _instrument_format(data[:_HEAD_BYTES]):
        return _read_scan(kind, name, data)
    if suffix(name) == ".sed":  # It has no title line, and any of its keys may be missing.
        return _read_scan("sed", name, data)
    if suffix(name) in (".sig", ".asd"):
        raise FileFormatError(
            "it doesn't begin as an SVC, GER or ASD file does, so it is damaged, truncated or "
            "something else. Copy it again from the instrument."
        )
    return None


def _read_scan(kind: str, name: str, data: bytes) -> Scan:
    check_size(len(data), MAX_SCAN_BYTES, "one scan")
    if kind == "asd":
        return read_asd(data)
    text = open_text(data).read()
    if kind == "sig":
        return read_sig(text, base_name(name))
    return read_ger(text) if kind == "ger" else read_sed(text)


def _instrument_format(head: bytes) -> str | None:
    if re.match(rb"ASD|as\w", head) and b"\0" in head:
        return "asd"
    return next((kind for kind, title in _TITLES.items() if title.search(_narrow(head))), None)


def _narrow(head: bytes) -> bytes:
    """Enough of UTF-16 text to recognise it by its ASCII characters."""
    return head.replace(b"\0", b"")


def _is_hidden(name: str) -> bool:
    """Dot files, which include macOS's `._` companions, and Office's lock files."""
    return base_name(name).startswith((".", "~$"))
