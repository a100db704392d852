"""Ridge regression, with its penalty picked by exact leave-one-sample-out error."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Ridge:
    weights: Floats
    intercept: float
    held_out: Floats  # versions × rows: each as predicted with its sample left out


def tuned_ridge(
    units: Floats, targets: list[Floats], groups: Indices, penalties: Floats
) -> list[Ridge]:
    """One fit a target. Penalties are relative to the mean squared length of a centred row.

    `units` is rows × units, or versions × rows × units where each row comes in several versions.
    The error over a row's versions is that of their mean plus their scatter, so the scatter joins
    the penalty and the versions cost little more than one.
    """
    versions = units.reshape(-1, *units.shape[-2:])
    units = versions.mean(axis=0)
    mean = units.mean(axis=0)
    centred, y = units - mean, np.column_stack(targets)
    # Equation 28 or 27, whichever is smaller.
    wide = len(versions) == 1 and centred.shape[0] <= centred.shape[1]
    products = centred @ centred.T if wide else centred.T @ centred
    apart = (versions - units).reshape(-1, len(mean))
    scatter = apart.T @ apart / len(versions) if len(versions) > 1 else None
    if scatter is not None:
        products += scatter
    squares, vectors = np.linalg.eigh(products)
    keep = squares > max(1e-12 * squares[-1], 1e-18)
    squares, vectors = squares[keep], vectors[:, keep]
    basis = vectors if wide else centred @ vectors / np.sqrt(squares)
    shrink = squares / (squares + penalties[:, None] * squares.sum() / len(units))
    coefficients = shrink[:, :, None] * (basis.T @ (y - y.mean(axis=0)))
    residuals = _leave_out(basis, shrink, y - y.mean(axis=0) - basis @ coefficients, groups)
    axes = centred.T @ basis / squares if wide else vectors / np.sqrt(squares)
    weights = axes @ coefficients  # penalties × units × targets
    errors = np.square(residuals).sum(axis=1)
    if scatter is not None:
        errors += (weights * (scatter @ weights)).sum(axis=1)
    fits = []
    for column, best in enumerate(errors.argmin(axis=0)):
        chosen = weights[best, :, column]
        held_out = y[:, column] - residuals[best, :, column] + (versions - units) @ chosen
        fits.append(Ridge(chosen, float(y[:, column].mean() - mean @ chosen), held_out))
    return fits


def gram_root(gram: Floats) -> Floats:
    """R such that ridge on `units @ R` is kernel ridge, for units centred on the rows of `gram`."""
    squares, vectors = np.linalg.eigh(gram)
    keep = squares > max(1e-8 * squares[-1], 1e-12)
    root: Floats = vectors[:, keep] / np.sqrt(squares[keep])
    return root


def _leave_out(basis: Floats, shrink: Floats, residuals: Floats, groups: Indices) -> Floats:
    """(I - a sample's block of the hat matrix)⁻¹ · its residuals: penalties × rows × targets."""
    basis = np.column_stack([np.full(len(basis), len(basis) ** -0.5), basis])  # the intercept
    shrink = np.column_stack([np.ones(len(shrink)), shrink])
    result = residuals / (1 - shrink @ np.square(basis).T)[:, :, None]
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    for size in np.unique(sizes[sizes > 1]):
        rows = order[sizes == size].reshape(-1, size)
        block = basis[rows]
        # A sample with more rows than there are units is solved in the smaller space.
        frame, block = np.linalg.qr(block) if size > basis.shape[1] else (np.eye(size), block)
        for penalty, factors in enumerate(shrink):
            hat = (block * factors) @ block.mT
            inside = frame.mT @ residuals[penalty, rows]
            change = np.linalg.solve(np.eye(hat.shape[1]) - hat, inside) - inside
            result[penalty, rows] = residuals[penalty, rows] + frame @ change
    return result
