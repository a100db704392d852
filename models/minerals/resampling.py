"""Brings spectra on any grid, with gaps, to the bands on which minerals are named."""

from functools import lru_cache

import numpy as np

from models.arrays import Floats, Indices
from models.errors import SpectrumError
from models.grid import grid_fault

STEP_NM = 4
BANDS_NM = np.arange(400.0, 2501.0, STEP_NM)
BANDS_NM.flags.writeable = False
MAX_GAP_NM = 21.0  # A wider gap could hide an absorption band, so it is not bridged.
_POINTS_IN_BAND_NM = np.array([-1.5, -0.5, 0.5, 1.5])
# Far outside any reflectance, in percent too: what programs write for a deleted band.
_LEAST, _MOST = 1e-6, 900.0


@lru_cache(maxsize=64)
def span(low_nm: float, high_nm: float) -> slice:
    """The bands from one wavelength to another, both included."""
    return slice(int(BANDS_NM.searchsorted(low_nm)), int(BANDS_NM.searchsorted(high_nm, "right")))


def resample(wavelengths_nm: Floats, rows: Floats) -> Floats:
    """The mean of each row over each of `BANDS_NM`, as float32, with NaN where it has no data.

    Zero and negative values count as gaps, since programs write them for masked bands.
    """
    wavelengths_nm, rows = np.asarray(wavelengths_nm, dtype=float), np.atleast_2d(rows)
    if wavelengths_nm.ndim != 1 or rows.shape[1:] != wavelengths_nm.shape:
        raise SpectrumError(
            f"there are {wavelengths_nm.size} wavelengths for spectra of {rows.shape[-1]} values"
        )
    grid = wavelengths_nm.tobytes()
    if fault := _grid_fault(grid):
        raise SpectrumError(fault)
    known = (rows > _LEAST) & (rows < _MOST)
    used = np.logical_or.reduce(known)
    if np.count_nonzero(known) < len(rows) * np.count_nonzero(used):
        gappy = np.ix_((known != used).any(axis=1), used)
        rows = rows.astype(float)
        rows[gappy] = _bridge_short_gaps(wavelengths_nm[used], np.where(known, rows, np.nan)[gappy])
    if not (interpolation := _interpolation(grid, used.tobytes())):
        return np.full((len(rows), len(BANDS_NM)), np.nan, np.float32)
    sources, weights = interpolation
    with np.errstate(over="ignore"):  # In bands that are not used.
        columns = np.ascontiguousarray(rows.T, dtype=np.float32)
    return np.ascontiguousarray(np.einsum("kb,kbn->bn", weights, columns.take(sources, axis=0)).T)


@lru_cache(maxsize=32)
def _grid_fault(grid: bytes) -> str | None:
    return grid_fault(np.frombuffer(grid))


@lru_cache(maxsize=32)
def _interpolation(grid: bytes, used_mask: bytes) -> tuple[Indices, Floats] | None:
    """For each band, the used bands on either side of four points in it, and their weights."""
    used = np.flatnonzero(np.frombuffer(used_mask, bool))
    if len(given := np.frombuffer(grid)[used]) < 2:
        return None
    points = BANDS_NM + _POINTS_IN_BAND_NM[:, None]
    right = given.searchsorted(points).clip(1, len(given) - 1)
    step = given[right] - given[right - 1]
    share = (points - given[right - 1]) / step
    bridged = (step <= MAX_GAP_NM) & (points >= given[0]) & (points <= given[-1])
    share[~bridged] = np.nan
    weights = np.concatenate([1 - share, share]) / len(points)
    return used[np.concatenate([right - 1, right])], weights.astype(np.float32)


def _bridge_short_gaps(wavelengths_nm: Floats, rows: Floats) -> Floats:
    missing, last = np.isnan(rows), rows.shape[1] - 1
    index = np.arange(last + 1)
    row, column = np.nonzero(missing)
    left = np.maximum.accumulate(np.where(missing, 0, index), axis=1)[row, column]
    right = np.minimum.accumulate(np.where(missing, last, index)[:, ::-1], axis=1)[row, ~column]
    width_nm = wavelengths_nm[right] - wavelengths_nm[left]
    share = (wavelengths_nm[column] - wavelengths_nm[left]) / np.maximum(width_nm, 1e-9)
    line = rows[row, left] * (1 - share) + rows[row, right] * share
    rows[row, column] = np.where(width_nm <= MAX_GAP_NM, line, np.nan)
    return rows
