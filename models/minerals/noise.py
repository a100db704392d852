"""How noisy each spectrum is, and which of its bands are nothing but noise."""

import numpy as np

from models.arrays import Floats
from models.minerals.resampling import resample, span

# The air's water bands, and inside each the part where the air is opaque and minerals are smooth.
WATER_1400, _CORE_1400 = span(1340, 1460), span(1344, 1384)
WATER_1900, _CORE_1900 = span(1792, 1960), span(1812, 1892)
_CLEAR = span(1520, 1740)
_TAILS = (span(2404, 2500), span(2432, 2500))  # Sunlight and detectors fade here.
_FIRST = _CORE_1400.start - 2
# Where noise is judged, as places in the fourth differences of the bands from `_FIRST` on.
_JUDGED = [
    slice(bands.start - _CORE_1400.start, bands.stop - _CORE_1400.start)
    for bands in (_CLEAR, _CORE_1400, _CORE_1900, *(slice(t.start, t.start + 8) for t in _TAILS))
]
_ROUGH = 0.003
_USELESS = 0.04
_STRAIGHT = 1e-6


def prepare(wavelengths_nm: Floats, rows: Floats) -> Floats:
    """The rows on `BANDS_NM`, with NaN in gaps and where sunlight left only noise."""
    rows = resample(wavelengths_nm, rows)
    jitter = _jitter(rows[:, _FIRST:])
    clear, at_1400, at_1900, *tails = (_level(jitter[:, each]) for each in _JUDGED)
    limit = np.fmax(_ROUGH, 5 * clear)
    # A core with a gap was masked, or fell below zero; a straight one was drawn across a gap.
    kept_1900 = (at_1900 < limit) & (at_1900 > _STRAIGHT)
    # The air takes more light at 1900 nm, so roughness at 1400 nm alone is a mineral's sharp bands.
    kept_1400 = (at_1400 > _STRAIGHT) & (kept_1900 | (at_1400 < limit))
    kept = (kept_1400, kept_1900, *(level < _USELESS for level in tails))
    for bands, own in zip((WATER_1400, WATER_1900, *_TAILS), kept, strict=True):
        rows[~own, bands] = np.nan
    return rows


def noise_level(rows: Floats) -> Floats:
    """The standard deviation of one band as a share of its value, for a run of bands."""
    return _level(_jitter(rows))


def _jitter(rows: Floats) -> Floats:
    """Fourth differences of the logarithm, in which absorption bands cancel and noise stays."""
    jitter = np.log(rows)
    for _ in range(4):
        jitter = jitter[:, 1:] - jitter[:, :-1]
    return np.abs(jitter)


def _level(jitter: Floats) -> Floats:
    """From the median, which passes over a sharp band. NaN if there is a gap."""
    ordered = jitter.copy()
    ordered.sort()
    # For white noise, averaged into the bands, the median is about 4.5 standard deviations.
    level: Floats = np.minimum(ordered[:, jitter.shape[1] // 2], ordered[:, -1]) / 4.5
    return level
