"""Which wavelengths a model's answer depends on."""

import numpy as np

from models.arrays import Floats
from models.card import Span
from models.stage import Stage

WINDOWS = 40
SHOWN = 5
MAX_ROWS = 32
NUDGE = 0.05  # of how much the rows differ there


def important_spans(stage: Stage, rows: Floats, nm: Floats) -> tuple[Span, ...]:
    """The windows in which a small absorption moves the answer most, the largest first."""
    edges = np.linspace(nm[0], nm[-1], min(WINDOWS, len(nm) // 4) + 1)
    away = (nm - (edges[:-1, None] + edges[1:, None]) / 2) / (edges[1] - edges[0])
    dips = NUDGE * rows.std(axis=0) * np.where(np.abs(away) < 1, np.cos(away * np.pi / 2) ** 2, 0)
    some = rows[:: len(rows) // MAX_ROWS + 1]
    answer = stage.predictor(some)
    moves = np.array([np.abs(stage.predictor(some - dip) - answer).mean() for dip in dips])
    return tuple(
        Span(
            round(float(edges[at]), 0),
            round(float(edges[at + 1]), 0),
            float(moves[at] / moves.sum()),
        )
        for at in np.argsort(-moves, kind="stable")[:SHOWN]
        if moves[at] > 0
    )
