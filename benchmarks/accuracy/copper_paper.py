"""The copper paper's comparison: BP, RBF, ELM, TELM and VTELM, with the search for layer sizes."""

from functools import partial
from itertools import product

import numpy as np
from scipy.interpolate import RBFInterpolator
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import tasks
from benchmarks.accuracy.scoring import heading, out_of_fold, r2, row, shuffled_folds
from drivers.simulator.ore import simulate
from models.bands import usable_bands
from models.dataset import Dataset
from models.figures import rmse
from models.folds import held_out
from models.methods.elm import COMPONENTS, fit_elm, fit_telm, fit_vtelm_paper
from models.methods.pls import fit_pls
from models.methods.vtelm import fit_vtelm

SIZES = (1, 2, 4, 7, 11, 16, 23, 33, 46, 66, 95, 137, 200)


def back_propagation(data, rng):
    network = MLPRegressor(hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", alpha=0.1)
    network.set_params(random_state=rng.integers(2**31))
    scaled = TransformedTargetRegressor(network, transformer=StandardScaler())
    pipeline = make_pipeline(PCA(COMPONENTS, whiten=True, random_state=0), scaled)
    return pipeline.fit(data.rows, data.target).predict


def radial_basis(data, rng):
    """A Gaussian unit on every row, fitted exactly."""
    pca = PCA(COMPONENTS, whiten=True, random_state=0).fit(data.rows)
    network = RBFInterpolator(
        pca.transform(data.rows), data.target, kernel="gaussian", epsilon=(2 * COMPONENTS) ** -0.5
    )
    return lambda rows: network(pca.transform(rows))


def searched(fit, sizes, data, rng):
    """Pick the size on a quarter of the training samples, never on the test rows."""
    out = held_out(data.groups, 4, rng, data.target)[0]
    errors = [rmse(fit(data[~out], rng, size)(data.rows[out]), data.target[out]) for size in sizes]
    return fit(data, rng, sizes[np.argmin(errors)])


METHODS = {
    "BP, 10 units": back_propagation,
    "RBF": radial_basis,
    "`elm`, 11 units": fit_elm,
    "ELM, size searched": partial(searched, fit_elm, SIZES),
    "`telm`, 48 units": fit_telm,
    "TELM, size searched": partial(searched, fit_telm, SIZES),
    "`vtelm-paper`, 46 and 137 units": fit_vtelm_paper,
    "VTELM, sizes searched": partial(searched, fit_vtelm_paper, list(product(SIZES, SIZES))),
    "`pls`": fit_pls,
    "`vtelm`": fit_vtelm,
}


def run(folder):
    wavelengths_nm, rows, copper_pct = simulate(241, 0)
    used = np.flatnonzero(usable_bands(rows, wavelengths_nm))
    simulated = Dataset(rows[:, used], copper_pct, np.arange(len(rows)), used)
    real, _ = tasks.spectra(folder, *tasks.REGRESSION["HIDSAG MINERAL1, Cu %"])
    columns = [
        f"{name} {what}" for name in ("MINERAL1", "Simulated") for what in ("R²", "RMSE", "s")
    ]
    heading("The copper paper's comparison", "Method", *columns)
    for name, fit in METHODS.items():
        cells = []
        for data in (real, simulated):
            *pair, seconds = out_of_fold(fit, data, shuffled_folds(data, 10, [0]))
            cells += [f"{r2(*pair):.3f}", f"{rmse(*pair):.3f}", f"{seconds:.3f}"]
        row(name, *cells)
