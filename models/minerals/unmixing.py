"""Explains a spectrum by the best one or two library spectra.

The logarithm of a spectrum is taken as library spectra plus a background: the smooth shape that
grain size, lighting and iron give it, and water. The background is random with a stated
covariance, and the fit is generalised least squares. So broad shapes count for little and sharp
bands for much, and a missing band is simply left out of the covariance.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.minerals.library import Library
from models.minerals.resampling import BANDS_NM, span

PAIR_ERROR = 0.7  # A second mineral must bring the squared error down to this share.
_LEADING_GROUPS = 3  # The best spectrum of each is tried with every partner.
_RANKS = np.arange(_LEADING_GROUPS)[:, None]
_NEVER_PARALLEL = 1.0001  # In place of 1, so that no pair of spectra divides by zero.
_SMOOTHING_NM = 5.0
_FAINT_REFERENCE = 0.002  # Its shape would be mostly noise and impurities.


@dataclass(frozen=True, eq=False)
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
    """2 × rows: places in the library, the larger share first. -1 where there is none."""
    share: Floats
    """The first member's share of the signal."""
    error: Floats
    """The squared error of a pair, as a share of that of the best spectrum alone."""
    fit: Floats
    """The share of the signal's variance that the members explain, after smoothing."""
    signal: Floats
    """The root mean square of what the background leaves, after smoothing."""


def unmix(rows: Floats, library: Library, window: Window, wanted: Mask) -> Mixes:
    """For prepared rows. Those that aren't `wanted` get no members and no signal."""
    count, rows = len(rows), rows[:, window.span]
    mixes = Mixes(np.full((2, count), -1), *np.zeros((4, count)))
    for gaps, chosen in _alike_in_gaps(rows, wanted).items():
        space = _space(library, window, gaps)
        signals = space.signals(rows.take(chosen, axis=0))
        members, amounts, error = _best_pairs(signals, space)
        smooth = signals @ space.smoothing
        explained = amounts[..., None] * space.smooth_units.take(members, axis=0)
        errors = smooth - explained[0] - explained[1]
        whole, left = np.vecdot(smooth, smooth), np.vecdot(errors, errors)
        at = np.array(chosen)
        mixes.members[:, at] = np.where(amounts > 0, members, -1)
        mixes.share[at] = amounts[0] / np.maximum(amounts[0] + amounts[1], 1e-12)
        mixes.error[at] = error
        mixes.fit[at] = np.maximum(1 - left / np.maximum(whole, 1e-12), 0)
        mixes.signal[at] = np.sqrt(whole / smooth.shape[1])
    return mixes


def likeness(row: Floats, library: Library, window: Window) -> Floats:
    """The cosine between one prepared spectrum's signal and each library spectrum's."""
    values = row[window.span]
    space = _space(library, window, np.isnan(values).tobytes())
    signal = space.signals(values[None])[0]
    cosines: Floats = signal @ space.units / max(float(np.linalg.norm(signal)), 1e-12)
    return cosines


@dataclass(frozen=True, eq=False)
class _Space:
    """The library as it looks in one window, through one pattern of gaps."""

    known: Indices
    whitening: Floats
    smoothing: Floats
    units: Floats
    """A column for each library spectrum: its signal, of length 1, or zero if it is too faint."""
    smooth_units: Floats
    cosines: Floats
    partner_scale: Floats
    """1 / √(1 - cosine²) for two spectra that may be paired, and otherwise 0."""
    rivals: Floats
    """1 for two spectra of different groups, and otherwise 0."""

    def signals(self, rows: Floats) -> Floats:
        return _levelled(np.log(rows.take(self.known, axis=1))) @ self.whitening


@lru_cache(maxsize=12)
def _space(library: Library, window: Window, gaps: bytes) -> _Space:
    known, all_nm = np.flatnonzero(~np.frombuffer(gaps, bool)), BANDS_NM[window.span]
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
    rivals = (library.group_codes[:, None] != library.group_codes).astype(np.float32)
    scale = rivals / np.sqrt(_NEVER_PARALLEL - cosines**2)
    columns = np.ascontiguousarray(units.T)
    return _Space(known, whitening, smoothing, columns, units @ smoothing, cosines, scale, rivals)


def _best_pairs(signals: Floats, space: _Space) -> tuple[Indices, Floats, Floats]:
    """The members and their amounts as 2 × rows, the larger first; and `Mixes.error`.

    An unused member has no amount.
    """
    scores, energy, row = (
        signals @ space.units,
        np.vecdot(signals, signals),
        np.arange(len(signals)),
    )
    remaining, leaders = scores, [scores.argmax(axis=1)]
    while len(leaders) < _LEADING_GROUPS:
        remaining = remaining * space.rivals.take(leaders[-1], axis=0)
        leaders.append(remaining.argmax(axis=1))
    anchors = np.array(leaders)
    alone = np.maximum(scores[row, anchors], 0)

    # Least squares for each anchor with each partner, in closed form. A partner takes the square
    # of its gain off the error, and it must leave the anchor an amount above zero.
    cosines = space.cosines.take(anchors, axis=0)
    leaves_some = cosines * scores < _NEVER_PARALLEL * alone[..., None]
    cosines *= alone[..., None]
    gains = np.subtract(scores, cosines, out=cosines)
    gains *= space.partner_scale.take(anchors, axis=0)
    gains *= leaves_some
    partners = gains.argmax(axis=2)
    gain = gains[_RANKS, row, partners]
    explained = alone * alone + gain * gain
    best = explained.argmax(axis=0), row

    gain = gain[best]
    error = (energy - explained[best]) / np.maximum(energy - alone[0] ** 2, 1e-12)
    paired = (error < PAIR_ERROR) & (gain > 0)
    first = best[0] * paired, row
    pair = anchors[first], partners[best]
    second = gain * paired * space.partner_scale[pair]
    members, amounts = (
        np.array(pair),
        np.array([alone[first] - space.cosines[pair] * second, second]),
    )
    swap = second > amounts[0]
    return np.where(swap, members[::-1], members), np.where(swap, amounts[::-1], amounts), error


def _alike_in_gaps(rows: Floats, wanted: Mask) -> dict[bytes, list[int]]:
    """The wanted rows, by their mask of gaps."""
    gaps, width = np.isnan(rows).tobytes(), rows.shape[1]
    sets = defaultdict(list)
    for row in wanted.nonzero()[0].tolist():
        sets[gaps[row * width : (row + 1) * width]].append(row)
    return sets


def _levelled(logs: Floats) -> Floats:
    """Brightness is background too, but taking it off first spares float32 its size."""
    levelled: Floats = logs - logs[:, :1]
    return levelled


def _bell(offset_nm: Floats, sigma_nm: float) -> Floats:
    bell: Floats = np.exp(-0.5 * (offset_nm / sigma_nm) ** 2)
    return bell
