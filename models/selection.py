"""Choose which scanned samples to send to the laboratory, and which to scan again."""

import numpy as np

from models.arrays import Floats, Mask
from models.bands import BLANK_SHARE, MIN_BANDS_TO_JUDGE_NOISE, noisy_bands
from models.dataset import MAX_MAGNITUDE
from models.pca import principal_axes

COMPONENTS = 10
RESCANS = 10
USUAL_SHARE = 0.9
MAX_ROWS_FOR_AXES = 600


def choose_for_lab(
    rows: Floats,
    count: int,
    *,
    random_share: float = 0.2,
    seed: int = 0,
    known: Mask | None = None,
) -> tuple[list[int], list[int]]:
    """Row numbers picked by Kennard-Stone to span the spectra, and row numbers picked at random.

    The random share is drawn first, so it is a fair test set. Rows in `known` already have
    assays: they are never picked, and their neighbourhood counts as covered.
    """
    rng = np.random.default_rng(seed)
    covered = np.zeros(len(rows), bool) if known is None else np.array(known, bool)
    free = np.flatnonzero(~covered & np.isfinite(rows).any(axis=1))
    count = min(count, len(free))
    if count <= 0:
        return [], []
    at_random = rng.choice(free, round(count * np.clip(random_share, 0, 1)), replace=False)
    covered[at_random] = True
    scores = component_scores(rows, rng)
    lengths = np.vecdot(scores, scores)
    nearest = np.full(len(rows), -np.inf)
    nearest[free] = np.inf

    def cover(row: int) -> None:
        np.minimum(nearest, lengths - 2 * scores @ scores[row] + lengths[row], out=nearest)
        nearest[row] = -np.inf

    for row in np.flatnonzero(covered).tolist():
        cover(row)
    spanning: list[int] = []
    while len(spanning) < count - len(at_random):
        # With nothing covered yet, start from the row farthest from the mean.
        distances = nearest if spanning or covered.any() else np.minimum(nearest, lengths)
        spanning.append(int(distances.argmax()))
        cover(spanning[-1])
    return spanning, at_random.tolist()


def choose_for_rescans(rows: Floats, count: int = RESCANS) -> list[int]:
    """Row numbers of the known samples to scan again, the most useful first.

    The first is the most typical, and the rest span the spectra. The oddest rows are passed over,
    since how they change says little about the others.
    """
    usable = np.flatnonzero(np.isfinite(rows).any(axis=1))
    if count <= 0 or not len(usable):
        return []
    scores = component_scores(rows[usable], np.random.default_rng(0))
    by_distance = usable[np.argsort(np.vecdot(scores, scores), kind="stable")]
    usual = by_distance[: max(count, round(USUAL_SHARE * len(usable)))]
    spanning, _ = choose_for_lab(rows[usual], count - 1, random_share=0, known=usual == usual[0])
    return [int(usual[row]) for row in (0, *spanning)]


def component_scores(rows: Floats, rng: np.random.Generator) -> Floats:
    """Half-whitened principal components, so that brightness alone doesn't decide."""
    filled = np.flatnonzero(np.isfinite(rows).any(axis=1))
    some = rows[rng.permutation(filled)[:MAX_ROWS_FOR_AXES]].astype(np.float64)
    some[~(np.abs(some) < MAX_MAGNITUDE)] = np.nan
    used = np.flatnonzero(np.isnan(some).mean(axis=0) <= BLANK_SHARE)
    if len(used) >= MIN_BANDS_TO_JUDGE_NOISE:
        used = used[~noisy_bands(some[:, used], lag=2)]
    if not len(used):
        return np.zeros((len(rows), 1))
    some = some[:, used]
    typical = np.nanmedian(some, axis=0)

    def mended(chunk: Floats) -> Floats:
        return np.where(np.abs(chunk) < MAX_MAGNITUDE, chunk, typical)

    mean, axes, deviations = principal_axes(mended(some), COMPONENTS)
    axes = axes.T / np.sqrt(deviations)
    chunks = np.array_split(rows, len(rows) // 250 + 1)
    return np.vstack([(mended(chunk[:, used]) - mean) @ axes for chunk in chunks])
