"""How noisy each spectrum is, and which of its bands are nothing but noise."""

import numpy as np

from models.arrays import Floats
from models.minerals.resampling import resample, span

# The air's water bands, and inside each the part where the air is opaque and minerals are smooth.
WATER_1400, _CORE_1400 = span(1340, 1460), span(1344, 1384)
WATER_1900, _CORE_1900 = span(1792, 1960), span(1812, 1892)
_CLEAR = span(1520, 1740)
_TAILS = (span(2404, 2500), span(2432, 2500))  # Sunlight and detectors fade here.
_ROUGH = 0.003
_USELESS = 0.04
_STRAIGHT = 1e-6


def prepare(wavelengths_nm: Floats, rows: Floats) -> Floats:
    """The rows on `BANDS_NM`, with NaN in gaps and where sunlight left only noise."""
    rows = resample(wavelengths_nm, rows)
    jitter = _jitter(rows)
    limit = np.fmax(_ROUGH, 5 * _level(jitter[:, _CLEAR]))
    at_1400, at_1900 = _level(jitter[:, _CORE_1400]), _level(jitter[:, _CORE_1900])
    # A core with a gap was masked, or fell below zero; a straight one was drawn across a gap.
    lost_1900 = ~((at_1900 < limit) & (at_1900 > _STRAIGHT))
    # The air takes more light at 1900 nm, so roughness at 1400 nm alone is a mineral's sharp bands.
    lost_1400 = ~(at_1400 > _STRAIGHT) | (lost_1900 & (at_1400 >= limit))
    rows[lost_1400, WATER_1400] = np.nan
    rows[lost_1900, WATER_1900] = np.nan
    for tail in _TAILS:
        rows[~(_level(jitter[:, tail][:, :8]) < _USELESS), tail] = np.nan
    return rows


def noise_level(rows: Floats) -> Floats:
    """The standard deviation of one band as a share of its value, for a run of bands."""
    return _level(_jitter(rows)[:, 2:-2])


def _jitter(rows: Floats) -> Floats:
    """Fourth differences of the logarithm, in which absorption bands cancel and noise stays."""
    jitter = np.zeros_like(rows)
    jitter[:, 2:-2] = np.abs(np.diff(np.log(rows), 4))
    return jitter


def _level(jitter: Floats) -> Floats:
    """From the median, which passes over a sharp band. NaN if there is a gap."""
    ordered = np.sort(jitter, axis=1)
    # For white noise, averaged into the bands, the median is about 4.5 standard deviations.
    level: Floats = ordered[:, jitter.shape[1] // 2] / 4.5 + 0 * ordered[:, -1]
    return level
