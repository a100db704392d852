"""Which bands of a table carry signal, and what kind of signal it is. No target is looked at."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Floats, Mask
from models.reasons import PERCENT_MEDIAN

BLANK_SHARE = 0.2  # of the rows
MAX_ROWS = 400  # enough to judge noise
MIN_BANDS_TO_JUDGE_NOISE = 40
# Where sunlight or the detectors fade, so that scans lose different bands from day to day.
FAINT_NM = ((0, 400), (1340, 1480), (1780, 1980), (2350, np.inf))
SHOULDER_NM = 12.0
NOISE_LAG_NM = 3.0
# Field spectrometers are rated for this range. Each unit overshoots it by its own few faint bands.
RATED_NM = (350.0, 2500.0)
OVERSHOOT_NM = 50.0


def usable_bands(rows: Floats, wavelengths_nm: Floats | None) -> Mask:
    """False for bands that are blank, filled with a constant, or plain noise."""
    missing = (~np.isfinite(rows)).mean(axis=0)
    blank: Mask = missing > BLANK_SHARE
    if wavelengths_nm is None:
        return ~blank
    for low, high in FAINT_NM:
        blank |= (missing > 0) & (wavelengths_nm >= low) & (wavelengths_nm <= high)
    beyond_nm = np.abs(wavelengths_nm - wavelengths_nm.clip(*RATED_NM))
    if beyond_nm.max() <= OVERSHOOT_NM:
        blank |= beyond_nm > 0
    blank |= (rows == rows[0]).all(axis=0)
    if (~blank).sum() < MIN_BANDS_TO_JUDGE_NOISE:
        return ~blank
    kept_nm = wavelengths_nm[~blank]
    # Files interpolated to 1 nm hide their noise from the nearest neighbour.
    lag = int(np.clip(round(NOISE_LAG_NM / np.median(np.diff(kept_nm))), 1, 8))
    noisy_nm = kept_nm[noisy_bands(rows[:: len(rows) // MAX_ROWS + 1, ~blank], lag)]
    # Water vapour varies, so a band that is just usable today may not be tomorrow.
    near = np.searchsorted(noisy_nm, [wavelengths_nm - SHOULDER_NM, wavelengths_nm + SHOULDER_NM])
    blank |= near[0] != near[1]
    return ~blank


def noisy_bands(rows: Floats, lag: int) -> Mask:
    """Bands far rougher than the rest, by enough to rival the differences between samples."""
    rows = np.nan_to_num(rows, posinf=0, neginf=0).clip(-1e30, 1e30)
    bends = rows[:, lag:-lag] - (rows[:, : -2 * lag] + rows[:, 2 * lag :]) / 2
    roughness = np.pad(np.quantile(np.abs(bends), 0.85, axis=0), lag, mode="edge")
    # A running median passes over a detector's step or one sharp absorption.
    reach = 2 * lag + 1
    windows = sliding_window_view(np.pad(roughness, reach, mode="edge"), 2 * reach + 1)
    roughness = np.median(windows, axis=1)
    spread = np.median(np.ptp(np.quantile(rows, [0.16, 0.84], axis=0), axis=0)) / 2
    noisy: Mask = roughness > max(6 * np.quantile(roughness, 0.4), 0.15 * spread)
    return noisy


def signal_kind(rows: Floats) -> str:
    """Told by the scale alone, so absorbance that stays below 1.5 passes for reflectance."""
    medians = np.median(rows, axis=1)
    median, top = np.quantile(medians, [0.5, 0.95])
    if median <= 0:
        return "unitless"
    if median <= PERCENT_MEDIAN and np.quantile(medians, 0.75) <= PERCENT_MEDIAN:
        return "reflectance"
    if median <= 100 * PERCENT_MEDIAN and top <= 6:
        return "absorbance"
    return "percent" if top <= 100 * PERCENT_MEDIAN else "counts"
