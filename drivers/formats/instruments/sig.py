"""SVC `.sig`: one target scan with the white reference that was in force.

Where the header gives a pair, the reference comes first.
"""

import re

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.instruments.position import degrees_from_minutes
from drivers.formats.instruments.scan_text import (
    ScanText,
    check_reference,
    check_wavelengths,
    cut_short,
    no_reflectance,
    number_rows,
    pair,
    split_scan,
)
from drivers.formats.instruments.timestamps import read_times
from drivers.scan import Floats, Reference, Scan, age_s, ratio, starts_after

_SILICON_CHANNELS = 512
_ALL_CHANNELS = 1024
_CHANNEL_COUNTS = (640, 768, _ALL_CHANNELS)
_ROUND_NM = 50
_MOST_TRIMMED_NM = 150
_REMOVED_AT = re.compile(r"Remove\s*@\s*(\d{3,4})\s*,\s*(\d{4})", re.IGNORECASE)
_MATCHED = re.compile(r"Matching Type:\s*(?:Radiance|Reflectance)", re.IGNORECASE)
_COORDINATE = re.compile(r"(\d{3,5}(?:\.\d+)?)[ ,]*([NSEW])", re.IGNORECASE)


def read_sig(text: str, file_name: str) -> Scan:
    parts = split_scan(text, "=")
    values = parts.values
    instrument, factors = values.get("instrument", ""), values.get("factors", "")
    rows, stray = _rows(parts)
    if rows.shape[1] < 3:
        raise no_reflectance("it has one signal, not a reference and a target")
    reference_unit, target_unit = pair(values.get("units", ""))
    if reference_unit and reference_unit.lower() != target_unit.lower():
        raise no_reflectance(f"its reference is in {reference_unit}, its target in {target_unit}")
    starts, channels = _detectors(rows[:, 0], instrument, factors)
    wavelengths, reference, target, *percent = rows[:channels].T.copy()
    check_wavelengths(wavelengths)
    check_reference(reference)

    written = values.get("time", "")
    (reference_at, taken_at), notes = read_times(
        *pair(written),
        # Only in the United States' locale are AM and PM in capitals; "a.m." goes with day first.
        month_first="AM" in written or "PM" in written,
        file_name=f"{file_name} {values.get('name', '')}",
    )
    if stray or channels < len(rows):
        notes += ("Stray rows after the last detector were left out.",)
    reference_optic, target_optic = pair(values.get("optic", ""))
    if reference_optic and reference_optic != target_optic:
        notes += (f"The reference was taken with {reference_optic}, the scan with {target_optic}.",)
    return Scan(
        format="sig",
        instrument=instrument,
        wavelengths_nm=wavelengths,
        reflectance=percent[0] / 100 if percent else ratio(target, reference),
        target=target,
        reference=Reference(instrument, wavelengths, reference, reference_at, reference_optic),
        taken_at=taken_at,
        reference_age_s=age_s(reference_at, taken_at),
        detector_starts=starts,
        latitude=_coordinate(values.get("latitude", ""), 90),
        longitude=_coordinate(values.get("longitude", ""), 180),
        header=parts.header,
        notes=notes,
        # Reprocessing puts a new record in front, and that one describes the data.
        matched=bool(_MATCHED.search(factors.partition("]")[0])),
    )


def _rows(parts: ScanText) -> tuple[Floats, bool]:
    """The numbers, and whether anything had to be left out after a full set of channels."""
    if len(parts.body) - parts.body.count("") > _ALL_CHANNELS:
        end = [i for i, line in enumerate(parts.body) if line][_ALL_CHANNELS]
        rows = number_rows([*parts.body[:end], ""], parts.body_line)
        if (
            len(rows) == _ALL_CHANNELS
            and rows[_SILICON_CHANNELS, 0] < rows[_SILICON_CHANNELS - 1, 0]
        ):
            return rows, any(map(str.strip, parts.body[end:]))
    return number_rows(parts.body, parts.body_line), False


def _coordinate(text: str, limit: float) -> float | None:
    """The target's position, or the reference's if the fix was lost in between."""
    fixes = _COORDINATE.findall(text[:200])
    if not fixes:
        return None
    number, hemisphere = fixes[-1]
    return degrees_from_minutes(float(number) * (-1 if hemisphere in "SWsw" else 1), limit)


def _detectors(wavelengths: Floats, instrument: str, factors: str) -> tuple[tuple[int, ...], int]:
    """Each detector's first row, and the number of rows that belong to the scan.

    The file states no row count, so the model's detectors are what shows that it is whole.
    """
    model = instrument.partition("(")[2].lower()
    count, reach_nm = (1, 1000) if "512" in model else (2, 1850) if "768si" in model else (3, 2500)
    starts = [0, *(np.flatnonzero(wavelengths[1:] <= wavelengths[:-1]) + 1).tolist()]
    channels = next(
        (row for row in starts[1:] if wavelengths[row - 1] >= reach_nm), len(wavelengths)
    )
    starts = [row for row in starts if row < channels]
    overlaps_kept = starts[1:2] == [_SILICON_CHANNELS]

    reaches_end = wavelengths[channels - 1] >= reach_nm
    if overlaps_kept and len(starts) < count and reaches_end and channels in _CHANNEL_COUNTS:
        # The two SWIR detectors are of equal length, and on some instruments don't quite meet.
        starts.append((_SILICON_CHANNELS + channels) // 2)
    if overlaps_kept and len(starts) == 3:
        whole = channels - starts[2] >= starts[2] - starts[1]
    elif overlaps_kept:
        whole = count == 2 and channels >= 768
    else:
        whole = reaches_end or _is_trimmed(wavelengths, reach_nm)
    if not whole and len(starts) <= count:
        evidence = f"it ends at {wavelengths[-1]:g} nm, after {channels} rows"
        if _has_even_steps(wavelengths):
            evidence += ", unless it was resampled to so short a range that it can't be used"
        raise cut_short(evidence)
    if len(starts) > count or (overlaps_kept and channels not in _CHANNEL_COUNTS):
        raise FileFormatError(
            "its rows are missing or out of order. Copy it again from the instrument."
        )

    if len(starts) == 1 and (removed := _REMOVED_AT.search(factors)):
        return starts_after(wavelengths[:channels], [int(nm) for nm in removed.groups()]), channels
    return tuple(starts), channels


def _is_trimmed(wavelengths: Floats, reach_nm: float) -> bool:
    """Resampled without the noisy far end, up to a round wavelength such as a person chooses."""
    short_of_round_nm = -wavelengths[-1] % _ROUND_NM
    return bool(
        _has_even_steps(wavelengths)
        and short_of_round_nm < wavelengths[1] - wavelengths[0]
        and wavelengths[-1] + short_of_round_nm >= reach_nm - _MOST_TRIMMED_NM
    )


def _has_even_steps(wavelengths: Floats) -> bool:
    """No detector has them."""
    return bool(np.ptp(np.diff(wavelengths).round(1)) == 0)
