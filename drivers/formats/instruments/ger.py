"""GER 1500 and 3700 signature files. Unlike SVC's, they put the target before the reference."""

from drivers.formats.instruments.scan_text import (
    check_reference,
    check_wavelengths,
    cut_short,
    no_reflectance,
    number_rows,
    split_scan,
)
from drivers.formats.instruments.timestamps import read_times
from drivers.scan import Reference, Scan, ratio

# The file states no row count, so the model's range is what shows that it is whole.
_REACH_NM = {"1500": 1050, "2600": 2490, "3700": 2500}


def read_ger(text: str) -> Scan:
    parts = split_scan(text, "=")
    instrument = parts.values.get("instrument", "")
    rows = number_rows(parts.body, parts.body_line)
    if rows.shape[1] < 3:
        raise no_reflectance("it has one signal, not a target and a reference")
    wavelengths, target, reference, *percent = rows.T.copy()
    check_wavelengths(wavelengths)
    check_reference(reference)
    # Counts have no fixed number of digits, so only what follows the last one shows its end.
    if wavelengths[-1] < _REACH_NM.get(instrument[:4], 0) or not (percent or text[-1].isspace()):
        raise cut_short(f"it ends at {wavelengths[-1]:g} nm")
    written = parts.values.get("time", "")
    (_, taken_at), notes = read_times("", written, month_first="AM" in written or "PM" in written)
    return Scan(
        format="ger",
        instrument=instrument,
        wavelengths_nm=wavelengths,
        reflectance=percent[0] / 100 if percent else ratio(target, reference),
        target=target,
        reference=Reference(instrument, wavelengths, reference, None),
        taken_at=taken_at,
        header=parts.header,
        notes=notes,
    )
