import numpy as np

from drivers.simulator.ore import simulate
from models.modelfile import load
from models.shipped import shipped


def test_the_copper_model_grades_new_simulated_ore():
    model = load(shipped("copper"))
    wavelengths_nm, rows, copper_pct = simulate(400, 1)
    answer = model.predict(rows)
    assert model.card.simulated and model.card.beats_mean and model.card.copper_unit == "pct"
    assert np.array_equal(model.wavelengths_nm, wavelengths_nm)
    assert 1 - np.mean((answer.value - copper_pct) ** 2) / copper_pct.var() > 0.85
    assert answer.in_domain.mean() >= 0.98
    assert np.mean((answer.low <= copper_pct) & (copper_pct <= answer.high)) > 0.86


def test_the_copper_model_grades_a_blank_near_zero():
    said = load(shipped("copper")).predict(simulate(100, 3, richness=0)[1])
    assert said.in_domain.mean() >= 0.98 and said.value.max() < 0.1
    assert np.mean(said.low == 0) >= 0.88  # as a 90% interval should


def test_the_copper_model_takes_a_table_exported_at_five_nanometres():
    model = load(shipped("copper"))
    wavelengths_nm, rows, _ = simulate(50, 2)
    grid_nm = np.arange(350.0, 2501.0, 5.0)
    answer = model.predict(np.array([np.interp(grid_nm, wavelengths_nm, r) for r in rows]), grid_nm)
    own = model.predict(rows)
    assert answer.in_domain.mean() >= 0.95
    assert np.mean((own.low <= answer.value) & (answer.value <= own.high)) >= 0.9


def test_the_sonar_model_refuses_silence_noise_and_other_scales():
    model = load(shipped("sonar"))
    noise = np.random.default_rng(0).uniform(size=(50, 60))
    others = np.vstack([noise, *(model.examples * scale for scale in (0, 0.1, 0.5, 2, 100))])
    answer = model.predict(others)
    assert model.is_sonar and not model.card.simulated
    assert not answer.in_domain.any() and not answer.problems
