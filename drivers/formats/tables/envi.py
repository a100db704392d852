"""ENVI's spectral libraries (`.sli` with `.hdr`) and the text that it saves from a plot."""

import re
from collections.abc import Callable

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats import limits
from drivers.formats.names import base_name, spectrum_name, stem, suffix
from drivers.formats.source import open_text
from drivers.formats.tables.axis import rising_order, to_nm
from drivers.formats.tables.columns import HEADING
from drivers.formats.tables.scale import as_stated
from drivers.formats.tables.table import Table
from drivers.formats.units import signal_unit
from drivers.scan import LARGEST_VALUE, Floats

Partner = Callable[[str], bytes | None]
"""Given the bare name of a file in the same folder, its bytes; None if there is none."""

_FIELD = re.compile(r"^([^=\n]{1,100})=[ \t]*(?:\{([^{}]*)\}|(.*))", re.MULTILINE)
_NUMBER_TYPES = {"1": "u1", "2": "i2", "3": "i4", "4": "f4", "5": "f8", "12": "u2", "13": "u4"}
_PLOT_COLUMN = re.compile(r"Column \d+: ?(.*)")


def partner_names(name: str) -> tuple[str, ...]:
    """What the other file of a library may be called; nothing for any other file."""
    own = stem(name)
    if suffix(name) == ".sli":
        return f"{own}.hdr", f"{base_name(name)}.hdr", f"{own}.HDR"
    if suffix(name) == ".hdr":
        return (own,) if suffix(own) == ".sli" else (f"{own}.sli", f"{own}.SLI", own)
    return ()


def read_library(name: str, data: bytes, partner: Partner | None) -> Table:
    is_header = suffix(name) == ".hdr"
    fields = _fields(data) if is_header else {}
    names = partner_names(name)
    other = next(filter(None, map(partner, names)), None) if partner else None
    if other is None:
        raise FileFormatError(f"an ENVI library is two files, and {names[0]} is missing. Add it.")
    fields, body = (fields, other) if is_header else (_fields(other), data)
    try:
        return _library(name, fields, body)
    except (KeyError, ValueError, OverflowError) as error:
        raise FileFormatError(f"its ENVI header lacks a field or is damaged ({error}).") from None


def plot_as_table(data: bytes) -> bytes:
    """With its list of columns turned into a row of headings. Lines keep their numbers."""
    lines = open_text(data).read().replace("\0", "").split("\n")
    found = [_PLOT_COLUMN.match(line) for line in lines[1 : limits.MAX_COLUMNS]]
    headings = [match[1].replace("\t", " ").replace('"', "") for match in found if match]
    rows = ("\t".join(line.split()) for line in lines[1 + len(headings) :])
    top = "\n" * len(headings) + "\t".join(["Wavelength", *headings[1:]])
    return "\n".join([top, *rows]).encode()


def _fields(header: bytes) -> dict[str, str]:
    limits.check_size(len(header), 8 * limits.MAX_SCAN_BYTES, "a header")
    text = open_text(header).read().replace("\0", "")
    if not text.lstrip().startswith("ENVI"):
        raise FileFormatError("its header is not an ENVI header.")
    fields = {key.strip().lower(): (a or b).strip() for key, a, b in _FIELD.findall(text)}
    if "library" not in fields.get("file type", "").lower() and fields.get("bands") != "1":
        raise FileFormatError("it is an ENVI image. Save its spectra as an ENVI spectral library.")
    return fields


def _library(name: str, fields: dict[str, str], body: bytes) -> Table:
    values = _values(fields, body)
    unit = fields.get("wavelength units", "unknown").lower()
    wavelengths = to_nm(np.array(fields["wavelength"].split(","), dtype=float))
    if wavelengths is None or len(wavelengths) != values.shape[1] or re.match("waven|index", unit):
        raise FileFormatError("its header doesn't give a wavelength in nm or µm for each band.")
    notes = ("The header gives no unit of wavelength, so their size told it.",) * (
        unit == "unknown"
    )
    numbered = ",".join(f"{stem(name)}-{number + 1}" for number in range(len(values)))
    names = tuple(
        " ".join(each.split()) for each in fields.get("spectra names", numbered).split(",")
    )
    if len(names) != len(values):
        raise FileFormatError(f"its header names {len(names)} spectra, and it holds {len(values)}.")
    order, ids = rising_order(wavelengths), tuple(map(spectrum_name, names))
    table = Table(ids, HEADING, wavelengths[order], values[:, order], {HEADING: names}, notes, name)
    full_scale = float(fields.get("reflectance scale factor", 1))
    if not 1 <= full_scale < LARGEST_VALUE:
        raise ValueError("reflectance scale factor")
    return as_stated(table, signal_unit(fields.get("z plot titles", "")), full_scale)


def _values(fields: dict[str, str], body: bytes) -> Floats:
    bands, spectra = int(fields["samples"]), int(fields["lines"])
    offset = int(fields.get("header offset", 0))
    if min(bands, spectra) < 1:
        raise ValueError("samples or lines")
    limits.check_count(spectra, limits.MAX_ROWS, "rows")
    limits.check_count(bands * spectra, limits.MAX_CELLS, "cells")
    order = ">" if fields.get("byte order") == "1" else "<"
    number_type = np.dtype(order + _NUMBER_TYPES[fields["data type"]])
    if len(body) != (needed := offset + bands * spectra * number_type.itemsize):
        raise FileFormatError(
            f"the library has {len(body):,} bytes where its header needs {needed:,}, so it is "
            "truncated or the header is another file's."
        )
    with np.errstate(all="ignore"):
        values = (
            np.frombuffer(body, number_type, offset=offset).reshape(spectra, bands).astype(float)
        )
        ignored = np.isclose(values, float(fields.get("data ignore value", "nan")), 1e-6, 0)
        values[ignored | ~(np.abs(values) < LARGEST_VALUE)] = np.nan
    if "bbl" in fields:  # The list of bad bands.
        values[:, np.array(fields["bbl"].split(","), dtype=float).reshape(bands) == 0] = np.nan
    return values
