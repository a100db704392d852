"""What validation holds out together: holes, repeats and runs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from benchmarks.accuracy.conditions import drilled
from models.errors import TrainingError
from models.folds import effective_samples
from models.grouping import group_rows
from models.modelfile import dump, load
from models.report import summary
from tests.models.samples import misses, returns, sonar_model, spectra, trained

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def grouping(rows, target, ids=None, holes=None):
    ids = ids or [f"x{row}" for row in range(len(rows))]
    holes = holes or [""] * len(rows)
    options = {"grouped_by": "sample", "labelled": False, "from_the_field": True, "seed": 0}
    return group_rows(rows, target, ids, ids, holes, **options)


@pytest.mark.parametrize("by", ["hole", "run"])
def test_intervals_hold_in_new_holes_whether_or_not_the_holes_are_named(by):
    nm, rows, grade, holes = drilled(8, 1)
    _, new, actual, _ = drilled(40, 2)
    named = holes if by == "hole" else None
    model = trained(rows[:, ::6], grade, holes=named, wavelengths_nm=nm[::6], method="pls")
    assert misses(model.predict(new[:, ::6]), actual) <= 0.2
    assert model.card.figures["groups"] == pytest.approx(8, abs=1 if by == "run" else 0)
    assert f"by {by}, each of" in summary(model) and "96 rows of 96 samples" in summary(model)


@pytest.mark.parametrize("named", [0, 2, 6])
def test_samples_without_a_hole_are_grouped_by_their_runs(named):
    _, rows, grade, holes = drilled(8, 1)
    found = grouping(rows, grade, holes=[f"DH{hole}" * int(hole < named) for hole in holes])
    assert adjusted_rand_score(holes, found.numbers) > 0.9


def test_odd_spectra_and_a_table_sorted_by_grade_are_not_runs():
    rows, grade = spectra(100)
    assert grouping(rows[np.argsort(grade)], np.sort(grade)).by == "sample"
    rows[5::12] *= 5
    assert grouping(rows, grade).by == "sample"


@pytest.mark.parametrize(("count", "by"), [(4, "sample"), (5, "hole")])
def test_five_holes_are_enough_and_rows_without_one_stand_alone(count, by):
    holes = [f"DH{row % count}" for row in range(28)] + ["", ""]
    found = grouping(*spectra(30), holes=holes)
    assert found.by == by and bool(found.notes) == (by == "sample")
    assert len(set(found.numbers)) == {"sample": 30, "hole": 7}[by]


def test_five_groups_are_enough():
    groups = [str(row % 5) for row in range(30)]
    card = trained(*spectra(30), groups=groups, grouped_by="bench", method="pls").card
    assert (card.validated_by, card.figures["groups"], card.beats_mean) == ("bench", 5, True)


def test_held_out_holes_teach_nothing_and_are_reported():
    (rows, grade), holes = spectra(42), [f"DH{row // 6}" for row in range(42)]
    grade[:6] += 1
    model = trained(rows, grade, holes=holes, hold_out=["DH0"], method="pls")
    assert model.validation.ids[0] == "S6" and model.card.figures["holdout_rows"] == 6
    assert model.card.figures["holdout_bias"] == pytest.approx(1, abs=0.1)
    assert "Held-out holes DH0, 6 rows" in summary(model)
    with pytest.raises(TrainingError, match=r"hole 'DH9'.* 'DH0'"):
        trained(rows, grade, holes=holes, hold_out=["DH9"])


@pytest.mark.parametrize("sign", ["ids", "neighbouring assays", "assays and spectra", "spectra"])
def test_repeats_are_noticed(sign):
    rng, sample = np.random.default_rng(0), np.arange(20).repeat(3)
    if sign != "neighbouring assays":
        sample = rng.permutation(sample)
    rows, grade = spectra(20)
    rows = spectra(60)[0] if "spectra" not in sign else rows[sample] + rng.normal(0, 1e-5, (60, 1))
    ids = [f"A{own}_{row}" for row, own in enumerate(sample)] if sign == "ids" else None
    found = grouping(rows, rng.random(60) if sign == "spectra" else grade[sample], ids)
    assert len(set(found.numbers)) == len(set(zip(found.numbers, sample, strict=True))) == 20
    assert "repeats" in found.notes[0]


@pytest.mark.parametrize("order", [np.arange, lambda _: np.argsort(spectra(200)[1])])
def test_rounded_assays_and_a_detection_limit_are_not_repeats(order):
    rows, grade = (each[order(200)] for each in spectra(200))
    ids = [f"DH{row // 20}-{row % 20}" for row in range(200)]
    assert not grouping(rows, grade.round(2).clip(0.3), ids).notes


def test_rows_in_runs_are_validated_by_block_and_lose_their_false_confidence():
    def wandering(seed):
        steps = np.random.default_rng(seed).normal(0, 0.02, (2, 40, 8))
        return 0.5 + np.vstack(np.cumsum(steps, axis=1) - np.cumsum(steps, axis=1).mean(1)[:, None])

    model = trained(wandering(0), ["R"] * 40 + ["M"] * 40)
    figures = model.card.figures
    assert model.card.validated_by == "block" and "by block" in summary(model)
    assert figures["accuracy"] < figures["shuffled_accuracy"] - 0.1
    assert model.stages[0].predictor.confidence < 0.8
    certain = replace(model.stages[0].predictor, confidence=100)(wandering(0))
    assert certain.max() == pytest.approx(11 / 12)  # five blocks vouch for no more
    assert sonar_model().card.validated_by == "sample"


def test_three_labels_on_any_number_of_bands():
    rng, names = np.random.default_rng(0), np.array(["basalt", "crust", "nodule"])
    label = rng.permutation(np.arange(145) % 3)
    rows = rng.normal(np.eye(3, 7)[label], 0.2)
    model = load(dump(trained(rows[:45], names[label[:45]])))
    said = model.predict(rows[45:])
    assert model.card.labels == tuple(names) and model.card.beats_mean
    assert np.mean(said.labels == names[label[45:]]) > 0.9
    assert np.array_equal(said.value, said.probability) and said.probability.min() > 1 / 3


def test_a_label_found_in_one_hole_only_still_trains():
    rows, labels = returns(30)
    holes = ["M" if label == "M" else f"DH{row % 10}" for row, label in enumerate(labels)]
    assert not trained(rows, labels, holes=holes).card.beats_mean


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-9, 9)), min_size=2, max_size=40))
def test_the_effective_count_lies_between_the_groups_and_the_rows(pairs):
    groups, values = np.array(pairs).T
    assert len(set(groups)) <= effective_samples(values * 1.0, groups) <= len(pairs)
    assert effective_samples(groups * 1.0, groups) == pytest.approx(len(set(groups)))
