"""The shape that the text formats share: a header of keys and values, then rows of numbers."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import simdjson

from drivers.errors import FileFormatError
from drivers.formats.limits import MAX_BANDS
from drivers.scan import LARGEST_VALUE, Floats

# How C and .NET programs on Windows print the result of dividing by zero.
_NOT_A_NUMBER = re.compile(r"[-+]?(?:1\.#\w+|nan\(\w+\)|∞|n\. ?def\.)", re.IGNORECASE)


@dataclass(frozen=True)
class ScanText:
    header: tuple[tuple[str, str], ...]
    values: dict[str, str]
    """The header by lower-case key."""
    body: list[str]
    body_line: int
    """The line number of `body[0]`."""


def split_scan(text: str, separator: str) -> ScanText:
    """Split at the line that holds only the key `data`."""
    lines = text.rstrip("\x1a").split("\n")
    header: list[tuple[str, str]] = []
    for number, line in enumerate(lines, start=1):
        # Firmware pads fields with zero bytes, which Postgres refuses in text.
        key, found, value = line.replace("\0", "").partition(separator)
        key, value = key.strip(), value.strip()
        if found and key.lower() == "data":
            values = {key.lower(): value for key, value in reversed(header)}
            return ScanText(tuple(header), values, lines[number:], number + 1)
        if found:
            header.append((key, value))
    raise cut_short("it ends before its data begin")


def pair(text: str) -> tuple[str, str]:
    """The reference's half and the target's. A lone value is the target's."""
    items = text.split(",")
    half = len(items) // 2
    return ",".join(items[:half]).strip(), ",".join(items[half:]).strip()


def number_rows(lines: list[str], first_line: int) -> Floats:
    """Rows × columns, whichever the decimal mark. Lines end at a newline, so the last is empty."""
    filled = [*filter(str.strip, lines)]
    if len(filled) < 2:
        raise cut_short("it has no rows of data")
    if len(filled) > MAX_BANDS:
        raise FileFormatError(f"it has more than the limit of {MAX_BANDS:,} channels.")
    if lines[-1].strip() and _decimals(filled[-1]) < _decimals(filled[-2]):
        raise cut_short("it ends in the middle of a row")
    try:
        rows = _all_at_once(filled)
    except (ValueError, TypeError, RuntimeError):
        rows = _row_by_row(lines, first_line)
    rows[~(np.abs(rows) < LARGEST_VALUE)] = np.nan
    return rows


def check_wavelengths(wavelengths_nm: Floats) -> None:
    if not (wavelengths_nm.min() >= 100 and wavelengths_nm.max() <= 30_000):
        raise FileFormatError("its wavelengths are damaged. Copy it again from the instrument.")


def check_reference(signal: Floats) -> None:
    if not (signal > 0).any():
        raise no_reflectance("its white reference is empty")


def cut_short(evidence: str) -> FileFormatError:
    return FileFormatError(f"the file is truncated: {evidence}. Copy it again from the instrument.")


def no_reflectance(cause: str) -> FileFormatError:
    return FileFormatError(
        f"it holds no reflectance: {cause}. Take a white reference and scan again."
    )


def _decimals(line: str) -> int:
    last = line.split()[-1].replace(",", ".")
    return len(last) - last.index(".") if "." in last else 0


def _all_at_once(lines: list[str]) -> Floats:
    """Plain numbers in rows of one width, as a JSON list: that is read five times as fast."""
    text = "\n".join(lines).strip().replace(",", ".")
    codes = np.frombuffer(bytearray(f"[{text}]".encode()), np.uint8)
    blank = codes <= ord(" ")
    gaps = np.flatnonzero(blank[1:] > blank[:-1]) + 1
    widths = np.diff(gaps.searchsorted(np.flatnonzero(codes == ord("\n")), "right"), prepend=0)
    codes[gaps] = ord(",")
    numbers: Any = simdjson.Parser().parse(codes.tobytes())
    rows = np.frombuffer(numbers.as_buffer(of_type="d")).reshape(len(lines), -1)
    if (widths != rows.shape[1]).any():
        raise ValueError("rows of several widths")
    return rows.copy()


def _row_by_row(lines: list[str], first_line: int) -> Floats:
    rows: list[list[float]] = []
    for number, line in enumerate(lines, start=first_line):
        cells = _NOT_A_NUMBER.sub("nan", line.replace(",", ".")).split()
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            row = []
        if cells and (not row or (rows and len(row) != len(rows[0]))):
            if len(cells) < len(rows[0] if rows else ()) and not any(
                lines[number - first_line + 1 :]
            ):
                raise cut_short("it ends in the middle of a row")
            raise FileFormatError(
                f"line {number} is not a row of numbers like the others: {line.strip()[:60]!r}. "
                "Copy the file again from the instrument."
            )
        if row:
            rows.append(row)
    return np.array(rows, ndmin=2)
