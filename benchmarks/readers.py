"""Our file readers beside the best on PyPI: how many real files each gets right, and how fast.

The peers belong in an environment of their own. From the project's root:

    python -m venv .venv/peers
    .venv/peers/bin/pip install specdal nirs4all-formats pyASDReader charset-normalizer pysimdjson
    ORELIGHT_REFERENCE_DATA=... .venv/peers/bin/python -m benchmarks.readers

A file is read right if its channel count and its reflectance at four wavelengths match
`instrument-files/expected.json`. Files that hold no reflectance are not counted.
"""

import contextlib
import json
import logging
import os
import statistics
import tempfile
import timeit
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from drivers.formats.assays.sheet import read_assay_sheet
from drivers.formats.reading import read_file
from drivers.formats.table import read_table
from drivers.reflectance.measurement import Processing, combine
from drivers.scan import Scan

Reader = Callable[[Path], tuple[Any, Any]]


def scan_in(path: Path) -> Scan:
    scan = read_file(path.name, path.read_bytes())
    assert isinstance(scan, Scan)
    return scan


def orelight(path: Path) -> tuple[Any, Any]:
    scan = scan_in(path)
    return scan.wavelengths_nm, scan.reflectance


def specdal(path: Path) -> tuple[Any, Any]:
    series = import_module("specdal").Spectrum(filepath=str(path)).measurement
    return series.index.to_numpy(), series.to_numpy()


def nirs4all_formats(path: Path) -> tuple[Any, Any]:
    signals = import_module("nirs4all_formats").open_records(str(path))[0]["signals"]
    signal = next(s for s in signals.values() if s["signal_type"] == "reflectance")
    return signal["axis"]["values"], np.divide(
        signal["values"], 100 if signal["unit"] == "%" else 1
    )


def pyasdreader(path: Path) -> tuple[Any, Any]:
    file = import_module("pyASDReader").ASDFile(str(path))
    return file.wavelengths, file.reflectance


def is_right(reader: Reader, path: Path, expected: dict[str, Any]) -> bool:
    try:
        wavelengths, reflectance = reader(path)
        return len(wavelengths) == expected["channels"] and all(
            abs(np.interp(float(nm), wavelengths, reflectance) - value) < 2e-4
            for nm, value in expected["reflectance"].items()
        )
    except ImportError:
        raise
    except Exception:
        return False


def best_ms(work: Callable[[], object], repeat: int = 20) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=repeat))


def compare(folder: Path) -> None:
    files = json.loads((folder / "expected.json").read_text())
    print("| Reader | .sig and GER | .sed | .asd |\n|---|---|---|---|")
    for reader in (orelight, specdal, nirs4all_formats, pyasdreader):
        cells = []
        for kind in ("sig/", "sed/", "asd/"):
            names = [n for n in files if n.startswith(kind) and files[n]["reflectance"]["550"]]
            right = [n for n in names if is_right(reader, folder / n, files[n])]
            times = [best_ms(partial(reader, folder / n)) for n in right]
            speed = f", {statistics.median(times):.2f} ms" if times else ""
            cells.append(f"{len(right)} of {len(names)}{speed}")
        print(f"| {reader.__name__} | {' | '.join(cells)} |")
    path = folder / "sig/bnl__BNL13001_000.sig"
    judged_ms = best_ms(lambda: combine([scan_in(path)], Processing()), 200)
    print(f"\nOne 1024-row .sig read, spliced and judged: {judged_ms:.2f} ms")


def large_table(rows: int = 5000) -> None:
    wavelengths = range(350, 2501)
    row = ",".join(f"{value:.5f}" for value in np.random.default_rng(0).random(len(wavelengths)))
    lines = [f"id,{','.join(map(str, wavelengths))}", *(f"s{i},{row}" for i in range(rows))]
    data = "\n".join(lines).encode()
    seconds = best_ms(partial(read_table, "large.csv", data), 2) / 1000
    tracemalloc.start()
    read_table("large.csv", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"A CSV of {rows:,} × {len(wavelengths):,} ({len(data) >> 20} MB): {seconds:.1f} s "
        f"and {peak >> 20} MB beside the file's bytes"
    )


def assay_table(path: Path) -> None:
    read = partial(read_assay_sheet, path.name, path.read_bytes(), unit="pct", feet=True)
    print(f"{len(read().samples):,} intervals of assays: {best_ms(read, 3) / 1000:.1f} s")


if __name__ == "__main__":
    instrument_files = Path(os.environ["ORELIGHT_REFERENCE_DATA"]).resolve() / "instrument-files"
    warnings.simplefilter("ignore")
    logging.disable()
    # pyASDReader writes a log file into the working folder.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        contextlib.chdir(scratch),
    ):
        compare(instrument_files)
    large_table()
    assay_table(instrument_files.parent / "data/babbitt/assay.csv")
