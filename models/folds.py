"""Cross-validation folds that keep the rows of one sample together."""

import numpy as np

from models.arrays import Floats, Indices, Mask


def held_out(
    groups: Indices, count: int, rng: np.random.Generator, target: Floats | None = None
) -> list[Mask]:
    """One mask of held-out rows a fold. With a target, each fold spans its range or its labels."""
    _, group_of_row = np.unique(groups, return_inverse=True)
    sizes = np.bincount(group_of_row)
    count = min(count, len(sizes))
    order = rng.permutation(len(sizes))
    if target is not None:
        means = np.bincount(group_of_row, target) / sizes
        order = order[np.argsort(means[order], kind="stable")]
    dealt = np.concatenate([rng.permutation(count) for _ in range(0, len(sizes), count)])
    fold_of_group = np.empty(len(sizes), np.intp)
    fold_of_group[order] = dealt[: len(sizes)]
    return [fold_of_group[group_of_row] == fold for fold in range(count)]


def effective_samples(values: Floats, groups: Indices) -> float:
    """How many independent rows would tell as much, given how alike each group's values are."""
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows, count = len(values), len(sizes)
    if count == rows or not values.var():
        return count
    within = np.square(values - (np.bincount(group_of_row, values) / sizes)[group_of_row]).sum()
    likeness = max(0.0, 1 - within / (rows - count) / values.var(ddof=1))
    return float(max(count, rows / (1 + likeness * (sizes @ sizes / rows - 1))))
