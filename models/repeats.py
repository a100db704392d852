"""Notice rows that aren't independent although no column says so: repeats, and runs."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Indices
from models.dataset import MIN_SAMPLES
from models.selection import component_scores

MAX_REPEATS = 12  # more rows with one value are a detection limit or a rounding, not one sample
TELLING_SHARE = 0.1  # of rows that have their neighbour's very value
TIMES_CHANCE = 4.0
TIGHT = 0.1  # repeats lie this near each other, beside the distance to the twelfth nearest row
MIN_BANDS = 20  # fewer leave so little room that different samples lie close by chance
RUN_LIKENESS = 0.8  # of the squared distance between any two rows of a label
RUN_DEVIATIONS = 3.0
BREAK = 2.0  # times ln(samples) and the variance between neighbours: more than luck explains
WITHIN_RUNS = (
    0.5  # of a typical sample's squared distance from the middle: the most left in its run
)
ROWS_AT_ONCE = 256
MAX_COMPARED = 10_000  # rows; the search for neighbours grows with their square
_REPEAT_SUFFIX = re.compile(r"(?<=.)([-_./ #]+[a-z]{0,6}\d{0,5}|(?<=\d)[a-z]\d?)$", re.IGNORECASE)


def repeat_names(rows: Floats, ids: Sequence[str], values: Floats | None) -> list[list[str]]:
    """Columns of names. Rows that share a name in any of them look like repeats of one sample.

    `values` are the rows' assays, which repeats share exactly; None for labels.
    """
    nearest, tight = _neighbours(rows)
    columns = [tight]
    if values is not None:
        columns += [_by_stem(ids, values), _by_value(values, nearest)]
    return columns


def _by_stem(ids: Sequence[str], values: Floats) -> list[str]:
    """Ids such as A7_1 and A7_2, where all that begin with A7 have one assay."""
    stems = [_REPEAT_SUFFIX.sub("", id_) for id_ in ids]
    found = defaultdict(list)
    for stem, value in zip(stems, values.tolist(), strict=True):
        found[stem].append(value)
    alike = {stem for stem, own in found.items() if len(set(own)) == 1 and len(own) <= MAX_REPEATS}
    return [stem if stem in alike else "" for stem in stems]


def _by_value(values: Floats, nearest: Indices | None) -> list[str]:
    """Equal assays, where neighbours in the table or in spectrum share them far beyond chance."""
    _, number, counts = np.unique(values, return_inverse=True, return_counts=True)
    few = counts[number] <= MAX_REPEATS
    # Neighbours are alike, so chance is how often they have the next value up or down.
    for other in (nearest, None if _is_sorted(values) else np.roll(np.arange(len(values)), 1)):
        if other is not None:
            apart = np.abs(number - number[other])
            same, chance = (few & (apart == 0)).mean(), (few & (apart == 1)).mean() / 2
            if same > max(TELLING_SHARE, TIMES_CHANCE * chance):
                return list(np.where(few, number.astype(str), ""))
    return [""] * len(values)


def _neighbours(rows: Floats) -> tuple[Indices | None, list[str]]:
    """Each row's nearest, and a name shared by rows that lie far closer than samples do."""
    count = len(rows)
    if not 2 * MAX_REPEATS <= count <= MAX_COMPARED:
        return None, [""] * count
    scores = component_scores(rows, np.random.default_rng(0))
    lengths = np.vecdot(scores, scores)
    nearest, first = np.empty((2, count), np.intp)
    for start in range(0, count, ROWS_AT_ONCE):
        part = np.arange(start, min(start + ROWS_AT_ONCE, count))
        squares = np.maximum(lengths[part, None] + lengths - 2 * scores[part] @ scores.T, 0)
        usual = np.partition(squares, MAX_REPEATS, axis=1)[:, MAX_REPEATS]
        first[part] = (squares <= TIGHT**2 * np.minimum(usual, np.median(usual))[:, None]).argmax(1)
        squares[part - start, part] = np.inf
        nearest[part] = squares.argmin(axis=1)
    tight = (first != np.arange(count)).mean() > TELLING_SHARE and rows.shape[1] >= MIN_BANDS
    return nearest, first.astype(str).tolist() if tight else [""] * count


def come_in_runs(rows: Floats, labels: Floats, samples: Indices) -> bool:
    """Whether a label's samples resemble the next in the table more than they do the rest."""
    firsts = np.sort(np.unique(samples, return_index=True)[1])
    scores, ratios = component_scores(rows[firsts], np.random.default_rng(0)), []
    for label in np.unique(labels[firsts]):
        own = scores[labels[firsts] == label]
        if len(own) > 1 and (spread := 2 * own.var(axis=0, ddof=1).sum()) > 0:
            ratios.extend(np.square(np.diff(own, axis=0)).sum(axis=1) / spread)
    if not ratios:
        return False
    luck = RUN_DEVIATIONS * np.std(ratios) / np.sqrt(len(ratios))
    return bool(np.mean(ratios) < min(RUN_LIKENESS, 1 - luck))


def unnamed_holes(rows: Floats, values: Floats, samples: Indices) -> Indices | None:
    """Each row's run, if the table falls into runs of like samples as it does hole by hole."""
    _, firsts, sample_of_row = np.unique(samples, return_index=True, return_inverse=True)
    order = np.sort(firsts)
    if len(order) < MIN_SAMPLES or _is_sorted(values[order]):
        return None
    scores = component_scores(rows[order], np.random.default_rng(0))
    least = BREAK * np.log(len(order)) * np.median(np.square(np.diff(scores, axis=0)).sum(1)) / 2
    runs, uncut = [], [np.arange(len(order))]
    while uncut:
        at, gain = _best_break(scores[run := uncut.pop()])
        if gain > least:
            uncut += [run[:at], run[at:]]
        else:
            runs.append(run)
    within = np.concatenate([_from_middle(scores[run]) for run in runs])
    if np.median(within) >= WITHIN_RUNS * np.median(_from_middle(scores)):
        return None
    starts = np.sort([order[run[0]] for run in runs])
    return np.searchsorted(starts, firsts, "right")[sample_of_row]


def _from_middle(scores: Floats) -> Floats:
    """Squared distances, by medians so that a few odd spectra don't pass for runs."""
    squares: Floats = np.square(scores - np.median(scores, axis=0)).sum(axis=1)
    return squares


def _best_break(scores: Floats) -> tuple[int, float]:
    """Where to cut a run in two, and how much that takes off its sum of squares."""
    before = np.arange(1, len(scores))
    sums = np.cumsum(scores - scores.mean(axis=0), axis=0)[:-1]
    gains = np.r_[0, np.vecdot(sums, sums) * len(scores) / (before * before[::-1])]
    return int(gains.argmax()), float(gains.max())


def _is_sorted(values: Floats) -> bool:
    return bool((np.diff(values) >= 0).all() or (np.diff(values) <= 0).all())


def blocks(labels: Floats, samples: Indices, count: int) -> Indices:
    """Each row's block: the same stretch of every label's samples, in the table's order."""
    _, firsts, sample_of_row = np.unique(samples, return_index=True, return_inverse=True)
    block = np.empty(len(firsts), np.intp)
    for label in np.unique(labels[firsts]):
        own = np.flatnonzero(labels[firsts] == label)
        block[own[np.argsort(firsts[own])]] = np.arange(len(own)) * count // len(own)
    return block[sample_of_row]
