"""Check a table for training, and work out its target, its samples and its usable bands."""

import hashlib
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.arrays import Floats, Indices, Mask
from models.bands import signal_kind, usable_bands
from models.chebyshev import MAX_LABELS
from models.errors import TrainingError
from models.grid import MAX_BANDS, band_name, grid_fault
from models.model import SONAR_BANDS, are_rock_and_metal
from models.reasons import PERCENT_MEDIAN

MIN_SAMPLES = 12
MIN_SAMPLES_A_LABEL = 5
PURE = {"pct": 100.0, "ppm": 1e6}
MAX_ROWS = 50_000
MAX_MAGNITUDE = 1e15  # squares must still fit in float32


@dataclass(frozen=True, eq=False)
class Dataset:
    """What every method is fitted to."""

    rows: Floats  # rows × usable bands
    target: Floats  # for labels, each label's number
    groups: Indices  # rows that are held out together share a number
    bands: Indices | None = None  # each column's place on the grid; None if not a spectrum
    copies: tuple[Floats, ...] = ()  # the rows again, under changes that must not move the answer

    def __getitem__(self, keep: Mask | Indices | slice) -> "Dataset":
        copies = tuple(copy[keep] for copy in self.copies)
        return Dataset(self.rows[keep], self.target[keep], self.groups[keep], self.bands, copies)

    @property
    def versions(self) -> tuple[Floats, ...]:
        return (self.rows, *self.copies)

    def stacked(self, most: int) -> "Dataset":
        """With up to `most` of the copies as further rows, each in the group of its original."""
        if not self.copies:
            return self
        count, copied = len(self.rows), len(self.rows) * len(self.copies)
        copy, row = np.divmod(np.linspace(0, copied - 1, min(most, copied)).astype(np.intp), count)
        rows = [self.rows, *(each[row[copy == n]] for n, each in enumerate(self.copies))]
        source = np.r_[np.arange(count), row]
        return Dataset(np.vstack(rows), self.target[source], self.groups[source], self.bands)

    @property
    def samples(self) -> int:
        return len(np.unique(self.groups))


def check_shape(rows: Floats, wavelengths_nm: Floats | None, *columns: Sized) -> None:
    if rows.ndim != 2 or not rows.shape[1]:
        raise TrainingError("the table has no bands: it needs one column a wavelength")
    if len(rows) > MAX_ROWS or rows.shape[1] > MAX_BANDS:
        raise TrainingError(f"training takes at most {MAX_ROWS:,} rows and {MAX_BANDS:,} bands")
    if any(len(column) != len(rows) for column in columns):
        raise TrainingError("the target, the ids and the groups each need one entry a row")
    if wavelengths_nm is not None:
        if wavelengths_nm.shape != rows.shape[1:]:
            raise TrainingError(f"{rows.shape[1]} bands need as many wavelengths")
        if fault := grid_fault(wavelengths_nm):
            raise TrainingError(fault)
    check_enough(len(rows), len(rows))


def check_enough(samples: int, rows: int) -> None:
    if samples < MIN_SAMPLES:
        repeats = f" in {rows} rows, since repeats count once" if rows > samples else ""
        raise TrainingError(
            f"too few samples: {samples}{repeats}. Training and validating a model takes at "
            f"least {MIN_SAMPLES}, and a useful one usually 50 or more"
        )


def is_blank(target: NDArray[Any]) -> Mask:
    numeric = target.dtype.kind in "fiub"
    blank: Mask = np.isnan(target) if numeric else np.char.strip(target.astype(str)) == ""
    return blank


def read_target(
    target: Floats | Sequence[str], name: str, ids: Sequence[str], classify: bool | None
) -> tuple[Floats, tuple[str, ...]]:
    """The target as numbers, and its labels if it has any. `classify` None lets the values say."""
    column = np.asarray(target)
    numeric = column.dtype.kind in "fiub"
    values: Any = column.astype(np.float64) if numeric else np.char.strip(column.astype(str))
    missing = ~(np.abs(values) < MAX_MAGNITUDE) if numeric else values == ""
    if missing.any():
        raise TrainingError(
            f"the target {name!r} is missing or not finite in {_some(ids, missing)}. "
            "Fill in the values or remove those rows"
        )
    keys = values if numeric else np.char.lower(values)
    distinct, first = np.unique(keys, return_index=True)
    check_varies(values if numeric else keys, name)
    if numeric and not (distinct.tolist() == [0, 1] if classify is None else classify):
        return values, ()
    labels = tuple(f"{value:g}" if numeric else str(value) for value in values[first])
    shown = ", ".join(map(repr, labels[:5])) + (", ..." if len(labels) > 5 else "")
    if classify is False:
        raise TrainingError(f"the target {name!r} must hold numbers, but it holds {shown}")
    if len(labels) > MAX_LABELS:
        raise TrainingError(
            f"the target {name!r} has {len(labels)} different labels ({shown}). "
            f"A classifier takes at most {MAX_LABELS}, and the other methods take numbers"
        )
    if are_rock_and_metal(labels[::-1]):
        return (keys == distinct[0]).astype(np.float64), labels[::-1]
    return np.searchsorted(distinct, keys).astype(np.float64), labels


