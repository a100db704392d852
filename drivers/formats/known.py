"""Formats that Orelight knows and doesn't read, so that it can say what to do with them."""

import re

from drivers.errors import FileFormatError
from drivers.formats.names import suffix

_EXPORT = "Export it as CSV from the program that wrote it."
_BY_CONTENT = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook or has a password. Save it as plain .xlsx or CSV.",
    rb"%PDF-": "a PDF document. Ask for the same figures as CSV or XLSX.",
    rb"\W*##TITLE ?=": f"a JCAMP-DX file. {_EXPORT}",
    rb"\n\n\xfe\xfe": f"a Bruker OPUS file. {_EXPORT}",
    rb"Spectral Data File": f"a Thermo OMNIC file. {_EXPORT}",
    rb"PEPE": f"a PerkinElmer file. {_EXPORT}",
    rb"MATLAB \d": f"a MATLAB file. {_EXPORT}",
    rb"\x89HDF|CDF[\x01\x02]": f"an HDF5 or netCDF file. {_EXPORT}",
    rb"PAR1\x15": f"a Parquet file. {_EXPORT}",
    rb"SQLite format 3\0|\0\x01\0\0Standard (?:Jet|ACE)": f"a database. {_EXPORT}",
    rb"\W*<(?i:\?xml|html|!doctype)": "a web page or XML. Open it in Excel and save it as XLSX.",
}
_BY_SUFFIX = {
    **dict.fromkeys((".tsg", ".bip"), "a data set of The Spectral Geologist"),
    **dict.fromkeys((".jdx", ".dx", ".jcm"), "a JCAMP-DX file"),
    **dict.fromkeys((".spa", ".spg"), "a Thermo OMNIC file"),
    **dict.fromkeys((".bil", ".bsq"), "an image cube"),
    **dict.fromkeys((".rds", ".rda", ".rdata", ".qs"), "an R data file"),
    ".spc": "a GRAMS SPC file",
    ".fos": "a PIMA file",
    ".pico": "a Piccolo file",
    ".procspec": "an Ocean Optics file",
    ".parquet": "a Parquet file",
    ".mat": "a MATLAB file",
}


def check_not_known(data: bytes) -> None:
    for start, what in _BY_CONTENT.items():
        if re.match(start, data[:64]):
            raise FileFormatError(f"it is {what}")


def is_unread_format(name: str) -> bool:
    return suffix(name) in _BY_SUFFIX


def unread_format(name: str) -> FileFormatError:
    what = _BY_SUFFIX[suffix(name)]
    return FileFormatError(f"it is {what}, which Orelight doesn't read. {_EXPORT}")
