"""The USGS Spectral Library, version 7: a title, then one value a line and no wavelengths."""

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.names import stem
from drivers.formats.source import open_text
from drivers.formats.tables.axis import rising_order, to_nm
from drivers.formats.tables.envi import Partner
from drivers.formats.tables.table import Table
from drivers.scan import LARGEST_VALUE, Floats

_ASD_NM = np.arange(350.0, 2501.0)
_BECKMAN_FILE = "splib07a_Wavelengths_BECK_Beckman_0.2-3.0_microns.txt"


def read_usgs(name: str, data: bytes, partner: Partner | None) -> Table:
    title, values = _column(data)
    if any(
        word in title.lower() for word in ("wavelengths", "wavenumber", "bandpass", "errorbars")
    ):
        raise FileFormatError("it describes the USGS library's instruments, and is no spectrum.")
    wavelengths = _ASD_NM if "ASD" in title else None
    if "BECK" in title and wavelengths is None and partner and (listed := partner(_BECKMAN_FILE)):
        wavelengths = to_nm(_column(listed)[1])
    if wavelengths is None:
        raise FileFormatError(
            "this USGS spectrum has no wavelengths of its own. For one from the Beckman, add "
            f"{_BECKMAN_FILE}; for others, put the two columns side by side in one file."
        )
    if len(values) != len(wavelengths):
        raise FileFormatError(f"it has {len(values)} values for {len(wavelengths)} wavelengths.")
    order = rising_order(wavelengths)
    return Table(
        (stem(name),),
        None,
        wavelengths[order],
        values[None, order],
        {},
        name=name,
        scale="reflectance",
    )


def _column(data: bytes) -> tuple[str, Floats]:
    title, _, body = open_text(data).read().strip().partition("\n")
    try:
        values = np.array(body.split() or ["nan"], dtype=float)
    except ValueError:
        raise FileFormatError("a line under its USGS title is not a number.") from None
    return title, np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)
