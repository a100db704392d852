"""A white panel's calibration certificate: its reflectance at each wavelength."""

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.cells import Sheet, read_sheets
from drivers.formats.numbers import is_number, to_number
from drivers.formats.source import reading
from drivers.formats.tables.axis import axis_numbers, rising_order, to_nm
from drivers.scan import Floats

_BRIGHTEST_PANEL = 1.1
_DARKEST_PANEL = 0.8
_FLATNESS = 0.8


def read_certificate(name: str, data: bytes) -> tuple[tuple[float, float], ...]:
    """Points of (nm, fraction) from the first two columns, which may be in µm and percent."""
    with reading(name, data):
        rows = next((found for sheet in read_sheets(data) if (found := _rows(sheet))), [])
        wavelengths = to_nm(axis_numbers(row[0] for row in rows)) if len(rows) > 1 else None
        if wavelengths is None:
            raise FileFormatError(
                "a certificate needs two columns: wavelength, in nm or µm, and reflectance."
            )
        order = rising_order(wavelengths)
        values = np.array([to_number(row[1], None, small=True) for row in rows], dtype=float)
        wavelengths, reflectance = wavelengths[order], values[order]
        typical = np.median(np.nan_to_num(reflectance))
        if typical > _BRIGHTEST_PANEL:
            reflectance, typical = reflectance / 100, typical / 100
        # A panel is nearly flat, so a point far from the rest is on another scale or a slip.
        odd = ~((reflectance > typical / 4) & (reflectance <= min(4 * typical, _BRIGHTEST_PANEL)))
        if odd.any():
            raise FileFormatError(
                f"the value at {wavelengths[odd][0]:g} nm is not a reference panel's reflectance. "
                "Give every value as a fraction, or every value in percent."
            )
        _check_flat(wavelengths, reflectance)
        return tuple(zip(wavelengths.tolist(), reflectance.tolist(), strict=True))


def _check_flat(wavelengths_nm: Floats, reflectance: Floats) -> None:
    """Every reflectance is multiplied by it, so a sample's spectrum must not pass for one."""
    judged = reflectance[(wavelengths_nm >= 400) & (wavelengths_nm <= 2400)]
    low, high = (judged.min(), judged.max()) if len(judged) else (1, 1)
    if high < _DARKEST_PANEL or low < _FLATNESS * high:
        raise FileFormatError(
            f"its reflectance runs from {low:.0%} to {high:.0%}, like a sample's. A white "
            "panel's is nearly flat and above 80%. Give the panel maker's certificate."
        )


def _rows(sheet: Sheet) -> list[list[str]]:
    """Those that begin with a wavelength, and so are neither title nor remark."""
    rows = (row.filled()[:2] for row in sheet.rows_from(0))
    return [cells for cells in rows if len(cells) == 2 and is_number(cells[0])]
