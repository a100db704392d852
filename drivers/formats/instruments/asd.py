"""ASD FieldSpec and TerraSpec files: a 484-byte header, the spectrum, then the white reference.

The spectrum is counts even where the header calls it reflectance.
"""

import struct
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.instruments.position import degrees_from_minutes
from drivers.formats.instruments.scan_text import (
    check_reference,
    check_wavelengths,
    cut_short,
    no_reflectance,
)
from drivers.formats.instruments.timestamps import YEARS
from drivers.formats.limits import MAX_BANDS
from drivers.scan import LARGEST_VALUE, Floats, Reference, Scan, age_s, ratio, starts_after

_HEADER_BYTES = 484
_FIELDS = {
    "version": (0, "3s"),
    "comment": (3, "157s"),
    "data type": (186, "B"),
    "first wavelength": (191, "f"),
    "wavelength step": (195, "f"),
    "data format": (199, "B"),
    "channels": (204, "H"),
    "latitude": (350, "d"),
    "longitude": (358, "d"),
    "altitude": (366, "d"),
    "integration ms": (390, "I"),
    "foreoptic": (394, "h"),
    "serial number": (400, "H"),
    "alarm flags": (422, "B"),
    "splice 1": (444, "f"),
    "splice 2": (448, "f"),
}
_NUMBER_TYPES = {0: "<f4", 2: "<f8"}
_REFLECTANCE = 1
_SATURATION_FLAGS = 0b111
_REFERENCE_HEADER = struct.Struct("<HddH")


def read_asd(data: bytes) -> Scan:
    if len(data) < _HEADER_BYTES:
        raise cut_short("it ends within its header")
    fields = _fields(data)
    wavelengths = _wavelengths(fields)
    target, offset = _spectrum(data, _HEADER_BYTES, fields)
    instrument, taken_at = f"ASD {fields['serial number']}", _saved_at(data)

    if fields["version"] == "ASD":
        # The oldest layout has no reference block, so its reflectance is stored as such.
        if fields["data type"] != _REFLECTANCE or np.count_nonzero(target < 2) < len(target) / 2:
            raise no_reflectance("this oldest ASD layout stores no white reference")
        reflectance, reference = target, None
    else:
        signal, reference_at = _reference(data, offset, fields)
        optic = str(fields["foreoptic"])
        reflectance = ratio(target, signal)
        reference = Reference(instrument, wavelengths, signal, reference_at, optic)

    has_fix = fields["latitude"] or fields["longitude"]
    return Scan(
        format="asd",
        instrument=instrument,
        wavelengths_nm=wavelengths,
        reflectance=reflectance,
        target=target if reference else None,
        reference=reference,
        taken_at=taken_at,
        reference_age_s=age_s(reference.taken_at if reference else None, taken_at),
        detector_starts=starts_after(wavelengths, [fields["splice 1"], fields["splice 2"]]),
        latitude=degrees_from_minutes(fields["latitude"], 90) if has_fix else None,
        # ASD counts longitude positive to the west.
        longitude=degrees_from_minutes(-fields["longitude"], 180) if has_fix else None,
        header=tuple((key, str(value)) for key, value in fields.items()),
        saturated=bool(fields["alarm flags"] & _SATURATION_FLAGS),
    )


def _fields(data: bytes) -> dict[str, Any]:
    fields = {
        key: struct.unpack_from(f"<{code}", data, at)[0] for key, (at, code) in _FIELDS.items()
    }
    for key in ("version", "comment"):
        fields[key] = fields[key].partition(b"\0")[0].decode("cp1252", "replace")
    if fields["data format"] not in _NUMBER_TYPES:
        raise _unsupported("data format", fields)
    return fields


def _wavelengths(fields: dict[str, Any]) -> Floats:
    if not 2 <= fields["channels"] <= MAX_BANDS:
        raise _unsupported("channels", fields)
    if not 0.001 < fields["wavelength step"] < 1000:
        raise _unsupported("wavelength step", fields)
    steps = np.arange(fields["channels"], dtype=np.float64)
    wavelengths: Floats = fields["first wavelength"] + fields["wavelength step"] * steps
    check_wavelengths(wavelengths)
    return wavelengths


def _spectrum(data: bytes, offset: int, fields: dict[str, Any]) -> tuple[Floats, int]:
    """The block of numbers at an offset, and the offset after it."""
    number_type = np.dtype(_NUMBER_TYPES[fields["data format"]])
    end = offset + number_type.itemsize * fields["channels"]
    if len(data) < end:
        raise cut_short(f"it has {len(data)} bytes where its header needs {end}")
    with np.errstate(invalid="ignore"):
        values = np.frombuffer(data[offset:end], number_type).astype(np.float64)
        return np.where(np.abs(values) < LARGEST_VALUE, values, np.nan), end


def _reference(data: bytes, offset: int, fields: dict[str, Any]) -> tuple[Floats, datetime | None]:
    if len(data) < offset + _REFERENCE_HEADER.size:
        raise cut_short("it ends before its white reference")
    flag, days, _, description_bytes = _REFERENCE_HEADER.unpack_from(data, offset)
    if flag == 0:
        raise no_reflectance("it was saved without a white reference")
    if flag != 0xFFFF:
        raise _unsupported("reference flag", {**fields, "reference flag": hex(flag)})
    signal, _ = _spectrum(data, offset + _REFERENCE_HEADER.size + description_bytes, fields)
    check_reference(signal)
    if 1900 + days // 365.25 not in YEARS:
        return signal, None
    return signal, datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))


def _saved_at(data: bytes) -> datetime | None:
    second, minute, hour, day, month, year = struct.unpack_from("<6h", data, 160)
    if 1900 + year not in YEARS:
        return None
    try:
        return datetime(1900 + year, 1 + month, day, hour, minute, second)
    except ValueError:
        return None


def _unsupported(key: str, fields: dict[str, Any]) -> FileFormatError:
    return FileFormatError(
        f"its {key} field is {fields[key]}, which is not supported (ASD version "
        f"{fields['version']!r}). Export it as text from the vendor's program."
    )
