"""Views of a spectrum: the preprocessings that the self-tuning methods choose among."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.arrays import Floats, Indices
from models.conditions.changes import MIN_SPECTRUM_BANDS
from models.dataset import Dataset
from models.network import Projection, prepare

MAX_POINTS = 300  # a spectrum is smoothed down to about this many values
DARK_SHARE = 0.03  # of the mean: below this, a logarithm would only magnify noise
MAX_DARK_VALUES = 0.05


@dataclass(frozen=True, eq=False)
class View:
    log_floor: float | None
    snv: bool
    filter: Floats  # points × bands

    def __call__(self, rows: Floats) -> Floats:
        return prepare(rows, self.log_floor, self.snv) @ self.filter.T

    def projection(self, mean: Floats, axes: Floats) -> Projection:
        """Fold `(self(rows) - mean) @ axes.T` into one float32 matrix."""
        weights, offset = axes @ self.filter, axes @ mean[:, None]
        return Projection(
            self.log_floor, self.snv, weights.astype(np.float32), offset.astype(np.float32)
        )


def views(data: Dataset) -> list[View]:
    if data.bands is None or len(data.bands) < MIN_SPECTRUM_BANDS:
        deviations = data.rows.std(axis=0)
        varies = deviations > 1e-6 * np.abs(data.rows).max(axis=0)
        scale = np.divide(1, deviations, out=np.zeros_like(deviations), where=varies)
        return [View(None, False, np.diag(scale)), View(None, False, np.eye(len(scale)))]
    preparations: list[tuple[float | None, bool]] = [(None, False), (None, True)]
    if (floor := log_floor(data.rows)) is not None:
        preparations.append((floor, False))
    return [View(*steps, matrix) for matrix in smoothing(data.bands) for steps in preparations]


def log_floor(rows: Floats) -> float | None:
    """What to raise values to before taking their logarithm; None if too many are that dark."""
    floor = DARK_SHARE * float(np.abs(rows).mean())
    return floor if (rows <= floor).mean() < MAX_DARK_VALUES else None


def smoothing(bands: Indices, points: int = MAX_POINTS) -> Floats:
    """Savitzky-Golay filters for the value and the slope: 2 × points × bands.

    The window is Gaussian and is placed by position on the grid, so it doesn't reach across
    bands that were left out.
    """
    return _smoothing(bands.astype(np.intp).tobytes(), points)


@lru_cache(maxsize=2)  # every fit of one training asks for the same two
def _smoothing(key: bytes, points: int) -> Floats:
    bands = np.frombuffer(key, np.intp)
    stride = -(-len(bands) // points)
    distance = (bands - bands[stride // 2 :: stride, None]) / (1.5 * stride)
    window = np.exp(-(distance**2) / 2) * (np.abs(distance) < 4)
    terms = np.stack([np.ones_like(distance), distance, distance**2], axis=1)
    weighted = terms * window[:, None]
    moments = weighted @ terms.transpose(0, 2, 1) + np.diag([0, 1e-3, 1e-3])
    return np.ascontiguousarray((np.linalg.inv(moments)[:, :2] @ weighted).transpose(1, 0, 2))
