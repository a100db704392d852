"""Time and memory of training with its validation, and the time of a prediction."""

import time
import timeit
import tracemalloc
from functools import partial

import numpy as np

from benchmarks.accuracy.scoring import heading, r2, row
from drivers.simulator.ore import simulate
from models.modelfile import load
from models.shipped import shipped
from models.training import train


def run(folder):
    wavelengths_nm, rows, copper_pct = simulate(5000, 0)
    fine_nm = np.arange(350.0, 2501.0)
    fine = np.array([np.interp(fine_nm, wavelengths_nm, spectrum) for spectrum in rows])

    def trained(table, grid_nm, method=None):
        ids, target = range(len(table)), copper_pct[: len(table)]
        return train(table, target, wavelengths_nm=grid_nm, ids=ids, target_name="", method=method)

    heading(
        "Training on simulated ore", "Rows × bands", "CPU s", "Wall s", "Peak MB, with the table"
    )
    for table, grid_nm in ((rows[:241], wavelengths_nm), (fine, fine_nm)):
        tracemalloc.start()
        cpu, wall = time.process_time(), time.perf_counter()
        trained(table, grid_nm)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        peak = (tracemalloc.get_traced_memory()[1] + table.nbytes) / 1e6
        tracemalloc.stop()
        row(f"{len(table):,} × {len(grid_nm):,}", f"{cpu:.1f}", f"{wall:.1f}", f"{peak:.0f}")

    copper, sonar = load(shipped("copper")), load(shipped("sonar"))
    answer = copper.predict(rows)
    covered = (answer.low <= copper_pct) & (copper_pct <= answer.high)
    print(
        f"\nShipped copper model on new simulated ore: R² {r2(answer.value, copper_pct):.3f}, "
        f"coverage {covered.mean():.1%}, refused {1 - answer.in_domain.mean():.1%}."
    )
    cases = {
        "Shipped copper model": (copper, rows, None),
        "The same, on a 1 nm grid": (copper, fine, fine_nm),
        "`vtelm-paper`": (trained(rows[:241], wavelengths_nm, "vtelm-paper"), rows, None),
        "Shipped sonar model": (sonar, np.tile(sonar.examples, (256, 1)), None),
    }
    heading("Prediction, CPU µs a row", "Model", "One row", "Batch of 256")
    for name, (model, table, grid_nm) in cases.items():
        cells = []
        for count in (1, 256):
            call = partial(model.predict, table[:count].astype(np.float32), grid_nm)
            best_s = min(timeit.repeat(call, timer=time.process_time, number=10, repeat=50))
            cells.append(f"{best_s / count * 1e5:.1f}")
        row(name, *cells)
