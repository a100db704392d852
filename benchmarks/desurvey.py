"""Hole paths beside wellpathpy, at the middle of every interval of the Babbitt deposit.

    ORELIGHT_REFERENCE_DATA=FOLDER python -m benchmarks.desurvey

It needs wellpathpy, and fails if any point differs by more than 5 cm. Timings are CPU time.
"""

import csv
import os
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import wellpathpy

from models.arrays import Floats
from models.desurvey import desurvey

METRES_A_FOOT = 0.3048
LIMIT_M = 0.05


def by_hole(path: Path, *columns: str) -> dict[str, Floats]:
    holes = defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(file):
            holes[row["BHID"]].append([float(row[column]) for column in columns])
    return {hole: np.array(rows) for hole, rows in holes.items()}


def by_wellpathpy(
    collar: Floats, stations: Floats, azimuths: Floats, dips: Floats, depths: Floats
) -> Floats:
    """It gives nothing past its last survey, so that one is repeated below the hole's end."""
    stations = np.append(stations, max(stations[-1], depths.max()) + 1)
    azimuths, dips = np.append(azimuths, azimuths[-1]), np.append(dips, dips[-1])
    survey = wellpathpy.deviation(stations, 90 - dips, azimuths % 360)
    path = survey.minimum_curvature().resample(depths=depths)
    return collar + np.stack([path.easting, path.northing, -path.depth], axis=1)


def main() -> None:
    folder = Path(os.environ["ORELIGHT_REFERENCE_DATA"]) / "data/babbitt"
    collars = by_hole(folder / "collar.csv", "XCOLLAR", "YCOLLAR", "ZCOLLAR")
    surveys = by_hole(folder / "survey.csv", "AT", "AZ", "DIP")
    holes = [
        (collars[hole][0], *surveys[hole].T, np.sort(intervals.mean(axis=1)))
        for hole, intervals in by_hole(folder / "assay.csv", "FROM", "TO").items()
    ]
    points = []
    for method in (desurvey, by_wellpathpy):
        start = time.process_time()
        points.append(np.concatenate([method(*hole) for hole in holes]))
        print(f"{method.__name__}: {time.process_time() - start:.3f} s")
    apart_m = np.linalg.norm(points[0] - points[1], axis=1) * METRES_A_FOOT
    print(f"{len(apart_m):,} points in {len(holes)} holes differ by at most {apart_m.max():.2g} m")
    sys.exit(0 if apart_m.max() <= LIMIT_M else 1)


if __name__ == "__main__":
    main()
