"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from drivers.scan import Floats

# Some spreadsheets drop leading white space, and then run what follows.
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")


def write_spectra(
    headings: Sequence[str],
    grid: Floats,
    rows: Iterable[tuple[Sequence[object], NDArray[Any]]],
    out: BinaryIO,
) -> None:
    """A table of some fields and then one column a wavelength."""
    out.write(csv_line([*headings, *grid.tolist()]))
    for fields, values in rows:
        # The JSON writer prints the shortest exact digits, many times faster than csv does.
        numbers = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
        out.write(csv_line([*fields, ""])[:-1] + numbers[1:-1].replace(b"null", b"") + b"\n")


def csv_line(cells: Iterable[object]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a ' in front."""
    line = io.StringIO()
    csv.writer(line).writerow(
        [f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in cells]
    )
    # Written with \r\n, which makes csv quote both; ended with \n, which shell tools expect.
    return line.getvalue()[:-2].encode() + b"\n"
