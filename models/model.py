"""A trained model: what it is, how it validated, and its predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from models import stage
from models.arrays import Floats, Indices, Mask, require
from models.card import FIGURES, Card, Validation
from models.chebyshev import headline, likeliest
from models.errors import SpectrumError
from models.grid import MAX_BANDS, Resampler, check_lengths, grid_fault, grid_key, resampler
from models.interval import NORMAL_HALF_WIDTH
from models.network import Projection
from models.reasons import LARGEST, REMEDIES, problem
from models.reasons import PERCENT_MEDIAN as PERCENT_MEDIAN
from models.stage import MAX_STAGES, Stage

SONAR_BANDS = 60
ROCK_NAMES = frozenset({"r", "rock", "rocks", "0"})
METAL_NAMES = frozenset({"m", "metal", "metals", "mine", "mines", "1"})
GRID_DRIFT = 0.15  # of the target's spread: what resampling may cost, if the interval is narrower
REMEMBERED_GRIDS = 16
MAX_EXAMPLES = 16
CHUNK_ROWS = 256  # keeps the working arrays in cache and memory flat


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry a row. A row in `problems` couldn't be scored, and its numbers are NaN.

    A classifier's `value` is the probability of the last of two labels, or the likeliest of more.
    """

    value: Floats
    low: Floats
    high: Floats
    in_domain: Mask
    problems: dict[int, str]
    reasons: dict[int, str]  # for each row that is not `in_domain`, a key of `REMEDIES`
    labels: tuple[str, ...] = ()  # a classifier's likeliest label
    probability: Floats | None = None  # of that label

    def message(self, row: int) -> str:
        """What to tell the user about a refused row."""
        return self.problems.get(row) or REMEDIES[self.reasons[row]]


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    wavelengths_nm: Floats | None
    used: Indices  # the bands that carry signal
    stages: tuple[Stage, ...]
    validation: Validation
    examples: Floats
    router: Projection | None = None  # one score a stage
    rescan_grids: tuple[str, ...] = ()  # however coarse, these are grids that it was trained for

    def __post_init__(self) -> None:
        card, grid, used = self.card, self.wavelengths_nm, self.used
        regression = card.task == "regression"
        require(0 < len(self.stages) <= MAX_STAGES, "the stages")
        require((len(self.router.weights) if self.router else 1) == len(self.stages), "the stages")
        require(all(regression == bool(s.interval) for s in self.stages), "the task and the method")
        require(not card.labels if regression else len(card.labels) > 1, "the task and the labels")
        require(regression or not (card.copper_unit or card.unit), "the task and the unit")
        require(card.figures.keys() >= FIGURES[card.task], "the task and the figures")
        require(used.ndim == 1 and (np.diff(used) > 0).all(), "the bands")
        require(0 <= used[0] <= used[-1] < card.bands <= MAX_BANDS, "the bands")
        require(grid is None or (grid.shape == (card.bands,) and not grid_fault(grid)), "the bands")
        require(self.examples.shape[1:] == (card.bands,), "the examples")
        require(0 < len(self.examples) <= MAX_EXAMPLES, "the examples")

    @property
    def is_sonar(self) -> bool:
        return self.card.bands == SONAR_BANDS and are_rock_and_metal(self.card.labels)

    def predict(
        self,
        rows: Floats,
        wavelengths_nm: Floats | None = None,
        *,
        instrument: str | None = None,
        recipe: str | None = None,
        spread: Floats | None = None,
    ) -> Prediction:
        """Score rows × bands, on the model's own grid unless `wavelengths_nm` is given.

        `spread` is the standard error of each row's value, from its repeats, or NaN. It widens
        that row's interval.
        """
        card = self.card
        # Wild input overflows freely here, and is told afterwards by what comes out.
        with np.errstate(all="ignore"):
            resample = self._resampler(rows, wavelengths_nm)
            answer, in_domain = np.empty((self._numbers, len(rows))), np.empty(len(rows), bool)
            reasons: dict[int, str] = {}
            for start in range(0, len(rows), CHUNK_ROWS):
                chunk = slice(start, start + CHUNK_ROWS)
                answer[:, chunk], in_domain[chunk], refused = self._answer(resample(rows[chunk]))
                for row, reason in refused.items():
                    reasons[start + row] = reason
            in_domain &= (answer[0] >= self._range[0]) & (answer[0] <= self._range[1])
            if foreign := card.refuses(instrument, recipe):
                in_domain[:] = False
            problems = {}
            grid = self.wavelengths_nm if resample is self._own_grid else wavelengths_nm
            for row in (~in_domain).nonzero()[0].tolist():
                reasons[row] = foreign or reasons.get(row, "beyond_range")
                found = problem(rows[row], answer[:, row], resample.bands_read, grid, card.signal)
                if found:
                    (reasons[row], problems[row]), answer[:, row] = found, np.nan
        if card.labels:
            labels = tuple(card.labels[label] for label in likeliest(answer).tolist())
            low, high = np.full((2, len(rows)), np.nan)
            value, probability = headline(answer), np.maximum.reduce(answer)
            return Prediction(value, low, high, in_domain, problems, reasons, labels, probability)
        value, low, high = answer[0], answer[1], answer[2]
        if spread is not None:
            more = NORMAL_HALF_WIDTH * np.fmax(spread, 0)
            low = np.maximum(value - np.hypot(value - low, more), self._floor)
            high = value + np.hypot(high - value, more)
        return Prediction(value, low, high, in_domain, problems, reasons)

    def _answer(self, bands: Floats) -> tuple[Floats, Mask, dict[int, str]]:
        return stage.answer(self.stages, self.router, bands, self._floor)

    @cached_property
    def _numbers(self) -> int:
        return len(self.card.labels) or 3

    @cached_property
    def _floor(self) -> float:
        return 0.0 if self.card.unit else -np.inf

    @cached_property
    def _range(self) -> tuple[float, float]:
        lowest, highest = self.card.lowest, self.card.highest
        return -LARGEST if lowest is None else lowest, LARGEST if highest is None else highest

    @cached_property
    def _own_grid(self) -> Resampler:
        return Resampler(self.used)

    @cached_property
    def _other_grid(self) -> Callable[[bytes], Resampler]:
        return lru_cache(REMEMBERED_GRIDS)(lambda key: self._checked_resampler(np.frombuffer(key)))

    def _checked_resampler(self, given_nm: Floats) -> Resampler:
        """Try the grid on the examples, since what is too coarse differs from model to model."""
        assert self.wavelengths_nm is not None
        resample = resampler(given_nm, self.wavelengths_nm, self.used)
        if resample.right is None or grid_key(given_nm) in self.rescan_grids:
            return resample
        bands = self._own_grid(self.examples)
        seen = np.array([np.interp(given_nm, self.wavelengths_nm[self.used], row) for row in bands])
        own, other = self._answer(bands)[0], self._answer(resample(seen))[0]
        if self.card.labels:
            allowed = GRID_DRIFT * min(self.validation.actual.std(), 0.5)
            drift = np.abs(other - own).max(axis=0).mean()
        else:
            allowed = max(GRID_DRIFT * self.validation.actual.std(), (own[2] - own[0]).mean())
            drift = np.abs(other[0] - own[0]).mean()
        if drift > allowed:
            raise SpectrumError(
                f"the bands are too far apart for this model: resampling alone would move its "
                f"answer by about {drift:.2g}. Send the spectrum at the instrument's own "
                "resolution, or train a model on these bands"
            )
        return resample

    def _resampler(self, rows: Floats, wavelengths_nm: Floats | None) -> Resampler:
        if rows.ndim != 2:
            raise SpectrumError(f"expected a table of rows, not {rows.ndim} dimensions")
        if wavelengths_nm is not None and self.wavelengths_nm is not None:
            check_lengths(wavelengths_nm, rows.shape[1])
            return self._other_grid(np.asarray(wavelengths_nm, np.float64).tobytes())
        if rows.shape[1] != self.card.bands:
            remedy = "" if self.wavelengths_nm is None else ". Send its wavelengths too"
            raise SpectrumError(
                f"the model takes {self.card.bands} values a row, not {rows.shape[1]}{remedy}"
            )
        return self._own_grid


def are_rock_and_metal(labels: tuple[str, ...]) -> bool:
    """Whether the two labels mean rock and metal, in that order."""
    names = [label.casefold() for label in labels]
    return len(names) == 2 and names[0] in ROCK_NAMES and names[1] in METAL_NAMES
