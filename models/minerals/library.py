"""The reference spectra that minerals are named from: the shipped ones, and a site's own."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from models.arrays import Floats, Indices
from models.errors import SpectrumError
from models.minerals.noise import prepare
from models.minerals.resampling import BANDS_NM, STEP_NM, span

Group = Literal[
    "kaolin",
    "white_mica",
    "smectite",
    "chlorite",
    "dark_mica",
    "amphibole",
    "serpentine",
    "epidote",
    "carbonate",
    "sulphate",
    "other_aloh",
    "other_mgoh",
    "copper",
]
ReferenceGroup = Literal[Group, "not_rock", "other"]
GROUPS: tuple[str, ...] = get_args(Group)
REFERENCE_GROUPS: tuple[str, ...] = get_args(ReferenceGroup)
GROUP_WORDS = {group: group.replace("_", " ").capitalize() for group in GROUPS} | {
    "other_aloh": "Other Al-OH",
    "other_mgoh": "Other Mg-OH",
    "copper": "Copper mineral",
}
NOT_ROCK = "not_rock"
OTHER = "other"
"""A mineral outside the groups. A spectrum that it explains best is unidentified."""
SHIPPED_PATH = Path(__file__).with_name("usgs.npz")
NEEDED_NM = (2100, 2360)
"""Where the groups differ. A spectrum with a gap here is not named, and can't be a reference."""
NEEDED = span(NEEDED_NM[0] + STEP_NM, NEEDED_NM[1] - STEP_NM)
MAX_REFERENCES = 1500
_INFRARED = np.flatnonzero((BANDS_NM >= 1320) & (BANDS_NM <= 2460))
_LEAST_RELIEF = 0.02
_LOG_STEP = 2e-4  # The shipped file keeps reflectance to a five-thousandth of itself.


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    group: str
    """One of `REFERENCE_GROUPS`."""
    wavelengths_nm: Floats
    reflectance: Floats
    source: str = "site"


@dataclass(frozen=True, eq=False)
class Library:
    names: tuple[str, ...]
    groups: tuple[str, ...]
    sources: tuple[str, ...]
    reflectance: Floats
    """Spectra × `BANDS_NM`, with NaN for gaps."""

    def extended(self, references: Iterable[Reference]) -> "Library":
        """This library and the references. Keep the result: it caches its preparation."""
        added = build(references)
        for name, row in zip(added.names, added.reflectance, strict=True):
            known = _INFRARED[~np.isnan(row[_INFRARED])]
            logs = np.log(row[known])
            if np.ptp(logs - np.polyval(np.polyfit(known, logs, 1), known)) < _LEAST_RELIEF:
                raise SpectrumError(
                    f"{name}: it has no clear absorption band past 1320 nm, so nothing would "
                    "ever match it"
                )
        if len(self.names) + len(added.names) > MAX_REFERENCES:
            raise SpectrumError(
                f"a library holds at most {MAX_REFERENCES} spectra, so there is room for "
                f"{MAX_REFERENCES - len(self.names)} references. Remove those that are alike"
            )
        return Library(
            self.names + added.names,
            self.groups + added.groups,
            self.sources + added.sources,
            np.concatenate([self.reflectance, added.reflectance]),
        )

    @cached_property
    def group_codes(self) -> Indices:
        return np.array([REFERENCE_GROUPS.index(group) for group in self.groups])

    @cached_property
    def digest(self) -> str:
        """The same for the same spectra in any order, as after a merge of two sites."""
        values = np.nan_to_num(self.reflectance).astype(np.float16)
        entries = zip(self.names, self.groups, map(np.ndarray.tobytes, values), strict=True)
        parts = sorted(f"{name}\0{group}\0".encode() + data for name, group, data in entries)
        return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


def build(references: Iterable[Reference]) -> Library:
    references = list(references)
    return Library(
        tuple(reference.name.strip() for reference in references),
        tuple(reference.group for reference in references),
        tuple(reference.source for reference in references),
        np.concatenate([np.empty((0, len(BANDS_NM)), np.float32), *map(_checked, references)]),
    )


def _checked(reference: Reference) -> Floats:
    if not reference.name.strip():
        raise SpectrumError("a reference spectrum needs a name")
    if reference.group not in REFERENCE_GROUPS:
        raise SpectrumError(
            f"{reference.name}: {reference.group!r} is not a group. "
            f"Choose one of {', '.join(REFERENCE_GROUPS)}"
        )
    row = prepare(reference.wavelengths_nm, reference.reflectance)
    if len(row) != 1 or np.isnan(row[0, NEEDED]).any():
        raise SpectrumError(
            f"{reference.name}: a reference must be one spectrum of reflectance that covers "
            f"{NEEDED_NM[0]} to {NEEDED_NM[1]} nm without a gap"
        )
    return row


def save(library: Library, credit: str, path: Path) -> None:
    """Steps between rounded logarithms, which compress well. Zero marks a gap."""
    levels = np.nan_to_num(np.log(library.reflectance.astype(float)) / _LOG_STEP + 1e6).round()
    np.savez_compressed(
        path,
        credit=credit,
        labels=np.array([library.names, library.groups, library.sources]),
        steps=np.diff(levels, prepend=0).astype(np.int32),
    )


@cache
def shipped() -> Library:
    with np.load(SHIPPED_PATH) as file:
        names, groups, sources = map(tuple, file["labels"].tolist())
        levels = file["steps"].cumsum(axis=1)
    reflectance = np.where(levels, np.exp((levels - 1e6) * _LOG_STEP), np.nan)
    return Library(names, groups, sources, reflectance.astype(np.float32))
