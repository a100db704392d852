"""What a few rescans say about how any sample would look under their condition."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices
from models.methods.views import log_floor

DEGREES = (0.2, 1.3)  # a change such as wetting comes in degrees
SHARE_IN_DEGREES = 0.5
# A few rescans show only some of the ways in which samples respond, so each draw from their
# scatter is also made stronger and weaker along the spectrum.
RIPPLE, RIPPLE_KNOTS = 0.4, 20


@dataclass(frozen=True, eq=False)
class Transfer:
    changes: Floats  # rescans × bands
    multiplies: bool  # whether they are log ratios, and not differences

    def __len__(self) -> int:
        return len(self.changes)

    def __getitem__(self, rescans: Indices) -> "Transfer":
        return Transfer(self.changes[rescans], self.multiplies)

    def drawn(self, rows: Floats, rng: np.random.Generator) -> Floats:
        """The rows with the mean change, and each with its own draw from the scatter about it."""
        (count, bands), mean = rows.shape, self.changes.mean(axis=0)
        mix = rng.normal(0, max(len(self) - 1, 1) ** -0.5, (count, len(self)))
        places, knots = np.linspace(0, RIPPLE_KNOTS - 1, bands), np.arange(RIPPLE_KNOTS)[:, None]
        ripple = rng.normal(1, RIPPLE, (count, RIPPLE_KNOTS)) @ (1 - abs(places - knots)).clip(0)
        in_degrees = rng.random((count, 1)) < SHARE_IN_DEGREES
        degree = np.where(in_degrees, rng.uniform(*DEGREES, (count, 1)), 1)
        return self._applied(rows, degree * (mean + ripple * (mix @ (self.changes - mean))))

    def replayed(self, rows: Floats) -> Floats:
        """The rows changed just as the rescans were, one rescan a row in turn."""
        return self._applied(rows, self.changes[np.arange(len(rows)) % len(self)])

    def _applied(self, rows: Floats, change: Floats) -> Floats:
        return (rows * np.exp(change) if self.multiplies else rows + change).astype(np.float32)


def fit_transfer(before: Floats, after: Floats, absorbance: bool) -> Transfer:
    """Each is rescans × bands. A change multiplies light, and so adds to an absorbance."""
    floors = log_floor(before), log_floor(after)
    if absorbance or floors[0] is None or floors[1] is None:
        return Transfer(after - before, multiplies=False)
    return Transfer(np.log(after.clip(floors[1]) / before.clip(floors[0])), multiplies=True)
