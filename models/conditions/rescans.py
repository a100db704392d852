"""Known samples scanned again under another condition, and how they pair with a training table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices
from models.card import LeftOut
from models.conditions.changes import MIN_SPECTRUM_BANDS, is_spectrum
from models.dataset import MAX_MAGNITUDE, listed
from models.errors import SpectrumError, TrainingError
from models.grid import END_SLACK_NM, grid_fault, resampler

MIN_RESCANS = 3  # two to learn from, and one to test on
MAX_RESCANS = 200  # of one condition; more are thinned evenly
MAX_CONDITIONS = 8


@dataclass(frozen=True, eq=False)
class Rescans:
    """One condition, such as wet, or one other instrument. It needs no assays."""

    name: str
    ids: Sequence[str]  # those of the training table
    rows: Floats
    wavelengths_nm: Floats | None = None  # None for the training table's own
    instrument: str = ""
    recipe: str = ""


def match_rescans(
    conditions: Sequence[Rescans],
    rows: Floats,
    nm: Floats | None,
    used: Indices,
    *names: Sequence[str],
) -> tuple[Indices, dict[str, tuple[Floats, Floats]], list[LeftOut]]:
    """The bands that all have, each condition's spectra before and after, and what didn't match.

    A rescan's id is looked for in each of `names` in turn. A sample's repeats are averaged.
    """
    if not conditions:
        return used, {}, []
    if nm is None or not is_spectrum(nm[used]):
        raise TrainingError(f"rescans take spectra of {MIN_SPECTRUM_BANDS} or more wavelengths")
    if len(conditions) > MAX_CONDITIONS:
        raise TrainingError(f"a model takes at most {MAX_CONDITIONS} sets of rescans")
    columns, pairs, left_out = [np.array(column, str) for column in names], {}, []
    for number, rescans in enumerate(conditions, 1):
        ids, again = np.array(rescans.ids, str), _on_grid(rescans, nm, used)
        both, unknown = [], []
        for id_ in dict.fromkeys(ids.tolist()):
            found = next((column == id_ for column in columns if id_ in column), None)
            if found is None:
                unknown.append(id_)
            else:
                both.append([rows[found].mean(axis=0), again[ids == id_].mean(axis=0)])
        if len(both) < MIN_RESCANS:
            others = f" The table has no {listed(unknown)}." if unknown else ""
            raise TrainingError(
                f"the rescans {rescans.name!r} match {len(both)} of the table's samples by id."
                f"{others} It takes at least {MIN_RESCANS}, and five to ten do better"
            )
        if unknown:
            why = f"Left out {len(unknown)} rescans of {rescans.name}, whose ids the table lacks."
            left_out.append(LeftOut(why, tuple(unknown)))
        spectra = np.array(both[:: -(-len(both) // MAX_RESCANS)])
        whole = (np.abs(spectra[..., used]) < MAX_MAGNITUDE).all(axis=(0, 1))
        if whole.mean() < 0.5 or whole.sum() < MIN_SPECTRUM_BANDS:
            raise TrainingError(
                f"the rescans {rescans.name!r} lack values in {(~whole).sum()} of the {len(used)} "
                "bands in use. Remove empty rows, and give wavelengths in nm over the table's range"
            )
        used = used[whole]
        pairs[f"Rescans {number}, {rescans.name}, of {len(spectra)} samples"] = spectra
    return used, {n: (each[:, 0, used], each[:, 1, used]) for n, each in pairs.items()}, left_out


def _on_grid(rescans: Rescans, nm: Floats, used: Indices) -> Floats:
    rows = np.asarray(rescans.rows, np.float64)
    given = nm if rescans.wavelengths_nm is None else np.asarray(rescans.wavelengths_nm, np.float64)
    if rows.shape != (len(rescans.ids), len(given)) or not rows.size:
        raise TrainingError(
            f"the rescans {rescans.name!r} need one id a row, one wavelength a band"
        )
    if fault := grid_fault(given):
        raise TrainingError(f"in the rescans {rescans.name!r}, {fault}")
    result = np.full((len(rows), len(nm)), np.nan)
    used = used[np.abs(nm[used] - nm[used].clip(given[0], given[-1])) <= END_SLACK_NM]
    try:
        if len(used):
            with np.errstate(all="ignore"):
                resample = resampler(given, nm, used)
                result[:, used] = resample(rows)
    except SpectrumError as error:
        raise TrainingError(f"in the rescans {rescans.name!r}, {error}") from error
    return result
