import numpy as np
import pytest

from drivers.simulator.bench import Bench, open_simulator
from drivers.simulator.conditions import Conditions
from drivers.simulator.ore import numbered, simulate
from drivers.simulator.scene import grade_of


def test_a_seed_gives_the_same_rocks_wet_or_shifted():
    nm, dry, grades = simulate(20, 1)
    _, wet, same = simulate(20, 1, Conditions(wetness=1))
    assert np.array_equal(grades, same)
    darkening = np.median(wet / dry, axis=0)
    assert np.interp(1980, nm, darkening) < np.interp(1650, nm, darkening) - 0.1 < 0.7

    band = (nm > 2200) & (nm < 2350)
    shifted = simulate(20, 1, Conditions(shift_nm=5))[1].mean(axis=0)[band]
    assert shifted == pytest.approx(np.interp(nm[band] + 5, nm, dry.mean(axis=0)), abs=5e-4)


def test_a_numbered_rock_is_the_same_in_a_table_of_any_length():
    assert np.array_equal(numbered(5, 1)[1], numbered(130, 1)[1][:5])


def test_the_second_instrument_has_its_own_serial_and_sees_the_rock_otherwise():
    scans = []
    for second in (False, True):
        conditions = Conditions(second_instrument=second)
        instrument = open_simulator(scan_time_s=0, seed=1, conditions=conditions)
        instrument.take_reference()
        scans.append(instrument.take_scan("A1"))
    assert [scan.serial for scan in scans] == ["SIM0001", "SIM0002"]
    assert 1.02 < np.median(scans[1].reflectance[:512] / scans[0].reflectance[:512]) < 1.1


def test_the_rock_can_be_wetted_between_scans():
    bench = Bench(scan_time_s=0, seed=1)
    bench.instrument.take_reference()
    dry = bench.instrument.take_scan("A1").reflectance
    bench.scene.conditions = Conditions(wetness=1)
    assert np.nanmedian(bench.instrument.take_scan("A1").reflectance / dry) < 0.8


def test_a_rock_named_blank_is_barren():
    assert [grade_of(name) for name in ("BLANK", "sim-Blank-3", "BLK2", "blank QC7")] == [0] * 4
    assert grade_of("Blanket-1") > 0.1
