"""Rebuild the two shipped models.

pip install rdata
apt-get download r-cran-mlbench && dpkg-deb -x r-cran-mlbench_*.deb mlbench
python scripts/rebuild_models.py mlbench/usr/lib/R/site-library/mlbench/data/Sonar.rda
"""

import argparse
from pathlib import Path

import numpy as np
import rdata

from drivers.simulator.ore import simulate
from models.arrays import Floats
from models.model import Model
from models.modelfile import SUFFIX, dump
from models.report import summary
from models.training import train

FOLDER = Path(__file__).parents[1] / "models" / "shipped"
RICHNESS = {1.0: 1700, 0.1: 100, 0.0: 200}  # samples of ore, of lean rock and of barren rock
EXPORTED_EVERY = 5
ORE_SEED = 20240917  # one that nobody picks by chance, so that simulated ore is new to the model


def exported(reflectance: Floats, wavelengths_nm: Floats) -> Floats:
    """Give some rows more noise, and the marks of a table exported at coarser steps.

    Simulated scans are so alike that a model would otherwise lean on detail no real scan keeps.
    """
    rng = np.random.default_rng(ORE_SEED)
    rows = reflectance.copy()
    for row in rows[::EXPORTED_EVERY]:
        row += rng.normal(0, rng.uniform(0, 0.001), len(row))
        grid_nm = np.arange(rng.uniform(300, 310), 2550, rng.uniform(1, 10))
        row[:] = np.interp(wavelengths_nm, grid_nm, np.interp(grid_nm, wavelengths_nm, row))
    return rows


def copper() -> Model:
    grids, rows, grades = zip(
        *(
            simulate(count, ORE_SEED + number, richness=richness)
            for number, (richness, count) in enumerate(RICHNESS.items())
        ),
        strict=True,
    )
    count = sum(RICHNESS.values())
    return train(
        exported(np.vstack(rows), grids[0]),
        np.concatenate(grades),
        wavelengths_nm=grids[0],
        ids=[f"SIM-{number:04d}" for number in range(1, count + 1)],
        target_name="cu_pct",
        copper_unit="pct",
        provenance=f"{count} samples of simulated ore. It says nothing about real rock.",
    )


def sonar(path: Path) -> Model:
    table = rdata.read_rda(path, default_encoding="ascii")["Sonar"]
    return train(
        table.drop(columns="Class").to_numpy(float),
        [{"R": "rock", "M": "metal"}[label] for label in table["Class"]],
        wavelengths_nm=None,
        ids=[f"return-{number:03d}" for number in range(1, len(table) + 1)],
        target_name="label",
        provenance="208 real sonar returns from a metal cylinder and a rock: Gorman and "
        "Sejnowski (1988), Neural Networks 1, 75-89, from the UCI Machine Learning Repository.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the two shipped models.")
    parser.add_argument("sonar", type=Path, help="Sonar.rda from the R package mlbench")
    for name, model in {"sonar": sonar(parser.parse_args().sonar), "copper": copper()}.items():
        (FOLDER / f"{name}{SUFFIX}").write_bytes(dump(model))
        print(summary(model), end="\n\n")


if __name__ == "__main__":
    main()
