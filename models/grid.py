"""Bring spectra from the caller's wavelength grid to the bands that a model uses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats, Indices
from models.errors import SpectrumError

MAX_BANDS = 20_000
MAX_STEP_NM = 25.0  # a wider step could hide a whole absorption band
SAME_BAND_NM = 0.051  # a heading rounded to one decimal
END_SLACK_NM = 0.501  # a heading rounded to a whole number


@dataclass(frozen=True, eq=False)
class Resampler:
    """Linear interpolation that reads no band it doesn't need, so gaps elsewhere stay out."""

    left: Indices
    right: Indices | None = None
    share: Floats | None = None

    def __call__(self, rows: Floats) -> Floats:
        if self.right is None or self.share is None:
            if len(self.left) < rows.shape[1]:
                rows = np.concatenate([rows[:, run] for run in self._runs], axis=1)
            return rows.astype(np.float32, copy=False)
        rows = rows.astype(np.float32, copy=False)
        below = rows.take(self.left, axis=1, mode="clip")
        step = rows.take(self.right, axis=1, mode="clip")
        step -= below
        step *= self.share
        step += below
        return step

    @cached_property
    def _runs(self) -> list[slice]:
        """`left` as unbroken runs, which copy several times faster than single bands."""
        runs = np.split(self.left, np.flatnonzero(np.diff(self.left) != 1) + 1)
        return [slice(int(run[0]), int(run[-1]) + 1) for run in runs]

    @cached_property
    def bands_read(self) -> Indices:
        return self.left if self.right is None else np.union1d(self.left, self.right)


def grid_fault(wavelengths_nm: Floats) -> str | None:
    """Why these can't be wavelengths, if they can't."""
    if not np.isfinite(wavelengths_nm).all():
        return "every wavelength must be a finite number"
    falls = np.flatnonzero(wavelengths_nm[1:] <= wavelengths_nm[:-1])
    if len(falls):
        before, after = wavelengths_nm[falls[0] : falls[0] + 2]
        return (
            f"the wavelengths are out of order: {after:g} nm follows {before:g} nm. "
            "They must rise strictly, so sort them and remove detector overlaps"
        )
    return None


def check_lengths(wavelengths_nm: Floats, count: int) -> None:
    if np.shape(wavelengths_nm) != (count,):
        raise SpectrumError(
            f"there are {np.size(wavelengths_nm)} wavelengths but {count} values a row; "
            "the lengths must match"
        )
    if not 0 < count <= MAX_BANDS:
        raise SpectrumError(f"a spectrum has 1 to {MAX_BANDS:,} bands, not {count:,}")


def band_name(wavelengths_nm: Floats | None, band: int) -> str:
    return f"input {band + 1}" if wavelengths_nm is None else f"{wavelengths_nm[band]:g} nm"


def grid_key(wavelengths_nm: Floats) -> str:
    """The same for a grid however its headings were rounded."""
    return f"{len(wavelengths_nm)} bands, {wavelengths_nm[0]:.0f} to {wavelengths_nm[-1]:.0f} nm"


def resampler(given: Floats, own: Floats, used: Indices) -> Resampler:
    """From the `given` wavelengths to the `used` bands of a model's `own` wavelengths."""
    if fault := grid_fault(given):
        raise SpectrumError(fault)
    if len(given) == len(own) and (
        np.abs(given - own).max() <= SAME_BAND_NM or np.array_equal(given, own.round())
    ):
        return Resampler(used)
    wanted = own[used]
    if wanted[0] < given[0] - END_SLACK_NM or wanted[-1] > given[-1] + END_SLACK_NM:
        raise SpectrumError(
            f"the spectrum covers {given[0]:g} to {given[-1]:g} nm but the model needs "
            f"{wanted[0]:g} to {wanted[-1]:g} nm, and a spectrum is never extrapolated. "
            "Send the whole range in nanometres, or train a model on the shorter range"
        )
    position = np.interp(wanted, given, np.arange(len(given)))
    nearest = position.round().astype(np.intp)
    left, right = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)
    own_step = np.gradient(own)[used] if len(own) > 1 else 0.0
    wide = given[right] - given[left] > np.maximum(MAX_STEP_NM, 1.5 * own_step)
    on_band = np.abs(given[nearest] - wanted) <= np.where(wide, END_SLACK_NM, SAME_BAND_NM)
    if (holes := np.flatnonzero(wide & ~on_band)).size:
        raise SpectrumError(
            f"the spectrum has no bands between {given[left[holes[0]]]:g} and "
            f"{given[right[holes[0]]]:g} nm, where the model needs them. "
            "Send those bands, or train a model without them"
        )
    left, right = np.where(on_band, nearest, left), np.where(on_band, nearest, right)
    return Resampler(left, right, (position - left).astype(np.float32))
