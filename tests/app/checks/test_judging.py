"""The rules by which checks and certificates pass or fail."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.checks import accuracy, standards
from app.checks.points import Analyte, point_of
from app.domain.assay import Assay
from app.domain.hold import Moment, hold_on
from app.store.readings import Reading

SD = 0.1


def reading(value, id_="", taken_at=None):
    graded = ("model", "ok", None, value, value - 1.645 * SD, value + 1.645 * SD)
    return Reading(id_, taken_at, None, "", "", "standard", "STD", None, *graded)


def share_warned(shift, count, batches):
    errors = np.random.default_rng(0).normal(shift, SD, (batches, count)).tolist()
    points = ([point_of(reading(1), Analyte(), Assay(1 + e)) for e in own] for own in errors)
    return np.mean([bool(accuracy.faults(each, Analyte(), "these")) for each in points])


def test_the_accuracy_rules_seldom_cry_wolf_and_seldom_miss_a_shift():
    assert share_warned(0, accuracy.RECENT, 400) <= 0.01
    assert share_warned(1.5 * SD, accuracy.RECENT, 400) >= 0.99
    assert share_warned(0.3 * SD, 2000, 2) == 0


@given(st.lists(st.sampled_from(["good", "bad", "rock"]), max_size=12), st.randoms())
def test_rock_is_held_unless_the_checks_on_both_sides_are_good_in_any_order_of_import(day, random):
    ids = random.sample([f"{n:02}" for n in range(len(day))], len(day))
    scans = [Moment(id_, f"T{at:02}") for at, id_ in enumerate(ids)]
    checks = [
        reading(1 if what == "good" else 2, scan.id, scan.taken_at)
        for what, scan in zip(day, scans, strict=True)
        if what != "rock"
    ]
    holds = standards.holds_of(standards.judge(checks, {"std": 1}, 0))
    for at in (at for at, what in enumerate(day) if what == "rock"):
        sides = (day[:at][::-1], day[at:])
        nearest = [next((what for what in side if what != "rock"), None) for side in sides]
        assert bool(hold_on(holds, scans[at], "model")) == ("bad" in nearest)


@given(
    st.lists(st.sampled_from([0.9, 1, 1.1, 1.25, 2]), max_size=10),
    st.sampled_from([{}, {"STD": 1}]),
)
def test_no_later_reading_changes_a_verdict(values, certified):
    readings = [reading(value, str(n)) for n, value in enumerate(values)]
    assert standards.judge(readings, certified, 0)[:-1] == standards.judge(
        readings[:-1], certified, 0
    )
