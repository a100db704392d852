"""Names the minerals in reflectance spectra, and measures their bands."""

from dataclasses import dataclass, fields
from math import isnan
from typing import Any, Literal, get_args

import numpy as np

from models.arrays import Floats
from models.minerals import colour, scalars
from models.minerals.library import NEEDED, Library, shipped
from models.minerals.naming import Evidence, Part, name
from models.minerals.noise import WATER_1400, WATER_1900, noise_level, prepare
from models.minerals.unmixing import INFRARED, unmix

METHOD = 1
"""Raise it with any change that alters an answer, so that stored scans are worked through again."""
STATUSES = ("ok", "featureless", "not_rock", "unidentified")
IronOxide = Literal["goethite", "hematite"]
IRON_OXIDES = get_args(IronOxide)
_ROWS_AT_ONCE = 128  # Few enough for the processor's cache.


@dataclass(frozen=True, slots=True)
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
    noise = noise_level(rows[:, NEEDED])
    measured = scalars.measure(rows, noise)
    answers = []
    for evidence, oxide, numbers in zip(
        _evidence(rows, library, noise, measured),
        colour.iron_oxide(rows).tolist(),
        zip(*(column.tolist() for column in measured.values()), strict=True),
        strict=True,
    ):
        found: dict[str, Any] = name(evidence)
        if found["status"] != "not_rock":
            found["iron_oxide"] = oxide or None
            found |= {key: n for key, n in zip(measured, numbers, strict=True) if not isnan(n)}
        answers.append(Identification(**found))
    return answers


def _evidence(
    rows: Floats, library: Library, noise: Floats, measured: dict[str, Floats]
) -> list[Evidence]:
    # Liquid water would pass for smectite's, so wet rock is named without the water bands.
    wet = measured["water_index"] > scalars.WET_INDEX
    rows[wet, WATER_1400] = rows[wet, WATER_1900] = np.nan
    mixes = unmix(rows, library, INFRARED, ~np.isnan(noise))
    coppers, copper_fits, copper_depths = colour.copper(rows, library)
    # The copper band lies in another part of the spectrum, so its share is by depth.
    deepest = np.fmax.reduce([measured[key] for key in ("d2200", "d2250", "d2330")], initial=0.01)
    copper_shares = copper_depths / (np.abs(copper_depths) + deepest)

    def parts(*members: tuple[int, float]) -> list[Part]:
        return [Part(library.groups[i], library.names[i], share) for i, share in members if i >= 0]

    columns = (
        *(*mixes.members.T, mixes.share, coppers, copper_shares),
        *(mixes.fit, copper_fits, mixes.signal, noise, colour.is_leaf(rows)),
    )
    return [
        Evidence(parts((first, share), (second, 1 - share)), parts((copper, copper_share)), *rest)
        for first, second, share, copper, copper_share, *rest in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]