def check_varies(values: NDArray[Any], name: str) -> None:
    numeric = values.dtype.kind == "f"
    if np.ptp(values) <= 1e-12 * np.abs(values).max() if numeric else (values == values[0]).all():
        raise TrainingError(
            f"the target {name!r} is constant ({values[0]} in every row), so there is nothing "
            "to learn. Add samples with other values"
        )


def check_grades(grades: Floats, ids: Sequence[str], analyte: str, unit: str) -> None:
    if (wrong := np.flatnonzero((grades < 0) | (grades > PURE[unit]))).size:
        raise TrainingError(
            f"row {ids[wrong[0]]!r} has a grade of {grades[wrong[0]]:g} {unit} {analyte}, which is "
            "impossible. Check the unit, and replace laboratory codes such as -999"
        )


def check_labels(target: Floats, samples: Indices, labels: tuple[str, ...]) -> None:
    for value, label in enumerate(labels):
        if (count := len(np.unique(samples[target == value]))) < MIN_SAMPLES_A_LABEL:
            raise TrainingError(
                f"too few samples are labelled {label!r}: {count}. "
                f"Each label needs at least {MIN_SAMPLES_A_LABEL}"
            )


def read_bands(
    rows: Floats, wavelengths_nm: Floats | None, ids: Sequence[str], labels: tuple[str, ...]
) -> tuple[Indices, str]:
    """The bands to train on, and the kind of signal in them."""
    if rows.shape[1] == SONAR_BANDS and are_rock_and_metal(labels):
        wavelengths_nm = None  # numbered columns of energies are not a spectrum
    if (empty := np.isnan(rows).all(axis=1)).any():
        raise TrainingError(f"the spectrum is missing in {_some(ids, empty)}. Remove those rows")
    used = np.flatnonzero(usable_bands(rows, wavelengths_nm))
    if not len(used):
        raise TrainingError("no band carries a signal: each is missing, constant or noise")
    rows = rows[:, used]
    if (bad := ~(np.abs(rows) < MAX_MAGNITUDE)).any():
        row, band = np.argwhere(bad)[0]
        what = "a missing value" if np.isnan(rows[row, band]) else "an infinite or huge value"
        others = f", and the table has {bad.sum() - 1} more such" if bad.sum() > 1 else ""
        raise TrainingError(
            f"row {ids[row]!r} has {what} at {band_name(wavelengths_nm, used[band])}{others}. "
            "Fill in the values, or remove those rows or bands"
        )
    signal = "unitless" if wavelengths_nm is None else signal_kind(rows)
    if signal == "reflectance":
        medians = np.median(rows, axis=1)
        if (percent := medians > max(PERCENT_MEDIAN, 10 * float(np.median(medians)))).any():
            raise TrainingError(
                f"most rows are reflectance from 0 to 1, but the values of {_some(ids, percent)} "
                "seem to be in percent. Put every row on one scale"
            )
        if (medians > PERCENT_MEDIAN).any():
            signal = "absorbance"
    return used, signal


def sample_numbers(rows: Floats, *names: Sequence[str]) -> Indices:
    """Number the samples. Rows that share a spectrum, or a name in any column, are one sample."""
    parent = list(range(len(rows)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for keys in ([hashlib.sha256(row.tobytes()).hexdigest() for row in rows], *names):
        first: dict[str, int] = {}
        for row, key in enumerate(keys):
            if key:
                earlier, later = sorted((root(first.setdefault(key, row)), root(row)))
                parent[later] = earlier
    return np.unique([root(row) for row in range(len(rows))], return_inverse=True)[1]


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return ", ".join(map(repr, names[:5])) + more


def _some(ids: Sequence[str], chosen: ArrayLike) -> str:
    names = [ids[row] for row in np.flatnonzero(chosen).tolist()]
    return f"{'rows' if len(names) > 1 else 'row'} {listed(names)}"
