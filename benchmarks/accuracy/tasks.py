"""The public data sets, read from the folder in ORELIGHT_REFERENCE_DATA."""

import csv
import gzip
from pathlib import Path

import numpy as np

from models.dataset import Dataset

# Name: file, target column, and the column that says which rows are one sample.
REGRESSION = {
    "HIDSAG GEOCHEM, Cu %": ("hidsag_geochem/hidsag_geochem.csv", "cu_wt_pct", "sample"),
    "HIDSAG MINERAL1, Cu %": ("hidsag_mineral1/hidsag_mineral1.csv", "cu_calc_wt_pct", "composite"),
    "Geeves soil, clay %": ("geeves_soil/geeves_soil.csv.gz", "clay_pct", "id"),
    "Geeves soil, carbon %": ("geeves_soil/geeves_soil.csv.gz", "total_carbon_g_per_100g", "id"),
    "Tecator, fat %": ("tecator/tecator.csv", "fat_pct", "duplicate_group"),
    **{
        f"Corn, {target} %": ("corn/corn_m5.csv.gz", target, "id")
        for target in ("moisture", "oil", "protein", "starch")
    },
    "Wheat kernels, protein %": ("wheat_kernels/wheat_kernels.csv.gz", "protein", "id"),
    "Cassava, beta-carotene": ("cassava/cassava.csv.gz", "beta_carotene", "id"),
}


def read_columns(folder: Path, file: str) -> dict[str, np.ndarray]:
    path = folder / "data" / file
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    return dict(zip(header, np.array(rows).T, strict=True))


def spectra(folder: Path, file: str, target: str, group: str) -> tuple[Dataset, np.ndarray]:
    """The data set and its wavelengths."""
    columns = read_columns(folder, file)
    bands = [name for name in columns if name[0].isdigit()]
    rows = np.column_stack([columns[band].astype(float) for band in bands])
    groups = np.unique(columns[group], return_inverse=True)[1]
    data = Dataset(rows, columns[target].astype(float), groups, np.arange(len(bands)))
    return data, np.array(bands, float)


def sonar(folder: Path) -> tuple[Dataset, np.ndarray]:
    """The returns, with metal as 1, and the mask of Gorman and Sejnowski's test rows."""
    columns = read_columns(folder, "sonar/sonar.csv")
    rows = np.column_stack([columns[name].astype(float) for name in columns if "band" in name])
    data = Dataset(rows, (columns["label"] == "M").astype(float), np.arange(len(rows)))
    return data, columns["gs_split"] == "test"
