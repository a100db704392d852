"""The raw readings that every file reader and instrument produces."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LARGEST_VALUE = 1e30
"""Beyond this a number is a no-data marker or damage, and would overflow stored float32."""

# Best first. Model names hold at most four digits in a row, so a longer run is a serial number.
_SERIALS = (
    re.compile(r"(?<![A-Z])(?:S/?N|SERIAL(?: ?NO| NUMBER)?)[\s.:=#_-]*([A-Z]{0,3}\d[A-Z\d]*)"),
    re.compile(r"^(?:[\w+-]+ ?:|ASD )\s*([A-Z]{0,3}\d[A-Z\d]*)(?![\w.-])"),
    re.compile(r"(?<![A-Z\d])([A-Z]?\d{5,})(?![A-Z\d])"),
)


@dataclass(frozen=True, eq=False)
class Reference:
    """One reading of the white panel, in the instrument's channel order.

    Every file repeats its reference. The copies are equal, so they share what is worked out of it.
    """

    instrument: str
    wavelengths_nm: Floats
    signal: Floats
    taken_at: datetime | None
    optic: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self.taken_at)

    def _content(self) -> tuple[object, ...]:
        numbers = (self.wavelengths_nm.tobytes(), self.signal.tobytes())
        return self.instrument, self.taken_at, self.optic, numbers


@dataclass(frozen=True, eq=False)
class Scan:
    """One reading of a target, in the instrument's channel order and with overlaps kept.

    Times are on the instrument's clock and carry no zone.
    """

    format: str
    instrument: str
    wavelengths_nm: Floats
    reflectance: Floats
    """A fraction, never clipped; NaN where there is none."""
    target: Floats | None = None
    reference: Reference | None = None
    taken_at: datetime | None = None
    reference_age_s: float | None = None
    """None where the source doesn't say; negative where its clock ran backwards."""
    detector_starts: tuple[int, ...] = (0,)
    """The first channel of each detector."""
    latitude: float | None = None
    longitude: float | None = None
    header: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    """What had to be assumed, such as the order of an ambiguous date."""
    saturated: bool = False
    simulated: bool = False
    matched: bool = False
    """The vendor's software has already matched the detectors."""

    @property
    def serial(self) -> str:
        return serial_of(self.instrument)

    @property
    def reference_taken_at(self) -> datetime | None:
        """A file may date its reference without holding its signal."""
        if self.reference:
            return self.reference.taken_at
        if self.taken_at is None or self.reference_age_s is None:
            return None
        return self.taken_at - timedelta(seconds=self.reference_age_s)

    @property
    def detectors(self) -> list[slice]:
        """The channels of each detector."""
        edges = (*self.detector_starts, len(self.wavelengths_nm))
        return [slice(start, stop) for start, stop in pairwise(edges)]


def serial_of(instrument: str) -> str:
    """The serial number in an instrument's description of itself; empty if there is none.

    It is text: `HR: 0761008` gives `0761008`, and `PSR+3500_SN1566060 [3]` gives `1566060`.
    """
    found = (pattern.search(instrument[:200].strip().upper()) for pattern in _SERIALS)
    serial = next((match[1] for match in found if match), "")
    return serial if serial.strip("0") else ""


def ratio(target: Floats, reference: Floats) -> Floats:
    """Target over reference; NaN where there was no light to divide by."""
    with np.errstate(all="ignore"):
        quotient = target / reference
    return np.where((reference > 0) & (np.abs(quotient) < LARGEST_VALUE), quotient, np.nan)


def age_s(reference_taken_at: datetime | None, taken_at: datetime | None) -> float | None:
    """How old the reference was at the scan, where both times are known."""
    if reference_taken_at is None or taken_at is None:
        return None
    return (taken_at - reference_taken_at).total_seconds()


def starts_after(wavelengths_nm: Floats, joins_nm: list[float]) -> tuple[int, ...]:
    """`detector_starts` for a rising grid. A join that it doesn't reach is skipped."""
    starts = np.searchsorted(wavelengths_nm, joins_nm, side="right").tolist()
    return tuple(sorted({0, *starts} - {len(wavelengths_nm)}))
