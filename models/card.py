"""What a model says about itself, and how each training row did in its validation.

Every field added after the first release has a default, which is what older files get.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.arrays import Floats, Indices, Mask, require

Unit = Literal["pct", "ppm"]
COPPER = "Cu"
_COUNTS = {"refused", "rows", "samples"}
FIGURES = {
    "regression": _COUNTS
    | {"r2", "rmse", "bias", "slope", "rpd", "coverage", "pls_r2", "pls_rmse", "mean_rmse"},
    "classification": _COUNTS | {"accuracy", "brier", "majority", "majority_brier"},
}


@dataclass(frozen=True)
class Span:
    """Wavelengths that matter, with their share of all that moves the answer."""

    from_nm: float
    to_nm: float
    share: float


@dataclass(frozen=True)
class LeftOut:
    why: str  # a whole sentence, with the count
    ids: tuple[str, ...] = ()  # empty where bands, not rows, were left out


@dataclass(frozen=True)
class Card:
    method: str
    task: Literal["regression", "classification"]
    target: str
    copper_unit: Unit | None
    signal: str
    simulated: bool
    labels: tuple[str, ...]  # of two, the positive label is last
    beats_mean: bool
    bands: int
    provenance: str
    figures: dict[str, float]
    analyte: str | None = None
    unit: Unit | None = None
    instruments: tuple[str, ...] = ()  # with none, a row is judged by its spectrum alone
    recipes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()  # a sentence for each that the model covers
    left_out: tuple[LeftOut, ...] = ()
    important: tuple[Span, ...] = ()
    validated_by: str = "sample"  # or "hole", "run", "block", or a column's name
    notes: tuple[str, ...] = ()  # what training noticed about the table
    held_out_holes: tuple[str, ...] = ()
    lowest: float | None = None  # values outside these two are refused
    highest: float | None = None

    def refuses(self, instrument: str | None = None, recipe: str | None = None) -> str | None:
        """The reason not to judge spectra of that instrument and recipe, if there is one."""
        if instrument and self.instruments and instrument not in self.instruments:
            return "other_instrument"
        if recipe and self.recipes and recipe not in self.recipes:
            return "other_recipe"
        return None


@dataclass(frozen=True, eq=False)
class Validation:
    """Each training row as predicted by a model that never saw its group.

    For a classifier `actual` is the label's number, `predicted` is a probability as in
    `Prediction.value`, and the bounds are NaN.
    """

    ids: tuple[str, ...]
    groups: tuple[str, ...]
    actual: Floats
    predicted: Floats
    low: Floats
    high: Floats
    suspects: tuple[str, ...]
    refused: Indices | None = None  # row numbers
    called: Indices | None = None  # each row's likeliest label
    # The assay's lower bound, and the interval's low and high, × rows that are over range.
    # A refused row's interval takes in every value.
    over_range: Floats | None = None

    def __post_init__(self) -> None:
        shapes = {array.shape for array in (self.actual, self.predicted, self.low, self.high)}
        require(shapes == {(len(self.ids),)} == {(len(self.groups),)}, "the validation rows")
        require(
            self.ids and np.isfinite([self.actual, self.predicted]).all(), "the validation rows"
        )
        require(self.over_range is None or self.over_range.shape[:-1] == (3,), "the lower bounds")

    @property
    def accepted(self) -> Mask:
        return ~np.isin(np.arange(len(self.ids)), [] if self.refused is None else self.refused)
