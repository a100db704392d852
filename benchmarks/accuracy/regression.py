"""The default regression method against tuned peers, with its intervals and its domain check."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import tasks
from benchmarks.accuracy.peers import PEERS, tuned
from benchmarks.accuracy.scoring import heading, out_of_fold, r2, row, shuffled_folds
from models.figures import rmse
from models.training import train

SEEDS = (0,)


def served(data, wavelengths_nm, out):
    """Train as a user does, on the other rows alone, and predict the held-out rows."""
    inside = data[~out]
    model = train(
        inside.rows,
        inside.target,
        wavelengths_nm=wavelengths_nm,
        ids=inside.groups,
        target_name="target",
    )
    answer, actual = model.predict(data.rows[out]), data.target[out]
    return answer.value, actual, (answer.low <= actual) & (actual <= answer.high), ~answer.in_domain


def without_spectra(folder):
    """The RMSE on MINERAL1 of the mean for each size fraction and process line."""
    task = tasks.REGRESSION["HIDSAG MINERAL1, Cu %"]
    data, columns = tasks.spectra(folder, *task)[0], tasks.read_columns(folder, task[0])
    data = replace(data, rows=np.char.add(columns["size_fraction"], columns["process_line"]))

    def fit(inside, rng):
        return lambda kinds: [inside.target[inside.rows == kind].mean() for kind in kinds]

    return rmse(*out_of_fold(fit, data, shuffled_folds(data, 5, SEEDS))[:2])


def run(folder):
    heading(
        "Regression: RMSE", "Task", *PEERS, "vtelm", "Its R²", "Coverage", "Refused", "× best peer"
    )
    ratios, covered = [], []
    for name, task in tasks.REGRESSION.items():
        data, wavelengths_nm = tasks.spectra(folder, *task)
        folds = shuffled_folds(data, 5, SEEDS)
        peers = [
            rmse(*out_of_fold(partial(tuned, peer), data, folds)[:2]) for peer in PEERS.values()
        ]
        value, actual, inside, refused = np.hstack([served(data, wavelengths_nm, o) for o in folds])
        ours = rmse(value, actual)
        ratios.append((ours / peers[0], ours / min(peers)))
        covered.extend(inside)
        errors = (f"{error:.3g}" for error in (*peers, ours))
        row(
            name,
            *errors,
            f"{r2(value, actual):.2f}",
            f"{inside.mean():.1%}",
            f"{refused.mean():.1%}",
            f"{ours / min(peers):.2f}",
        )
    to_pls, to_best = gmean(ratios)
    print(f"\nGeometric mean: {to_pls:.3f} × PLS, {to_best:.3f} × each task's best peer.")
    print(f"Pooled coverage: {np.mean(covered):.1%}.")
    print(f"MINERAL1 without spectra: RMSE {without_spectra(folder):.3f}.")
