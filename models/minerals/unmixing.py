"""Explains a spectrum by the best one or two library spectra.

The logarithm of a spectrum is taken as library spectra plus a background: the smooth shape that
grain size, lighting and iron give it, and water. The background is random with a stated
covariance, and the fit is generalised least squares. So broad shapes count for little and sharp
bands for much, and a missing band is simply left out of the covariance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.minerals.library import Library
from models.minerals.resampling import BANDS_NM, span

PAIR_ERROR = 0.7  # A second mineral must bring the squared error down to this share.
_LEADING_GROUPS = 3  # The best spectrum of each is tried with every partner.
_SMOOTHING_NM = 5.0
_FAINT_REFERENCE = 0.002  # Its shape would be mostly noise and impurities.


@dataclass(frozen=True)
class Window:
    """A range of wavelengths and its background. Sizes are multiples of one band's misfit."""

    weights: tuple[tuple[float, float], ...]
    """Wavelengths in nm with their weights, from the window's first to its last."""
    swells: tuple[tuple[float, float], ...]
    """Smooth variation anywhere: its length in nm and its size."""
    bands: tuple[tuple[float, float, float], ...] = ()
    """Gaussian bands that any rock may have: centre in nm, σ in nm and size."""

    @property
    def span(self) -> slice:
        return span(self.weights[0][0], self.weights[-1][0])

    def covariance(self, nm: Floats) -> Floats:
        total: Floats = np.diag(np.interp(nm, *np.transpose(self.weights)) ** -2)
        for length_nm, size in self.swells:
            total += size**2 * _bell(nm[:, None] - nm, length_nm)
        for centre_nm, sigma_nm, size in self.bands:
            shape = size * _bell(nm - centre_nm, sigma_nm)
            total += np.outer(shape, shape)
        return total


INFRARED = Window(
    weights=((1320, 0.5), (2030, 0.5), (2070, 1), (2340, 1), (2460, 0.5)),
    swells=((1500, 1000), (200, 3), (30, 0.7)),
    bands=(  # Water, bound and liquid.
        *((1415, 20, 1), (1450, 45, 20), (1520, 70, 10), (1790, 35, 2), (1890, 15, 3)),
        *((1915, 22, 10), (1945, 40, 20), (2000, 60, 20), (2520, 110, 20)),
    ),
)
VISIBLE = Window(weights=((420, 1), (1000, 1)), swells=((1500, 1000), (200, 1)))


@dataclass(frozen=True, eq=False)
class Mixes:
    members: Indices
    """Rows × 2 places in the library, the larger share first. -1 where there is none."""
    share: Floats
    """The first member's share of the signal."""
    fit: Floats
    """The share of the signal's variance that the members explain, after smoothing."""
    signal: Floats
    """The root mean square of what the background leaves, after smoothing."""


def unmix(rows: Floats, library: Library, window: Window, wanted: Mask) -> Mixes:
    """For prepared rows. Those that aren't `wanted` get no members and no signal."""
    count = len(rows)
    mixes = Mixes(np.full((count, 2), -1), np.ones(count), np.zeros(count), np.zeros(count))
    for chosen, known in _alike_in_gaps(rows[:, window.span], wanted):
        space = _space(library, window, known.tobytes())
        signals = space.signals(rows[chosen, window.span][:, known])
        members, amounts = _best_pairs(signals @ space.units.T, np.vecdot(signals, signals), space)
        smooth = signals @ space.smoothing
        errors = smooth - (amounts[:, None] @ space.smooth_units[members])[:, 0]
        whole, left = np.vecdot(smooth, smooth), np.vecdot(errors, errors)
        mixes.members[chosen] = np.where(amounts > 0, members, -1)
        mixes.share[chosen] = amounts[:, 0] / np.maximum(amounts.sum(axis=1), 1e-12)
        mixes.fit[chosen] = np.maximum(1 - left / np.maximum(whole, 1e-12), 0)
        mixes.signal[chosen] = np.sqrt(whole / smooth.shape[1])
    return mixes


def likeness(row: Floats, library: Library, window: Window) -> Floats:
    """The cosine between one prepared spectrum's signal and each library spectrum's."""
    values = row[window.span]
    known = ~np.isnan(values)
    space = _space(library, window, known.tobytes())
    signal = space.signals(values[None, known])[0]
    cosines: Floats = space.units @ signal / max(float(np.linalg.norm(signal)), 1e-12)
    return cosines


