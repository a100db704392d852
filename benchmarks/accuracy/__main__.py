"""Print the tables of docs/methods.md."""

import argparse
import os
import warnings
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import conditions, copper_paper, regression, sonar, speed, transfer

PARTS = {
    "conditions": conditions,
    "transfer": transfer,
    "regression": regression,
    "copper-paper": copper_paper,
    "sonar": sonar,
    "speed": speed,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("--only", choices=PARTS)
only = parser.parse_args().only
folder = os.environ.get("ORELIGHT_REFERENCE_DATA")
if not folder and only != "speed":
    parser.error("set ORELIGHT_REFERENCE_DATA to the folder of public data sets")
warnings.simplefilter("ignore", ConvergenceWarning)  # the rival networks have a fixed budget
with threadpool_limits(1):
    for name in [only] if only else PARTS:
        PARTS[name].run(Path(folder or ""))
