from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.clock import ManualClock
from drivers.reflectance.measurement import Processing, combine
from drivers.simulator.bench import Bench


@cache
def instrument():
    bench = Bench(ManualClock(), scan_time_s=0, seed=1, patience_s=30)
    bench.instrument.take_reference()
    return bench.instrument


@cache
def repeat(rock, number):
    return instrument().take_scan(rock)


def scans(**counts):
    return [repeat(rock, number) for rock, count in counts.items() for number in range(count)]


def judged(repeats):
    return combine(repeats, Processing())


def dimmed(scan, share):
    return replace(scan, reflectance=share * scan.reflectance, target=share * scan.target)


def later(scan, seconds):
    return replace(scan, taken_at=scan.taken_at + timedelta(seconds=seconds))


@settings(max_examples=30)
@given(st.integers(2, 8), st.integers(2, 8), st.booleans(), st.randoms())
def test_two_rocks_are_never_put_to_a_vote(first, second, with_a_slip, random):
    repeats = scans(A17=first, A18=second) + [dimmed(repeat("A17", 8), 0.5)] * with_a_slip
    spectrum = judged(random.sample(repeats, len(repeats)))
    assert (spectrum.status, spectrum.reason) == ("bad_scan", "two_rocks")
    assert all(spectrum.used)


def test_twelve_depths_under_one_name_are_refused():
    assert judged(scans(**{f"DH1_{depth}": 1 for depth in range(12)})).reason == "two_rocks"


def test_a_person_may_ask_for_many_spots():
    spots = scans(A17=1, A18=1)
    blends = [
        replace(
            spots[0], reflectance=share * spots[0].reflectance + (1 - share) * spots[1].reflectance
        )
        for share in np.linspace(0.2, 0.8, 12)
    ]
    assert judged(blends).reason == "two_rocks"
    assert combine(blends, Processing(asked_for=True)).status is None


def test_the_one_scan_of_the_rock_that_was_asked_for_is_no_slip():
    asked = Processing(asked_for=True)
    assert combine(scans(A17=1, A18=9), asked).reason == "two_rocks"
    assert combine([dimmed(repeat("A18", 9), 0.5), *scans(A18=9)], asked).status is None


@pytest.mark.parametrize(("rock", "reason"), [("A17", None), ("A18", "two_rocks")])
def test_after_a_long_pause_the_spectrum_must_be_the_same(rock, reason):
    assert judged([repeat("A17", 0), later(repeat(rock, 1), 300)]).reason == reason


def test_a_slip_and_drifting_light_are_no_second_rock():
    steady = scans(A17=12)
    assert judged(steady).status is None
    assert judged(steady[:5] + [dimmed(each, 0.97) for each in steady[5:]]).status is None
    slipped = judged([dimmed(steady[0], 0.5), *steady[1:]])
    assert (slipped.status, len(slipped.repeats), slipped.used[0]) == (None, 11, False)
