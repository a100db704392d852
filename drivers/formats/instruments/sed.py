"""Spectral Evolution `.sed`. Its columns vary, so they are chosen by name."""

import re

from drivers.errors import FileFormatError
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
from drivers.scan import Floats, Reference, Scan, age_s, ratio

_FULL_SCALES = {"reflect.%": 100, "reflect.[1.0]": 1, "tgt./ref.%": 100, "tgt./ref.[1.0]": 1}
# Best first. Raw counts are not scaled by integration time.
_SIGNALS = ("rad.", "irr.", "irrad.", "norm.dn", "rawcounts")


def read_sed(text: str) -> Scan:
    parts = split_scan(text, ":")
    values = parts.values
    columns = _columns(parts)
    wavelengths = columns["wvl"]
    check_wavelengths(wavelengths)
    _check_whole(wavelengths, values)

    kind = next((s for s in _SIGNALS if {f"{s}(ref.)", f"{s}(target)"} <= columns.keys()), None)
    target, signal = columns.get(f"{kind}(target)"), columns.get(f"{kind}(ref.)")
    if stored := next((name for name in _FULL_SCALES if name in columns), None):
        reflectance = columns[stored] / _FULL_SCALES[stored]
    elif target is None or signal is None:
        raise no_reflectance("it has neither that column nor a reference and a target")
    elif kind == "rawcounts" and len(set(pair(values.get("integration", "")))) > 1:
        raise no_reflectance("its raw counts were taken with different integration times")
    else:
        check_reference(signal)
        reflectance = ratio(target, signal)

    dates, times = pair(values.get("date", "")), pair(values.get("time", ""))
    stamps = (f"{date} {time}".strip() for date, time in zip(dates, times, strict=True))
    (reference_at, taken_at), notes = read_times(*stamps, month_first=True)
    instrument, optic = values.get("instrument", ""), pair(values.get("foreoptic", ""))[0]
    return Scan(
        format="sed",
        instrument=instrument,
        wavelengths_nm=wavelengths,
        reflectance=reflectance,
        target=target,
        reference=(
            None
            if signal is None
            else Reference(instrument, wavelengths, signal, reference_at, optic)
        ),
        taken_at=taken_at,
        reference_age_s=age_s(reference_at, taken_at),
        latitude=_degrees(values.get("latitude", ""), 90),
        longitude=_degrees(values.get("longitude", ""), 180),
        header=parts.header,
        notes=notes,
    )


def _columns(parts: ScanText) -> dict[str, Floats]:
    """By heading, in lower case and without spaces."""
    at = next((i for i, line in enumerate(parts.body) if line.strip()), len(parts.body))
    rows = number_rows(parts.body[at + 1 :], parts.body_line + at + 1)
    headings = re.split(r"\t+| {2,}", parts.body[at].replace("\0", "").strip())
    names = [heading.replace(" ", "").lower().replace("[1,0]", "[1.0]") for heading in headings]
    if "wvl" not in names or len(names) != rows.shape[1]:
        raise FileFormatError(
            f"its column headings ({', '.join(headings)[:200]}) don't name a wavelength and each "
            f"of its {rows.shape[1]} columns. Copy it again from the instrument."
        )
    return dict(zip(names, rows.T.copy(), strict=True))


def _check_whole(wavelengths: Floats, values: dict[str, str]) -> None:
    """By the stated number of channels or, without that, by the stated range."""
    channels, last_nm = values.get("channels", "")[:9], pair(values.get("wavelength range", ""))[1]
    if channels.isdecimal():
        if len(wavelengths) < int(channels) and f"{wavelengths[-1]:g}" != last_nm:
            raise cut_short(f"it has {len(wavelengths)} of its {channels} channels")
    elif last_nm.isdecimal() and wavelengths[-1] < float(last_nm):
        raise cut_short(f"it ends at {wavelengths[-1]:g} nm, before {last_nm[:9]} nm")


def _degrees(text: str, limit: float) -> float | None:
    try:
        degrees = float(text.replace(",", "."))
    except ValueError:
        return None
    return degrees if abs(degrees) <= limit else None