@dataclass(frozen=True, eq=False)
class _Space:
    """The library as it looks in one window, through one pattern of gaps."""

    whitening: Floats
    smoothing: Floats
    units: Floats
    """Each library spectrum's signal, of length 1; zero if it is too faint."""
    smooth_units: Floats
    cosines: Floats
    partner_scale: Floats
    """1 / (1 - cosine²) for two spectra that may be paired, and otherwise 0."""
    rivals: Mask
    """Whether two spectra are of different groups."""

    def signals(self, rows: Floats) -> Floats:
        return _levelled(np.log(rows)) @ self.whitening


@lru_cache(maxsize=12)
def _space(library: Library, window: Window, known_bytes: bytes) -> _Space:
    known, all_nm = np.frombuffer(known_bytes, bool), BANDS_NM[window.span]
    nm = all_nm[known]
    whitening = np.linalg.inv(np.linalg.cholesky(window.covariance(nm))).T.astype(np.float32)
    smoothing = _bell(nm[:, None] - nm[::2], _SMOOTHING_NM)
    smoothing = (smoothing / smoothing.sum(axis=0)).astype(np.float32)
    smoothing[smoothing < 1e-6] = 0  # Denormal numbers slow a product many times over.

    logs = np.log(library.reflectance[:, window.span])
    for row in np.flatnonzero(np.isnan(logs[:, known]).any(axis=1)):
        has = ~np.isnan(logs[row])
        logs[row] = np.interp(all_nm, all_nm[has], logs[row, has]) if has.any() else 0
    signals = _levelled(logs[:, known]) @ whitening
    lengths = np.linalg.norm(signals, axis=1, keepdims=True)
    units = signals / np.where(lengths > _FAINT_REFERENCE * len(nm) ** 0.5, lengths, np.inf)
    cosines = units @ units.T
    rivals = library.group_codes[:, None] != library.group_codes
    scale = rivals / (1.0001 - cosines**2)
    return _Space(whitening, smoothing, units, units @ smoothing, cosines, scale, rivals)


def _best_pairs(scores: Floats, energy: Floats, space: _Space) -> tuple[Indices, Floats]:
    """Two members a row and their amounts, the larger first. An unused member has none."""
    row = np.arange(len(scores))
    remaining, anchors = scores.copy(), np.empty((len(scores), _LEADING_GROUPS), np.intp)
    for rank in range(_LEADING_GROUPS):
        anchors[:, rank] = remaining.argmax(axis=1)
        remaining *= space.rivals[anchors[:, rank]]
    alone = np.maximum(scores[row[:, None], anchors], 0)

    # Least squares for each anchor with each partner, in closed form.
    cosines = space.cosines[anchors]
    gains = scores[:, None] - cosines * alone[..., None]
    partner = space.partner_scale[anchors]
    partner *= gains
    gains *= partner
    gains *= (partner > 0) & (cosines * partner < alone[..., None])
    rank = (gains.max(axis=2) + alone**2).argmax(axis=1)
    best = row, rank, gains[row, rank].argmax(axis=1)

    error = energy - alone[row, rank] ** 2 - gains[best]
    paired = (error < PAIR_ERROR * (energy - alone[:, 0] ** 2)) & (gains[best] > 0)
    rank, second = rank * paired, partner[best] * paired
    members = np.array([anchors[row, rank], best[2]]).T
    amounts = np.array([alone[row, rank] - cosines[best] * second, second]).T
    swap = amounts[:, 1:] > amounts[:, :1]
    return np.where(swap, members[:, ::-1], members), np.where(swap, amounts[:, ::-1], amounts)


def _alike_in_gaps(rows: Floats, wanted: Mask) -> Iterator[tuple[list[int], Mask]]:
    """The wanted rows, in sets that have the same bands, each with those bands."""
    known = ~np.isnan(rows)
    sets: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(wanted).tolist():
        sets.setdefault(known[row].tobytes(), []).append(row)
    return ((chosen, known[chosen[0]]) for chosen in sets.values())


def _levelled(logs: Floats) -> Floats:
    """Brightness is background too, but taking it off first spares float32 its size."""
    levelled: Floats = logs - logs[:, :1]
    return levelled


def _bell(offset_nm: Floats, sigma_nm: float) -> Floats:
    bell: Floats = np.exp(-0.5 * (offset_nm / sigma_nm) ** 2)
    return bell
