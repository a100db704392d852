"""The labelled spectra on which mineral naming is measured.

The method was designed on the `design` rows. The `held-out` rows were scored only afterwards.
"""

import csv
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from drivers.simulator.ore import simulate
from models.arrays import Floats
from models.minerals.library import GROUPS, NOT_ROCK, Library, shipped
from scripts.build_mineral_library import name_and_group, read_usgs, specimen_of

FEATURELESS = "quartz pyrite chalcopyrite pyrrhotite arsenopyrite galena magnetite ilmenite"
# A simulated HR-1024 in sunlight: assumed band widths, and the worst noise of eight real scans.
FWHM_NM = ((1000, 1001, 1890, 1891), (3.5, 9.5, 9.5, 6.5))
NOISE = ((1750, 2175, 2350, 2430, 2500), (0.0003, 0.0009, 0.0023, 0.0065, 0.01))
WATER_BANDS_NM = ((1340, 1460), (1790, 1960))


@dataclass(frozen=True, eq=False)
class Spectra:
    wavelengths_nm: Floats
    rows: Floats
    labels: list[dict[str, str]]


def _is_chosen(held_out: bool, chosen: str) -> bool:
    return chosen == "all" or held_out == (chosen == "held-out")


def usgs(folder: Path, chosen: str = "all") -> Spectra:
    """`fair` spectra have a USGS purity of a or b, and another specimen of their mineral."""
    wavelengths_nm, spectra = read_usgs(folder)
    specimens = defaultdict(set)
    for spectrum in spectra:
        specimens[name_and_group(spectrum)].add(spectrum.specimen)
    rows, labels = [], []
    for spectrum in spectra:
        named = name_and_group(spectrum)
        group = named[1] if named else ""
        if group in GROUPS:
            kind = "fair" if spectrum.id[-1] in "ab" and len(specimens[named]) > 1 else "hard"
        elif group == NOT_ROCK:
            kind = NOT_ROCK
        elif spectrum.material in FEATURELESS.split():
            kind = "featureless"
        else:
            continue
        held_out = zlib.crc32(spectrum.specimen.encode()) % 4 == 0 and group != "copper"
        if _is_chosen(held_out, chosen):
            rows.append(spectrum.reflectance)
            labels.append({"specimen": spectrum.specimen, "group": group, "kind": kind})
    return Spectra(wavelengths_nm, np.array(rows), labels)


def without(specimen: str) -> Library:
    whole = shipped()
    kept = [specimen_of(source.removeprefix("USGS ")) != specimen for source in whole.sources]
    if all(kept):
        return whole
    labels = (tuple(compress(texts, kept)) for texts in (whole.names, whole.groups, whole.sources))
    return Library(*labels, whole.reflectance[kept])


def hylogger(folder: Path, chosen: str = "all") -> Spectra:
    """Held out: the last third of the tray, and every third run of 12 m of the hole."""
    wavelengths_nm, rows, labels = np.arange(400.0, 2501.0, 4), [], []
    for name, is_held_out in (
        ("hl4_testrocks", lambda row: row >= 148),
        ("swmb007d_chips", lambda row: row // 12 % 3 == 2),
    ):
        with (folder / f"data/hylogger/{name}.csv").open() as file:
            for number, row in enumerate(csv.DictReader(file)):
                if _is_chosen(is_held_out(number), chosen):
                    rows.append([row[f"{nm:g}"] or "nan" for nm in wavelengths_nm])
                    texts = ((key, text) for key, text in row.items() if not key.isdigit())
                    labels.append({key: text.lower().replace("-", "_") for key, text in texts})
    return Spectra(wavelengths_nm, np.array(rows, dtype=float), labels)


def as_hr1024(spectra: Spectra) -> Spectra:
    """Blurred again by the instrument's bands, with its noise, and without the water bands."""
    given, grid = spectra.wavelengths_nm, simulate(1, seed=0)[0]
    sigma_nm = np.interp(grid, *FWHM_NM) / 2.355
    blur = np.exp(-0.5 * ((given[:, None] - grid) / sigma_nm) ** 2)
    blur /= blur.sum(axis=0) + 1e-30
    rows = np.nan_to_num(spectra.rows) @ blur
    rows += np.random.default_rng(1).normal(size=rows.shape) * np.interp(grid, *NOISE)
    rows[np.isnan(spectra.rows) @ blur > 0.01] = np.nan
    for low, high in (*WATER_BANDS_NM, (0, given[0]), (given[-1], np.inf)):
        rows[:, (grid > low) & (grid < high)] = np.nan
    return Spectra(grid, rows, spectra.labels)
