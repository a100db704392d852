"""How the light changed between two white references, and the correction for it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from drivers.reflectance.windows import clear_windows
from drivers.scan import Floats, Reference, Scan

MAX_GAP_S = 1800.0
# Sun and lamps drift slowly and much alike at all wavelengths. Clouds and knocks don't.
_DRIFT_AT_ONCE = 0.03
_DRIFT_PER_S = 0.01 / 60
_MAX_DRIFT = 0.10
_MAX_COLOUR_CHANGE = 0.05
_SMOOTHING_CHANNELS = 41


def drift_pct(earlier: Reference, later: Reference) -> float | None:
    """How much brighter the later reference is; None if the two can't be compared."""
    changes = _changes(earlier, later)
    return 100 * float(np.median(changes)) if changes else None


def can_interpolate(earlier: Reference, later: Reference) -> bool:
    """Whether the light can be believed to have drifted steadily from one to the other."""
    return _steady_change(earlier, later) is not None


def correct_drift(scan: Scan, later: Reference) -> Scan | None:
    """The scan against the light at its own time; None unless the references bracket it."""
    earlier, age_s = scan.reference, scan.reference_age_s
    if earlier is None or age_s is None:
        return None
    change = _change_by_channel(earlier, later, scan.detector_starts)
    if change is None:
        return None
    share = age_s / _gap_s(earlier, later)
    if not 0 <= share <= 1:
        return None
    light = 1 + share * change
    return replace(
        scan,
        reflectance=scan.reflectance / light,
        reference=replace(earlier, signal=earlier.signal * light),
    )


@lru_cache(16)
def _change_by_channel(
    earlier: Reference, later: Reference, detector_starts: tuple[int, ...]
) -> Floats | None:
    overall = _steady_change(earlier, later)
    if overall is None:
        return None
    before, after = (np.split(each.signal, detector_starts[1:]) for each in (earlier, later))
    return np.concatenate(
        [_smooth_change(*pair, overall) for pair in zip(before, after, strict=True)]
    )


@lru_cache(64)
def _steady_change(earlier: Reference, later: Reference) -> float | None:
    """The overall relative change in the light; None unless it is slow and even enough."""
    gap_s = _gap_s(earlier, later)
    if not (0 < gap_s <= MAX_GAP_S and (changes := _changes(earlier, later))):
        return None
    overall = float(np.median(changes))
    slow = abs(overall) <= min(_DRIFT_AT_ONCE + _DRIFT_PER_S * gap_s, _MAX_DRIFT)
    return overall if slow and max(changes) - min(changes) <= _MAX_COLOUR_CHANGE else None


def _gap_s(earlier: Reference, later: Reference) -> float:
    if earlier.taken_at is None or later.taken_at is None:
        return np.nan
    return (later.taken_at - earlier.taken_at).total_seconds()


def _changes(earlier: Reference, later: Reference) -> list[float]:
    """The relative change in each clear window that has light."""
    if (
        (earlier.instrument, earlier.optic) != (later.instrument, later.optic)
        or earlier.wavelengths_nm.shape != later.wavelengths_nm.shape
        # A reference that was stored as float32 is still on the same grid.
        or np.abs(earlier.wavelengths_nm - later.wavelengths_nm).max() > 0.001
    ):
        return []
    changes = []
    for window in clear_windows(earlier.wavelengths_nm):
        before, after = earlier.signal[window], later.signal[window]
        lit = (before > 0) & (after > 0)
        if lit.mean() > 0.9:
            changes.append(float(np.median(after[lit] / before[lit])) - 1)
    return changes


def _smooth_change(before: Floats, after: Floats, overall: float) -> Floats:
    """The relative change by channel: a running mean weighted by the light.

    Where there is little, as in the water bands, it tends to `overall` and so adds no noise.
    """
    known = np.isfinite(before) & np.isfinite(after)
    before, after = np.where(known, before, 0), np.where(known, after, 0)
    kernel = np.hanning(_SMOOTHING_CHANNELS)
    centred = slice(_SMOOTHING_CHANNELS // 2, _SMOOTHING_CHANNELS // 2 + len(before))
    prior = kernel.sum() * (0.1 * before.max()) ** 2 or 1.0
    excess = np.convolve(before * (after - (1 + overall) * before), kernel)[centred]
    weight = np.convolve(before * before, kernel)[centred]
    local = np.clip(excess / (weight + prior), -_MAX_COLOUR_CHANGE, _MAX_COLOUR_CHANGE)
    return np.asarray(overall + local)
