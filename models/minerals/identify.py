"""Names the minerals in reflectance spectra, and measures their bands."""

from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from models.arrays import Floats
from models.minerals import colour, scalars
from models.minerals.library import NEEDED, Library, shipped
from models.minerals.naming import Evidence, Part, name
from models.minerals.noise import WATER_1400, WATER_1900, noise_level, prepare
from models.minerals.unmixing import INFRARED, unmix

METHOD = 2
"""Raise it with any change that alters an answer, so that stored scans are worked through again."""
STATUSES = ("ok", "featureless", "not_rock", "unidentified")
IronOxide = Literal["goethite", "hematite"]
_ROWS_AT_ONCE = 256
_LEVELS_NM = (*colour.LEVELS_NM, *scalars.FERRIC_BAND_NM, *scalars.WATER_BAND_NM)
_WATER = scalars.NAMES.index("water_index")
_DEPTHS = [scalars.NAMES.index(f"d{near}") for near in scalars.FEATURES]


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes five times as long to make.
class Identification:
    """One spectrum's answer. Only `ok` has minerals and a fit, and `not_rock` has only a note."""

    status: str
    group_1: str | None = None
    mineral_1: str | None = None
    share_1: float | None = None
    group_2: str | None = None
    mineral_2: str | None = None
    share_2: float | None = None
    fit: float | None = None
    iron_oxide: str | None = None
    w2200_nm: float | None = None
    d2200: float | None = None
    w2250_nm: float | None = None
    d2250: float | None = None
    w2330_nm: float | None = None
    d2330: float | None = None
    iron_oxide_index: float | None = None
    water_index: float | None = None
    note: str | None = None
    """Why there is no name, or what else is in view, as a sentence."""


COLUMNS = tuple(field.name for field in fields(Identification))


def version(library: Library | None = None) -> str:
    """Changes with the method and with the library's content."""
    return f"{METHOD}-{(library or shipped()).digest}"


def identify(
    wavelengths_nm: Floats, reflectance: Floats, library: Library | None = None
) -> list[Identification]:
    """One answer a row, for rows × bands or one spectrum. NaN is a gap, and scale doesn't matter.

    Raises SpectrumError only for wavelengths that don't rise or don't match the rows.
    """
    rows, answers = np.atleast_2d(reflectance), []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        prepared = prepare(wavelengths_nm, rows[start : start + _ROWS_AT_ONCE])
        answers += _identify(prepared, library or shipped())
    return answers


def _identify(rows: Floats, library: Library) -> list[Identification]:
    noise, level = noise_level(rows[:, NEEDED]), scalars.levels(rows, _LEVELS_NM)
    measured = scalars.measure(rows, noise, level)
    numbers = measured.T.astype(object)
    numbers[np.isnan(measured.T)] = None
    answers = []
    for evidence, oxide, own in zip(
        _evidence(rows, library, noise, level, measured),
        colour.iron_oxide(level),
        numbers.tolist(),
        strict=True,
    ):
        status, minerals, note = name(evidence)
        values: list[Any] = [] if status == "not_rock" else [*minerals, oxide, *own]
        answers.append(Identification(status, *values))
        answers[-1].note = note
    return answers


def _evidence(
    rows: Floats, library: Library, noise: Floats, level: scalars.Levels, measured: Floats
) -> list[Evidence]:
    # Liquid water would pass for smectite's, so wet rock is named without the water bands.
    if (wet := measured[_WATER] > scalars.WET_INDEX).any():
        rows[wet, WATER_1400] = rows[wet, WATER_1900] = np.nan
    mixes = unmix(rows, library, INFRARED, ~np.isnan(noise))
    groups, names = library.groups, library.names
    columns = (
        *(*mixes.members, mixes.share, mixes.error, mixes.fit, mixes.signal),
        *(noise, colour.is_leaf(level)),
    )
    found = []
    for first, second, share, *rest in zip(*[each.tolist() for each in columns], strict=True):
        parts = [Part(groups[first], names[first], share)] if first >= 0 else []
        if second >= 0:
            parts.append(Part(groups[second], names[second], 1 - share))
        found.append(Evidence(parts, *rest))
    for row, (mineral, fit, depth) in colour.copper(rows, level, library).items():
        # The copper band lies in another part of the spectrum, so its share is by depth.
        deepest = float(np.fmax.reduce(measured[_DEPTHS, row], initial=0.01))
        found[row].copper = Part(groups[mineral], names[mineral], depth / (depth + deepest))
        found[row].copper_fit = fit
    return found
