"""Corn on a second instrument: five rescans, against chemotools and a full recalibration.

It needs `pip install chemotools`.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from benchmarks.accuracy import tasks
from benchmarks.accuracy.peers import pls, tuned
from benchmarks.accuracy.scoring import Tally, heading, row, shuffled_folds, trained
from models.figures import rmse
from models.selection import choose_for_rescans
from models.training import Rescans

RESCANS = 5


def transfers():
    from chemotools import adaptation

    return [
        adaptation.DirectStandardization,
        *(partial(adaptation.SpectralSpaceTransform, n_components=n) for n in (1, 2, 3, 4)),
        *(partial(adaptation.PiecewiseDirectStandardization, n_components=n) for n in (1, 2)),
    ]


def run(folder):
    columns = ("Full recalibration's RMSE", "Its width", "chemotools' best RMSE")
    heading("Corn from m5 to mp5", "Target", *Tally.COLUMNS, *columns)
    for target in ("moisture", "oil", "protein", "starch"):
        (first, nm), (second, _) = (
            tasks.spectra(folder, f"corn/corn_{name}.csv.gz", target, "id")
            for name in ("m5", "mp5")
        )
        ours, full, theirs = Tally(), Tally(), defaultdict(list)
        folds = shuffled_folds(first, 5, [3])
        for out in folds:
            inside, new, actual = first[~out], second.rows[out], second.target[out]
            chosen = choose_for_rescans(inside.rows, RESCANS)
            again = second.rows[~out][chosen]
            model = trained(inside.rows, inside.target, nm, rescans=[Rescans("mp5", chosen, again)])
            ours.add(model.predict(new), actual)
            full.add(trained(second.rows[~out], inside.target, nm).predict(new), actual)
            # Each transfer feeds both a tuned PLS and our own model, and the best pairing counts.
            plain, peer = trained(inside.rows, inside.target, nm), tuned(pls, inside, None)
            for number, transfer in enumerate(transfers()):
                moved = transfer().fit(again, X_source=inside.rows[chosen]).transform(new)
                theirs[number, "pls"].extend(peer(moved))
                theirs[number, "vtelm"].extend(plain.predict(moved).value)
        actual = np.concatenate([second.target[out] for out in folds])
        best = min(rmse(np.array(values), actual) for values in theirs.values())
        row(target, *ours.cells(), *full.cells()[2:], f"{best:.3g}")
