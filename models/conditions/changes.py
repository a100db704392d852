"""Made-up changes of instrument, panel and moisture, applied to real spectra."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats

MIN_SPECTRUM_BANDS = 20
SHORTEST_NM = 150.0  # columns headed by smaller numbers are merely numbered
# Where field spectrometers pass from one detector to the next. Each unit has its own cut.
OVERLAPS_NM = ((950.0, 1040.0), (1780.0, 1930.0))
DETECTOR_NM = 150.0  # a range that ends this near an overlap was measured by one detector
BLUR_OFFSETS_NM = (-6.0, -3.0, 0.0, 3.0, 6.0)
# Liquid water's absorptions: centre and width in nm, and the least and most depth in a wetting.
# The weak ones show only where water stands in the pores, and not in rock that is merely damp.
WATER_BANDS = (
    (970, 35, 0.0, 0.02),
    (1195, 45, 0.0, 0.05),
    (1450, 48, 0.05, 0.55),
    (1790, 60, 0.0, 0.1),
    (1930, 45, 0.45, 1.05),
    (2020, 85, 0.25, 0.55),
    (2600, 210, 0.45, 1.15),
)

# The standard deviation of each change that a model is hardened against.
USUAL = {
    "shift": 0.8,  # nm
    "stretch": 0.8,  # nm, at the ends of the range
    "first_step": 0.01,
    "second_step": 0.01,
    "detector_shift": 0.25,  # nm, since each detector has a wavelength scale of its own
    "tilt": 0.015,  # at the ends of the range
    "bow": 0.003,  # a panel that yellows or darkens unevenly
    "level": 0.015,
    "blur": 0.2,  # the share of the way to a window 15 nm wide
    "offset": 0.013,  # of the mean reflectance: dust on the window, or light that leaks in
}
Amounts = dict[str, Floats]  # of each change, rows × 1


@dataclass(frozen=True, eq=False)
class Spectra:
    """Rows × bands with their wavelengths, which is what it takes to change them."""

    rows: Floats
    nm: Floats
    absorbance: bool

    @cached_property
    def slope(self) -> Floats:
        """Per nm."""
        return (self._at(1.5) - self._at(-1.5)) / 3

    @cached_property
    def blur(self) -> Floats:
        """What a coarser resolution adds."""
        total: Floats = np.add.reduce([self._at(offset) for offset in BLUR_OFFSETS_NM])
        return total / len(BLUR_OFFSETS_NM) - self.rows

    def draw_amounts(self, rng: np.random.Generator, times: float = 1.0) -> Amounts:
        """An absorbance gets no offset, since that is what a change of level does to it."""
        return {
            name: times * usual * rng.standard_normal((len(self.rows), 1), np.float32)
            for name, usual in USUAL.items()
            if name != "offset" or not self.absorbance
        }

    def changed(self, amounts: Amounts, rng: np.random.Generator) -> Floats:
        nm, count = self.nm.astype(np.float32), len(self.rows)
        across = 2 * (nm - nm[0]) / (nm[-1] - nm[0]) - 1
        shift = amounts["shift"] + amounts["stretch"] * across
        gain = amounts["level"] + amounts["tilt"] * across + amounts["bow"] * (2 * across**2 - 1)
        for name, overlap_nm in overlaps(nm).items():
            side = (nm > rng.uniform(*overlap_nm, (count, 1))) - np.float32(0.5)
            gain += amounts[name] * side
            shift += rng.permutation(amounts["detector_shift"]) * side
        rows = self.rows + shift * self.slope + amounts["blur"] * self.blur
        return self.brightened(rows + amounts.get("offset", 0) * np.abs(rows).mean(), gain)

    def brightened(self, rows: Floats, log_gain: Floats) -> Floats:
        return (
            rows - log_gain / np.float32(np.log(10)) if self.absorbance else rows * np.exp(log_gain)
        )

    def _at(self, offset_nm: float) -> Floats:
        position = np.interp(self.nm + offset_nm, self.nm, np.arange(len(self.nm)))
        left = np.minimum(position.astype(np.intp), len(self.nm) - 2)
        share = (position - left).astype(np.float32)
        rows: Floats = self.rows[:, left] * (1 - share) + self.rows[:, left + 1] * share
        return rows


def is_spectrum(nm: Floats | None) -> bool:
    return nm is not None and len(nm) >= MIN_SPECTRUM_BANDS and nm[0] >= SHORTEST_NM


def is_absorbance(rows: Floats, nm: Floats, signal: str) -> bool:
    """Small absorbances pass for reflectance by their scale, but their water bands point up."""
    if signal != "reflectance":
        return signal == "absorbance"
    mean = rows.mean(axis=0)
    rises = [
        np.interp(centre, nm, mean) - np.interp([centre - 110, centre + 160], nm, mean).mean()
        for centre in (1450, 1930)
        if np.abs(nm - centre).min() < 10 and nm[0] < centre - 110 and nm[-1] > centre + 160
    ]
    return bool(rises) and bool(min(rises) > 0.03 * np.abs(mean).mean())


def overlaps(nm: Floats) -> dict[str, tuple[float, float]]:
    """The overlaps that lie within a range, by the name of their step."""
    return {
        name: (low, high)
        for name, (low, high) in zip(("first_step", "second_step"), OVERLAPS_NM, strict=True)
        if nm[0] < low - DETECTOR_NM and nm[-1] > high + DETECTOR_NM
    }


def wetting(nm: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Log gains, one a row, of wetting that makes the band at 1930 nm about a tenth deeper.

    Water adds its own bands, and darkens the whole spectrum by an amount that varies with the rock.
    """
    size = (count, 1)
    visible = np.exp(-np.maximum(nm - 400, 0) / 700)  # where darker grains darken more
    depth = rng.uniform(0.3, 2.5, size) * (1 + rng.uniform(0, 0.6, size) * visible)
    for centre_nm, width_nm, least, most in WATER_BANDS:
        away = (nm - rng.normal(centre_nm, 6, size)) / (width_nm * rng.uniform(0.8, 1.2, size))
        depth += rng.uniform(least, most, size) * np.exp(-(away**2) / 2)
    return (-0.1 * depth).astype(np.float32)
