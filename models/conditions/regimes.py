"""A condition to fit for: the rows that a stage learns from, and those it is tried on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats
from models.conditions.changes import Spectra, wetting
from models.conditions.transfer import Transfer
from models.dataset import Dataset

COPIED_ROWS = 400  # a small table gets more copies of each row
MAX_COPIES = 4
RESCAN_COPIES = 2  # times as many, since these also have the rescans' scatter to show
LABORATORY = 0.3  # of the usual changes: beside rescans, more costs a precise instrument too much
ROWS_AT_ONCE = 512
TRIAL_DRAWS = 2


@dataclass(frozen=True, eq=False)
class Regime:
    """The table's own condition or that of some rescans, with the usual changes on top."""

    nm: Floats | None = None  # None where the rows are no spectra, and so can't be changed
    absorbance: bool = False
    transfer: Transfer | None = None

    def training(
        self, data: Dataset, rng: np.random.Generator, fold: tuple[int, int] | None = None
    ) -> Dataset:
        """`fold` is a fold's number and the count of folds. Each holds out some of the rescans."""
        if self.nm is None:
            return data
        count = int(np.clip(round(COPIED_ROWS / len(data.rows)), 1, MAX_COPIES))
        if self.transfer is None:
            return replace(data, copies=tuple(self._jittered(data.rows, rng) for _ in range(count)))
        transfer = self._split(fold)[0]
        first, *rest = (transfer.drawn(data.rows, rng) for _ in range(1 + RESCAN_COPIES * count))
        times = LABORATORY if self.absorbance else 1.0
        copies = tuple(self._jittered(rows, rng, times) for rows in rest)
        return replace(data, rows=first, copies=copies)

    def trials(self, rows: Floats, rng: np.random.Generator, fold: tuple[int, int]) -> list[Floats]:
        """Held-out rows as they would be measured, and then under further changes."""
        rows = rows.astype(np.float32)  # as they are served
        if self.nm is None:
            return [rows]
        if self.transfer is not None:
            rows = self._split(fold)[1].replayed(rows)
        return [rows, *(self._jittered(rows, rng) for _ in range(TRIAL_DRAWS))]

    def some(self, rows: Floats, most: int) -> Floats:
        """Evenly spaced rows of the table, as they would be measured under this condition."""
        rows = rows[:: len(rows) // most + 1].astype(np.float32)
        return rows if self.transfer is None else self.transfer.replayed(rows)

    def wetted(self, rows: Floats, rng: np.random.Generator) -> Floats:
        parts = self._parts(rows)
        return np.vstack([p.brightened(p.rows, wetting(p.nm, len(p.rows), rng)) for p in parts])

    @property
    def widening(self) -> float:
        """How much to widen an interval that rests on so few rescans."""
        return 1.0 if self.transfer is None else 1 + 1 / len(self.transfer)

    def _split(self, fold: tuple[int, int] | None) -> tuple[Transfer, Transfer]:
        assert self.transfer is not None
        pairs = np.arange(len(self.transfer))
        unseen = pairs[:0] if fold is None else pairs[fold[0] % len(pairs) :: fold[1]]
        return self.transfer[np.setdiff1d(pairs, unseen)], self.transfer[unseen]

    def _jittered(self, rows: Floats, rng: np.random.Generator, times: float = 1.0) -> Floats:
        parts = self._parts(rows)
        return np.vstack([p.changed(p.draw_amounts(rng, times), rng) for p in parts])

    def _parts(self, rows: Floats) -> Iterator[Spectra]:
        assert self.nm is not None
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = rows[start : start + ROWS_AT_ONCE].astype(np.float32)
            yield Spectra(part, self.nm, self.absorbance)
