"""Each method's numbers against an independent calculation."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import eval_chebyt
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge

from models.chebyshev import Gram, hidden_units
from models.dataset import Dataset
from models.methods import elm, member, socpnn, socpnn_paper, vtelm
from models.methods.calibration import logistic_fit
from models.methods.pls import pls_path
from models.methods.ridge import tuned_ridge
from models.methods.views import views
from models.network import Layer
from models.pca import principal_axes
from tests.models.samples import returns, spectra


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def dataset(count, seed=0):
    rows, grade = spectra(count, seed)
    return Dataset(rows, grade, np.arange(count), np.arange(rows.shape[1]))


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_pca_matches_scikit_learn(rng, shape):
    rows = rng.normal(size=shape)
    _, axes, deviations = principal_axes(rows, 5)
    peer = PCA(5).fit(rows)
    assert axes == pytest.approx(peer.components_)
    assert deviations == pytest.approx(peer.transform(rows).std(axis=0))


def test_pls_matches_scikit_learn(rng):
    x, y = rng.normal(size=(40, 25)), rng.normal(size=40)
    for count in (1, 4, 12):
        peer = PLSRegression(count, scale=False).fit(x, y)
        assert pls_path(x, y)[count - 1] == pytest.approx(peer.coef_[0])


@pytest.mark.parametrize("width", [3, 50])
def test_ridge_matches_refitting_without_each_sample(rng, width):
    groups = rng.permutation(np.repeat(np.arange(7), [1, 1, 2, 2, 3, 5, 9]))
    x, y = rng.normal(size=(23, width)), rng.normal(size=23)
    (fit,) = tuned_ridge(x, [y], groups, np.array([0.3]))
    peer = Ridge(alpha=0.3 * x.var(axis=0).sum())
    assert x @ fit.weights + fit.intercept == pytest.approx(peer.fit(x, y).predict(x))
    for out in groups == np.arange(7)[:, None]:
        assert fit.held_out[0, out] == pytest.approx(peer.fit(x[~out], y[~out]).predict(x[out]))


def test_ridge_on_versions_of_rows_is_ridge_on_all_of_them(rng):
    versions, y = rng.normal(size=(20, 6)) + rng.normal(0, 0.3, (3, 20, 6)), rng.normal(size=20)
    (fit,) = tuned_ridge(versions, [y], np.arange(20), np.array([0.3]))
    x = versions.reshape(60, 6)
    peer = Ridge(alpha=3 * 0.3 * x.var(axis=0).sum()).fit(x, np.tile(y, 3))
    assert x @ fit.weights + fit.intercept == pytest.approx(peer.predict(x))


def test_the_filters_are_exact_on_a_line_even_beside_a_hole():
    bands = np.r_[0:30, 50:80]
    line = 2.0 + 3 * bands[None]
    smooth, slope = (
        view
        for view in views(Dataset(line, np.zeros(1), np.zeros(1, int), bands))
        if not view.snv and view.log_floor is None
    )
    assert smooth(line) == pytest.approx(line, rel=1e-2)
    assert slope(line) == pytest.approx(slope(line).mean(), rel=2e-2)


def last_hidden_layer(network, rows):
    """The paper's equations 1 and 9, on scikit-learn's components."""
    pca = PCA(15, svd_solver="full").fit(rows)
    units = pca.transform(rows) / pca.transform(rows).std(axis=0) / np.sqrt(15)
    for layer in network.layers[:-1]:
        units = np.tanh(units @ layer.weights[0].T + layer.bias[0, :, 0])
    return units


def test_the_papers_vtelm_is_equation_27(rng, monkeypatch):
    monkeypatch.setattr(elm, "PENALTIES", np.array([0.01]))
    data = dataset(200)
    network = elm.fit_vtelm_paper(data, rng)
    assert [layer.weights.shape[1:] for layer in network.layers] == [(46, 15), (137, 46), (1, 137)]
    h = last_hidden_layer(network, data.rows)
    h -= h.mean(axis=0)
    beta = np.linalg.inv(0.01 * h.var(axis=0).sum() * np.eye(137) + h.T @ h) @ h.T @ data.target
    assert network(data.rows) == pytest.approx(h @ beta + data.target.mean(), abs=1e-3)


def test_elm_is_least_squares_on_its_hidden_layer(rng):
    data = dataset(60)
    network = elm.fit_elm(data, rng)
    h, mean = last_hidden_layer(network, data.rows), data.target.mean()
    expected = h @ np.linalg.lstsq(h, data.target - mean)[0] + mean
    assert network(data.rows) == pytest.approx(expected, abs=1e-3)


def test_telm_with_a_unit_for_each_row_reaches_its_targets(rng):
    data = dataset(30)
    assert elm.fit_telm(data, rng)(data.rows) == pytest.approx(data.target, abs=0.01)


def test_a_multiquadric_layer_is_a_function_of_distance(rng):
    centres, x = rng.normal(size=(4, 3)), rng.normal(size=(6, 3))
    layer = Layer("multiquadric", -2 * centres, 0.5 + (centres**2).sum(axis=1, keepdims=True))
    assert layer(x.T) == pytest.approx(np.sqrt(0.5 + cdist(centres, x) ** 2))


def test_the_ensemble_follows_a_curve_with_more_rows_than_units(rng, monkeypatch):
    monkeypatch.setattr(member, "MAX_SECOND_UNITS", 60)
    monkeypatch.setattr(vtelm, "MAX_TUNING_ROWS", 80)
    x = rng.uniform(-2, 2, (400, 2))
    y = np.sin(x[:, 0]) * x[:, 1]
    network = vtelm.fit_vtelm(Dataset(x[:300], y[:300], np.arange(300)), rng)
    assert np.abs(network(x[300:]) - y[300:]).mean() < 0.03


def test_the_basis_is_in_graded_lexicographic_order(rng):
    expected = sorted(product(range(4), repeat=3), key=lambda d: (sum(d), [-n for n in d]))[:20]
    degrees = socpnn_paper.graded_degrees(3, 20)
    assert list(map(tuple, degrees)) == expected
    x = rng.uniform(-1, 1, (5, 3))
    assert hidden_units(x, degrees) == pytest.approx(eval_chebyt(degrees, x[:, None]).prod(axis=2))


@pytest.mark.parametrize(("rho", "tolerance"), [(0.08, 1e-9), (max(socpnn.RHOS), 1e-4)])
def test_the_gram_matrix_is_that_of_the_explicit_basis(rng, rho, tolerance):
    x = rng.uniform(-1, 1, (6, 3))
    degrees = np.array(list(product(range(16), repeat=3)))
    weights = np.where(degrees, 2 * rho**degrees, 1).prod(axis=1)
    h = eval_chebyt(degrees, x[:, None]).prod(axis=2) * np.sqrt(weights)
    h /= np.linalg.norm(h, axis=1, keepdims=True)
    assert Gram(x, rho)(x[:4]) == pytest.approx(h[:4] @ h.T, abs=tolerance)


def test_every_general_solution_fits_and_zero_gives_the_shortest(rng):
    h, y, s = rng.normal(size=(5, 9)), rng.normal(size=5), rng.normal(size=9)
    shortest = np.linalg.lstsq(h, y)[0]
    assert socpnn_paper.general_solution(h, y, 0 * s) == pytest.approx(shortest)
    other = socpnn_paper.general_solution(h, y, s)
    assert h @ other == pytest.approx(y)
    assert np.linalg.norm(other) > np.linalg.norm(shortest)


def test_ufcv_grows_the_basis_as_far_as_the_boundary_needs(rng):
    x = rng.uniform(-1, 1, (300, 2))
    data = Dataset(x[:200], (x[:200].prod(axis=1) > 0) * 1.0, np.arange(200))
    classifier = socpnn_paper.fit_socpnn_g_paper(data, rng)
    assert [1, 1] in classifier.members[0].degrees.tolist()
    assert np.mean((classifier(x[200:]) > 0.5) == (x[200:].prod(axis=1) > 0)) > 0.9


def test_the_whole_basis_copes_with_more_rows_than_centres(rng, monkeypatch):
    monkeypatch.setattr(socpnn, "MAX_CENTRES", 40)
    monkeypatch.setattr(socpnn, "MAX_TUNING_ROWS", 30)
    rows, labels = returns(200)
    metal = np.array(labels) == "M"
    classifier = socpnn.fit_socpnn_g(Dataset(rows[:100], metal[:100] * 1.0, np.arange(100)), rng)
    assert np.mean((classifier(rows[100:]) > 0.5) == metal[100:]) > 0.9


def test_calibration_matches_logistic_regression(rng):
    output = rng.normal(size=3000)
    labels = (rng.logistic(size=3000) < 2 * output - 0.5) * 1.0
    peer = LogisticRegression().fit(output[:, None], labels)
    expected = (peer.coef_[0, 0], peer.intercept_[0])
    assert logistic_fit(output, labels) == pytest.approx(expected, abs=0.02)
