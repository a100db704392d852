"""Turns the repeated scans of one sample into one judged spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from drivers.errors import FileFormatError
from drivers.reflectance.quality import agreeing, reference_fault, signal_fault
from drivers.reflectance.references import correct_drift
from drivers.reflectance.sameness import why_not_one_rock
from drivers.reflectance.splice import Spliced, splice
from drivers.scan import Floats, Reference, Scan

TWO_ROCKS = "two_rocks"
_DISAGREES = "The repeats disagree."
_ONE_AT_A_TIME = (
    "They may be of different rocks, so they get no grade. "
    "Hold the probe still on one sample and scan again, or import each sample's files apart."
)
_SCANS_PER_STRAY = 5
_CERTIFICATE_REACH_NM = 50.0


@dataclass(frozen=True)
class Processing:
    """A campaign's settings for turning scans into reflectance."""

    max_reference_age_s: float = 600.0
    cuts_nm: tuple[float, float] | None = None
    match_nm: tuple[float, float] | None = None
    panel: tuple[tuple[float, float], ...] | None = None
    """The panel's certificate, as points of (nm, reflectance as a fraction)."""
    asked_for: bool = False
    """Somebody named the sample and then scanned it, so its repeats are no guess from names."""

    @cached_property
    def certificate(self) -> Floats | None:
        """The same points as two rows, by rising wavelength."""
        return np.array(sorted(self.panel)).T.copy() if self.panel else None


@dataclass(frozen=True, eq=False)
class Spectrum:
    wavelengths_nm: Floats
    reflectance: Floats
    status: Literal["stale_reference", "bad_scan"] | None
    reason: str | None
    """`two_rocks`, or else the status."""
    message: str | None
    """What went wrong and what to do next, whenever there is a status."""
    used: tuple[bool, ...]
    """For each scan, whether it is in the average."""
    repeats: Floats
    """The reflectance of each scan that is in the average, one row a scan."""
    notes: tuple[str, ...] = ()
    drift_corrected: bool = False


def combine(
    scans: Sequence[Scan],
    processing: Processing,
    next_references: Sequence[Reference | None] | None = None,
) -> Spectrum:
    """Average the good repeats. A spectrum unfit to grade is returned too, with its status.

    `next_references[i]` is the reference taken after that of `scans[i]`, to correct for drift.
    Raises FileFormatError only if the scans have no wavelengths in common.
    """
    if not scans:
        raise FileFormatError("There are no scans to average.")
    corrected = [
        correct_drift(scan, later) if later else None
        for scan, later in zip(scans, next_references or [None] * len(scans), strict=True)
    ]
    spliced = [
        splice(better or scan, processing.cuts_nm, processing.match_nm)
        for better, scan in zip(corrected, scans, strict=True)
    ]
    wavelengths, repeats, grid_notes = _on_one_grid(spliced)
    panel, panel_notes = _panel_reflectance(wavelengths, processing.certificate)

    panel_level = float(panel[len(panel) // 2])
    faults = [
        signal_fault(scan, wavelengths, ratio, panel_level)
        for scan, ratio in zip(scans, repeats, strict=True)
    ]
    sound = [i for i, fault in enumerate(faults) if fault is None]
    agree = agreeing(wavelengths, repeats[sound])
    strays = [i for i, agrees in zip(sound, agree, strict=True) if not agrees]
    times = [scans[i].taken_at for i in sound]
    mixed = why_not_one_rock(wavelengths, repeats[sound], times, asked_for=processing.asked_for)
    # A slip of the probe is left out. To leave out more would be a vote on which rock this is.
    if len(strays) > max(1, len(sound) // _SCANS_PER_STRAY):
        mixed = mixed or _DISAGREES
    for i in () if mixed else strays:
        faults[i] = f"It differs from the others. {_ONE_AT_A_TIME}"
    # With no good repeat, the mean of them all at least shows what went wrong.
    used = [fault is None or None not in faults for fault in faults]

    notes = [note for scan in scans for note in scan.notes]
    notes += [note for one in spliced for note in one.notes] + grid_notes + panel_notes
    notes += [
        f"Scan {i + 1} was left out. {fault.partition('. ')[0]}."
        for i, fault in enumerate(faults)
        if fault and not used[i]
    ]
    if any(corrected):
        notes.append("Corrected for the drift between the white references before and after.")
    return Spectrum(
        wavelengths,
        repeats[used].mean(axis=0) * panel,
        *_verdict(scans, faults, mixed, processing.max_reference_age_s),
        used=tuple(used),
        repeats=repeats[used] * panel,
        notes=tuple(dict.fromkeys(notes)),
        drift_corrected=any(corrected),
    )


def _verdict(
    scans: Sequence[Scan], faults: list[str | None], mixed: str | None, max_age_s: float
) -> tuple[Literal["stale_reference", "bad_scan"] | None, str | None, str | None]:
    for scan in scans:
        if stale := reference_fault(scan, max_age_s):
            return "stale_reference", "stale_reference", stale
    if mixed:
        return "bad_scan", TWO_ROCKS, f"{mixed} {_ONE_AT_A_TIME}"
    found = [fault for fault in faults if fault]
    good = len(faults) - len(found)
    if good > len(found):
        return None, None, None
    count = f"Only {good} of {len(faults)} repeats can be used. " if good else ""
    return "bad_scan", "bad_scan", count + max(found, key=found.count)


def _on_one_grid(spliced: list[Spliced]) -> tuple[Floats, Floats, list[str]]:
    """The first scan's bands within the range that all share, and every scan on those."""
    grid = spliced[0].wavelengths_nm
    if all(np.array_equal(one.wavelengths_nm, grid) for one in spliced[1:]):
        return grid, np.array([one.reflectance for one in spliced]), []
    low = max(one.wavelengths_nm[0] for one in spliced)
    high = min(one.wavelengths_nm[-1] for one in spliced)
    grid = grid[(grid >= low) & (grid <= high)]
    if len(grid) < 2:
        raise FileFormatError("These scans share no wavelengths. Import them one by one.")
    repeats = np.array([np.interp(grid, one.wavelengths_nm, one.reflectance) for one in spliced])
    note = f"The scans' wavelengths differ, so only {low:g} to {high:g} nm was averaged."
    return grid, repeats, [note]


def _panel_reflectance(wavelengths: Floats, certificate: Floats | None) -> tuple[Floats, list[str]]:
    if certificate is None:
        return np.ones(len(wavelengths)), []
    at_nm, fractions = certificate
    notes = []
    if max(at_nm[0] - wavelengths[0], wavelengths[-1] - at_nm[-1]) > _CERTIFICATE_REACH_NM:
        notes.append(
            f"The panel's certificate covers only {at_nm[0]:g} to {at_nm[-1]:g} nm. "
            "Its end values were used beyond that."
        )
    return np.interp(wavelengths, at_nm, fractions), notes
