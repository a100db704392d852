from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.calibration import activation, grading, registry
from app.calibration.repeats import in_two_sets
from app.change import changing
from app.domain.events import CLI
from app.domain.measurement import Signal
from app.domain.recipe import Recipe, recipe_id
from app.domain.sample import Sample
from app.ingest.recording import NewMeasurement, record
from app.store import search, signals
from drivers.simulator.conditions import Conditions
from drivers.simulator.ore import simulate
from models import modelfile
from models.reasons import REMEDIES
from models.training import train


@cache
def model_of_one_instrument():
    grid, rows, grades = simulate(60, seed=11)
    model = train(
        rows,
        grades,
        wavelengths_nm=grid,
        ids=[f"A{n}" for n in range(60)],
        target_name="copper",
        method="pls",
        copper_unit="pct",
        instruments=["ONE"] * 60,
        recipes=[recipe_id(Recipe())] * 60,
    )
    return modelfile.dump(model)


def test_each_refusal_has_its_reason_and_a_rescore_gives_the_same(sqlite_site):
    site, (grid, rows, grades) = sqlite_site, simulate(60, seed=11)
    model = registry.upload(site, model_of_one_instrument(), "Pit", CLI).id
    activation.activate(site, "default", activation.Activation(model=model), CLI)
    poor, rich = rows[np.argsort(grades)[[15, 50]]]
    wet = simulate(60, 11, Conditions(wetness=0.4))[1][np.argsort(grades)[15]]

    def mixed(shares):
        repeats = (poor + np.array(shares)[:, None] * (rich - poor)).astype(np.float32)
        return Signal(grid, repeats.mean(axis=0), repeats=repeats)

    def single(row=poor, **origin):
        return Signal(grid, row.astype(np.float32), **origin)

    told = {
        "nameless": single(),
        "known": single(instrument="ONE", recipe=Recipe()),
        "even": mixed([0.5] * 6),
        "patchy": mixed(np.linspace(0, 1, 6)),
        "two_rocks": mixed([0] * 4 + [1] * 6),
        "other_instrument": single(instrument="TWO"),
        "other_recipe": single(instrument="ONE", recipe=Recipe(cuts_nm=(990, 1900))),
        "wet": single(wet),
        "wrong_scale": single(100 * poor),
    }
    new = [NewMeasurement(Sample(sample_id=n), "spectrum", "file", s) for n, s in told.items()]
    ids = [each.id for each in new]
    with changing(site, CLI) as change:
        record(change, campaign := change.campaign("default"), new)
        found = {e.sample_id: e.result for e in search.by_ids(change.connection, campaign, ids)}
        blocks = signals.blocks(change.connection, ids)

    graded = {name for name, result in found.items() if result.copper_pct is not None}
    assert graded == {"nameless", "known", "even", "patchy"}
    assert [found[name].reason for name in told if name not in graded] == list(told)[4:]
    assert all(found[name].message == REMEDIES[name] for name in ("wet", "other_instrument"))
    assert found["two_rocks"].status == "bad_scan" and "two rocks" in found["two_rocks"].message
    even, patchy = (found[name].high_pct - found[name].low_pct for name in ("even", "patchy"))
    assert patchy > 1.3 * even
    # Six rocks would look the same, so the interval must suit most of the single scans.
    own = np.linspace(*np.sort(grades)[[15, 50]], 6)[1:-1]
    assert found["patchy"].low_pct < own.min() and own.max() < found["patchy"].high_pct

    again = dict(dict(grading.grade_blocks(site, {"Cu": model}, blocks))["Cu"])
    for id_, first in zip(ids, found.values(), strict=True):
        second = again[id_, 1]
        assert (second.status, second.reason) == (first.status, first.reason)
        assert second[2:5] == pytest.approx(
            (first.copper_pct, first.low_pct, first.high_pct), abs=1e-4
        )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(1, 9), st.floats(0, 0.04), st.integers(0, 99))
def test_two_rocks_are_told_from_noise_in_any_order(first, second, noise, seed):
    rng = np.random.default_rng(seed)
    one_rock = 0.4 + rng.uniform(-noise, noise, first + second)
    two = rng.permutation(one_rock + np.repeat([0, 1.0], [first, second]))
    grades = np.array([one_rock, two])
    assert in_two_sets(grades, np.full_like(grades, 0.2)).tolist() == [False, True]
