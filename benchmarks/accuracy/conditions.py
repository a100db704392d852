"""Confident misses after calibration: a changed instrument, wet soil, new holes and new runs."""

from collections import Counter, defaultdict

import numpy as np

from benchmarks.accuracy import changes, tasks
from benchmarks.accuracy.scoring import Tally, heading, row, shuffled_folds, trained
from drivers.simulator.conditions import Conditions
from drivers.simulator.ore import simulate
from models.selection import choose_for_rescans
from models.training import Rescans

SEEDS = range(11, 21)
ASSAYS, NEW = 120, 200
SAMPLES_A_HOLE = 12
LIKENESS = 0.95  # the share of the variance that a hole's samples have in common
SIMULATED = {"Soaked": Conditions(wetness=0.8), "Second unit": Conditions(second_instrument=True)}


def simulated_ore():
    heading(f"Simulated ore, {ASSAYS} assays", "After calibration", *Tally.COLUMNS, "Main reason")
    cases = {"Unchanged": changes.unchanged} | changes.SLIGHT | changes.BETWEEN | changes.GROSS
    tallies, reasons = defaultdict(Tally), defaultdict(Counter)

    def add(name, said, actual):
        tallies[name].add(said, actual)
        reasons[name].update(said.reasons.values())

    for seed in SEEDS:
        nm, rows, copper_pct = simulate(ASSAYS, seed)
        _, new, actual = simulate(NEW, 1000 + seed)
        model = trained(rows, copper_pct, nm, copper_unit="pct")
        for name, change in cases.items():
            add(name, model.predict(change(new, nm)), actual)
        chosen = choose_for_rescans(rows, 5)
        for name, conditions in SIMULATED.items():
            rescans = Rescans(name, chosen, simulate(ASSAYS, seed, conditions)[1][chosen])
            taught = trained(rows, copper_pct, nm, copper_unit="pct", rescans=[rescans])
            changed = simulate(NEW, 1000 + seed, conditions)[1]
            add(name, model.predict(changed), actual)
            add(f"{name}, with 5 rescans", taught.predict(changed), actual)
    for name, tally in tallies.items():
        main = [
            f"{word}, {n / reasons[name].total():.0%}" for word, n in reasons[name].most_common(1)
        ]
        row(name, *tally.cells(), *main or [""])


def wet_soil(folder):
    heading("Real soil, carbon %", "Scanned", "Rescans", *Tally.COLUMNS)
    states = {
        state: tasks.spectra(folder, f"wet_soil/{state}.csv.gz", "carbon_pct", "id")
        for state in ("dry", "wet", "one_day")
    }
    (dry, nm), tallies = states["dry"], defaultdict(Tally)
    for out in shuffled_folds(dry, 5, range(3)):
        chosen = choose_for_rescans(dry.rows[~out], 10)
        for given in ((), ("wet",), ("one_day",), ("wet", "one_day")):
            rescans = [Rescans(each, chosen, states[each][0].rows[~out][chosen]) for each in given]
            model = trained(dry.rows[~out], dry.target[~out], nm, rescans=rescans)
            for state, (data, _) in states.items():
                tallies[state, given].add(model.predict(data.rows[out]), data.target[out])
    for (state, given), tally in tallies.items():
        row(state, " and ".join(given) or "none", *tally.cells())


def drilled(count, seed):
    """Simulated holes. Each sample is mostly its hole's rock, and errs in the way its hole does."""
    rng, size = np.random.default_rng(seed), count * SAMPLES_A_HOLE
    nm, rows, copper_pct = simulate(size + count, seed)
    holes = np.arange(count).repeat(SAMPLES_A_HOLE)
    shared, own = np.sqrt([LIKENESS, 1 - LIKENESS])

    def mixed(values):
        return (shared * values[size + holes] + own * values[:size]) / (shared + own)

    unseen = mixed(rng.normal(0, 0.1, size + count))  # copper that the spectrum doesn't show
    return nm, mixed(rows), (mixed(copper_pct) + unseen).clip(0), holes


def new_holes():
    columns = ("Holes", "Given", "Confident misses in the report", *Tally.COLUMNS)
    heading("New simulated holes", *columns)
    for count in (5, 10, 20):
        for given in ("named", "unnamed, in order", "unnamed, shuffled"):
            tally, reported = Tally(), []
            for seed in SEEDS:
                nm, rows, copper_pct, holes = drilled(count, seed)
                named = holes if given == "named" else None
                if "shuffled" in given:
                    order = np.random.default_rng(seed).permutation(len(rows))
                    rows, copper_pct = rows[order], copper_pct[order]
                model = trained(rows, copper_pct, nm, holes=named, copper_unit="pct")
                _, new, actual, _ = drilled(20, 1000 + seed)
                tally.add(model.predict(new), actual)
                reported.append(model.card.figures["confident_misses"])
            row(str(count), given, f"{np.mean(reported):.0%}", *tally.cells())


def later_batches(folder):
    heading("Real sets, on a later batch", "Held out", *Tally.COLUMNS)
    for name, column, held, what in (
        ("Wheat kernels, protein %", "split", ["test"], "Wheat: other varieties, two months later"),
        ("Cassava, beta-carotene", "year", None, "Cassava: each year in turn"),
    ):
        task, tally = tasks.REGRESSION[name], Tally()
        (data, nm), batches = tasks.spectra(folder, *task), tasks.read_columns(folder, task[0])
        for batch in held or np.unique(batches[column]):
            out = batches[column] == batch
            model = trained(data.rows[~out], data.target[~out], nm)
            tally.add(model.predict(data.rows[out]), data.target[out])
        row(what, *tally.cells())


def run(folder):
    simulated_ore()
    wet_soil(folder)
    new_holes()
    later_batches(folder)
