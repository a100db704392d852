"""Every classifier under three protocols, including the sonar paper's own comparisons."""

from functools import partial

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.accuracy import sonar_baselines, tasks
from benchmarks.accuracy.scoring import heading, out_of_fold, row, shuffled_folds, trained
from models.figures import rmse
from models.methods.socpnn import fit_socpnn_g
from models.methods.socpnn_paper import fit_socpnn, fit_socpnn_g_paper
from models.repeats import blocks

OURS = {
    "`socpnn-g`": fit_socpnn_g,
    "`socpnn-g-paper`: uFCV, subset, general solution": fit_socpnn_g_paper,
    **{f"The same, {n} folds": partial(fit_socpnn_g_paper, folds=n) for n in (4, 8, 10)},
    "uFCV, growing from one unit (no subset start)": partial(fit_socpnn_g_paper, subset=False),
    "uFCV, no general solution": partial(fit_socpnn_g_paper, general=False),
    "`socpnn`: 4 folds, neither": fit_socpnn,
}
RIVALS = {
    "Feed-forward": sonar_baselines.feed_forward,
    "Perceptron": sonar_baselines.perceptron,
    "Layer-recurrent": sonar_baselines.layer_recurrent,
    "NARX": sonar_baselines.narx,
    "RBF SVM, C = 10": sonar_baselines.svm,
    "Nearest neighbour, Manhattan": sonar_baselines.nearest_neighbour,
}


def later_returns(data):
    """Train on two-thirds of each label's run, and meet the other third."""
    columns = ("Report: blocks", "Report: shuffled", "Accuracy", "Calls over 90%", "Of them wrong")
    heading("Sonar: a third of each label held out", "Third", *columns)
    thirds = blocks(data.target, data.groups, 3)
    for third, name in enumerate(("First", "Middle", "Last")):
        out = thirds == third
        model = trained(data.rows[~out], data.target[~out], None)
        said, figures = model.predict(data.rows[out]), model.card.figures
        right = (said.value >= 0.5) == data.target[out]
        sure = said.in_domain & (said.probability > 0.9)
        shares = (figures["accuracy"], figures["shuffled_accuracy"], right.mean())
        row(name, *(f"{each:.0%}" for each in shares), f"{sure.sum()}", f"{(sure & ~right).sum()}")


def run(folder):
    data, authors_test = tasks.sonar(folder)
    later_returns(data)
    unshuffled = StratifiedKFold(10).split(data.rows, data.target)
    protocols = {
        "Shuffled 10 × 10-fold": shuffled_folds(data, 10, range(10), stratified=True),
        "Unshuffled 10-fold": [np.isin(data.groups, test) for _, test in unshuffled],
        "Authors' split": [authors_test],
    }
    heading("Sonar: accuracy in % (Brier score)", "Method", *protocols, "s")
    for name, fit in (OURS | RIVALS).items():
        results = [out_of_fold(fit, data, folds) for folds in protocols.values()]
        cells = [
            f"{100 * np.mean((predicted >= 0.5) == actual):.1f}"
            + (f" ({rmse(predicted, actual) ** 2:.3f})" if name in OURS else "")
            for predicted, actual, _ in results
        ]
        row(name, *cells, f"{results[0][2]:.3f}")
