"""The scale of a table's values: what its file says, what they show, and what the user says."""

from dataclasses import replace
from typing import Literal

import numpy as np

from drivers.errors import ChoiceNeededError, ask
from drivers.formats.tables.table import Table
from drivers.formats.units import Stated
from drivers.scan import Floats

GivenScale = Literal["reflectance", "percent", "ten_thousandths", "absorbance", "counts"]

FULL_SCALES: dict[GivenScale, float] = {"reflectance": 1, "percent": 100, "ten_thousandths": 10_000}
SCALE_CHOICES: tuple[GivenScale, ...] = (*FULL_SCALES, "absorbance", "counts")
_BRIGHTEST = 1.5  # No fraction has a higher median, even on a white panel.
_DEEPEST_ABSORBANCE = 6
_BRIGHTEST_PERCENT = 120
_WATER_BANDS_NM = ((1300, 1430, 1560), (1820, 1930, 2040))
"""Each band's middle between its two shoulders."""
_PEAK = 1.01
_SAMPLED_BANDS = 200
_ROWS_AT_ONCE = 1000


def as_stated(table: Table, stated: Stated | None, full_scale: float = 1) -> Table:
    """Goes by the file's words alone, so that all files of one kind come out alike."""
    if stated == "absorbance" or stated == "counts":
        return replace(table, scale=stated)
    full_scale = 100 if stated == "percent" and full_scale == 1 else full_scale
    if full_scale == 1:  # "Reflectance" is written over fractions and percent alike.
        return replace(table, scale="reflectance" if stated else "unknown")
    return replace(table, scale="reflectance", divided_by=full_scale)


def settled(table: Table, given: GivenScale | None) -> Table:
    """With a known scale, and without the rows that have no values or plainly lie on another."""
    empty = np.isnan(np.fmax.reduce(table.written, axis=1))
    table = table.without(empty, "has no values")
    if table.wavelengths_nm is None or not table.ids:
        return table
    levels = _levels(table.written)
    said = _said(table, levels)
    if said and (given is None or (given in FULL_SCALES and table.scale == "reflectance")):
        chosen = said
    elif given or (given := _shown(table, levels)):
        chosen = given
    else:
        raise _question(table, levels)
    if chosen == "absorbance" or chosen == "counts":
        return replace(table, scale=chosen, divided_by=1)

    full = table.divided_by if chosen is said else FULL_SCALES[chosen]
    too_high = levels > _BRIGHTEST * full
    if 2 * too_high.sum() > len(levels):
        raise _question(table, levels)
    # Dark ore is at 3%, so a whole spectrum under 1.5% among percent was written as a fraction.
    too_low = np.zeros(len(levels), dtype=bool)
    if full > 1 and chosen is not said and np.median(levels) > _BRIGHTEST:
        too_low = np.fmax.reduce(table.written, axis=1) <= _BRIGHTEST
    note = (f"The values were divided by {full:g} to give reflectance.",) * (full != 1)
    table = replace(table, scale="reflectance", divided_by=full, notes=table.notes + note)
    # A little over is a bad scan, which the checks of quality report as one.
    return table.without(
        (levels > 2 * _BRIGHTEST * full) | too_low, "is on another scale than the rest"
    )


def _levels(values: Floats) -> Floats:
    """Each row's median. Some of its bands are enough, if it has values there."""
    if len(values) > _ROWS_AT_ONCE:  # A median takes several copies of what it is given.
        return np.concatenate([_levels(half) for half in np.array_split(values, 2)])
    some = _some_bands(values)
    levels: Floats = np.nanmedian(values if np.isnan(some).all(axis=1).any() else some, axis=1)
    return levels


def _some_bands(values: Floats) -> Floats:
    return values[:, :: 1 + values.shape[1] // _SAMPLED_BANDS]


def _said(table: Table, levels: Floats) -> GivenScale | None:
    """The file's own scale, unless the values plainly contradict it."""
    typical = np.median(levels)
    if table.scale == "absorbance":
        return "absorbance" if typical <= _DEEPEST_ABSORBANCE else None
    if table.scale == "counts":
        return "counts" if typical > _BRIGHTEST else None
    if (
        table.divided_by != 1
        and levels.max() > _BRIGHTEST
        and typical <= _BRIGHTEST * table.divided_by
    ):
        return "reflectance"
    return None


def _shown(table: Table, levels: Floats) -> GivenScale | None:
    if table.scale in ("absorbance", "counts") or table.divided_by != 1:
        return None
    low, typical, high = np.quantile(levels, [0.1, 0.5, 0.9], method="nearest")
    if typical >= 0 and high <= _BRIGHTEST:
        return None if _peaks_where_water_absorbs(table) else "reflectance"
    # Absorbance reaches 6, so only the word "reflectance" makes such values percent.
    floor = _BRIGHTEST if table.scale == "reflectance" else _DEEPEST_ABSORBANCE
    if low > _BRIGHTEST and typical > floor and levels.max() <= _BRIGHTEST_PERCENT:
        bright = np.mean(_some_bands(table.written) > _BRIGHTEST_PERCENT)
        return "percent" if bright < 0.05 else None
    # Reflectance out of 10,000 would be nearly white, and in places far brighter than the panel.
    if table.scale == "unknown" and typical > 7000 and np.mean(table.written > 12_000) > 0.01:
        return "counts"
    return None


def _peaks_where_water_absorbs(table: Table) -> bool:
    """As absorbance does, where reflectance has troughs. Most of each band must stand out, since
    in sunlight these bands are noise."""
    grid, rows = table.wavelengths_nm, table.written[:: 1 + len(table.ids) // _ROWS_AT_ONCE]
    if table.scale != "unknown" or grid is None:
        return False
    peaked = np.ones(len(rows), dtype=bool)
    for band in _WATER_BANDS_NM:
        before, inside, after = (rows[:, np.abs(grid - nm) <= 20] for nm in band)
        if not (before.size and inside.size and after.size):
            return False
        shoulders = np.abs(before.mean(axis=1) + after.mean(axis=1)) / 2
        peaked &= np.quantile(inside, 0.1, axis=1) > _PEAK * shoulders
    return bool(peaked.mean() > 0.25)  # Many rocks hold no water.


def _question(table: Table, levels: Floats) -> ChoiceNeededError:
    said = {"unknown": "", "reflectance": "reflectance as a fraction"}.get(table.scale, table.scale)
    said = f"reflectance out of {table.divided_by:g}" if table.divided_by != 1 else said
    low, typical, high = np.quantile(levels, [0, 0.5, 1])
    size = f"its spectra lie at about {typical:.4g} ({low:.4g} to {high:.4g})"
    cause = f"which doesn't fit {said}" if said else "which may be percent, absorbance or counts"
    if high <= 2 * _BRIGHTEST and _peaks_where_water_absorbs(table):
        cause = "and peak where water absorbs, as absorbance does"
    return ask(f"{size}, {cause}.", "scale", SCALE_CHOICES)
