"""Out-of-fold predictions, their figures, and Markdown tables."""

import time

import numpy as np

from models.figures import rmse
from models.folds import held_out
from models.training import train


class Tally:
    """Predictions pooled over folds or seeds. Error and width are of the rows that were graded."""

    COLUMNS = ("Confident misses", "Graded", "RMSE", "Mean width")

    def __init__(self):
        self._parts = []

    def add(self, said, actual):
        self._parts.append([said.value, said.low, said.high, said.in_domain, actual])

    def cells(self):
        value, low, high, graded, actual = np.hstack(self._parts)
        ok = graded == 1
        shares = [f"{np.mean(ok & ((actual < low) | (actual > high))):.0%}", f"{ok.mean():.0%}"]
        if ok.mean() < 0.05:
            return [*shares, "", ""]
        return [*shares, f"{rmse(value[ok], actual[ok]):.3g}", f"{(high - low)[ok].mean():.3g}"]


def trained(rows, target, wavelengths_nm, **options):
    """As a user trains, with each row's number as its id."""
    ids = range(len(rows))
    return train(rows, target, wavelengths_nm=wavelengths_nm, ids=ids, target_name="", **options)


def shuffled_folds(data, count, seeds, stratified=False):
    target = data.target if stratified else None
    return [
        out
        for seed in seeds
        for out in held_out(data.groups, count, np.random.default_rng(seed), target)
    ]


def out_of_fold(fit, data, folds):
    """Pooled predictions, the true values, and CPU seconds a fold.

    `fit(data, rng)` returns a function of rows.
    """
    start = time.process_time()
    predicted = [
        fit(data[~out], np.random.default_rng(number))(data.rows[out])
        for number, out in enumerate(folds)
    ]
    seconds = (time.process_time() - start) / len(folds)
    return np.concatenate(predicted), np.concatenate([data.target[out] for out in folds]), seconds


def r2(predicted, actual):
    return 1 - rmse(predicted, actual) ** 2 / actual.var()


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
