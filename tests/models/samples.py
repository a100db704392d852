"""Made-up spectra and returns for the tests of the models."""

from functools import cache

import numpy as np

from models.training import train

GRID_NM = np.arange(400.0, 2400.0, 8.0)


def spectra(count, seed=0, grid_nm=GRID_NM):
    """Reflectance with an absorption whose depth follows the grade, and the grade."""
    rng = np.random.default_rng(seed)
    grade = rng.uniform(0, 2, count)
    brightness, tilt, other = rng.uniform([0.25, -0.1, 0], [0.45, 0.1, 0.3], (count, 3)).T[
        ..., None
    ]
    depth = 0.15 * grade[:, None] * np.exp(-(((grid_nm - 800) / 90) ** 2))
    depth += other * np.exp(-(((grid_nm - 2200) / 70) ** 2))
    rows = (brightness + tilt * (grid_nm - 1400) / 2000) * np.exp(-depth)
    assay = np.abs(grade + rng.normal(0, 0.05, count))
    return rows + rng.normal(0, 0.0005, rows.shape), assay


def returns(count, seed=0):
    """Sixty energies a row. Metal has its hump a little higher up."""
    rng = np.random.default_rng(seed)
    metal = np.arange(count) % 2 == 1
    centre = rng.normal(24 + 8 * metal, 2)[:, None]
    rows = np.exp(-(((np.arange(60) - centre) / 12) ** 2)) * rng.uniform(0.7, 1, (count, 60))
    return rows, np.where(metal, "M", "R").tolist()


def trained(rows, target, **options):
    defaults = {
        "wavelengths_nm": GRID_NM if rows.shape[1] == len(GRID_NM) else None,
        "ids": [f"S{row}" for row in range(len(rows))],
        "target_name": "cu",
    }
    return train(rows, target, **defaults | options)


def misses(said, actual):
    """The share of rows that were graded, with an interval that misses the truth."""
    return np.mean(said.in_domain & ((actual < said.low) | (actual > said.high)))


@cache
def copper_model(method="vtelm"):
    return trained(*spectra(80), method=method, copper_unit="pct")


@cache
def sonar_model(method="socpnn-g"):
    return trained(*returns(60), method=method, target_name="label")
