"""Which rows validation must hold out together: those of a hole, a run, a sample or a block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.dataset import check_enough, sample_numbers
from models.errors import TrainingError
from models.folds import held_out
from models.repeats import blocks, come_in_runs, repeat_names, unnamed_holes

MIN_GROUPS = 5
FOLDS = 5
MIN_FOR_RUNS = 20  # groups; fewer are about as large as blocks already


@dataclass(frozen=True, eq=False)
class Grouping:
    by: str  # as in `Card.validated_by`
    numbers: Indices  # of each row's group
    samples: Indices  # of each row's sample, which is finer where the groups are holes
    folds: list[Mask]
    notes: tuple[str, ...]

    @property
    def independent(self) -> int:
        return len(self.folds) if self.by == "block" else _count(self.numbers)


def group_rows(
    rows: Floats,
    target: Floats,
    ids: Sequence[str],
    groups: Sequence[str],
    holes: Sequence[str],
    *,
    grouped_by: str,
    labelled: bool,
    from_the_field: bool,
    seed: int,
) -> Grouping:
    """`groups` has a name for every row. `holes` is empty for a row whose hole isn't known.

    Rows `from_the_field` may come from holes though none is named.
    """
    own = [f"{group}\n{id_}" for group, id_ in zip(groups, ids, strict=True)]
    check_enough(_count(sample_numbers(rows, own)), len(rows))
    named, by, notes = sample_numbers(rows, groups), grouped_by, []
    if _count(named) < MIN_GROUPS:
        raise TrainingError(
            f"too few samples: {_count(named)} in {len(rows)} rows, since the rows of one "
            f"{grouped_by} count once. Validation takes at least {MIN_GROUPS}"
        )
    names = [named.astype(str).tolist(), *repeat_names(rows, ids, None if labelled else target)]
    numbers = sample_numbers(rows, *names)
    if _count(numbers) < _count(named):
        if _count(numbers) < MIN_GROUPS:
            check_enough(_count(numbers), len(rows))
        notes.append(
            "Some rows look like repeats of one sample, by their ids, values or spectra, so "
            f"validation kept them together: {_count(numbers)} groups, not {_count(named)}."
        )
    samples = numbers if grouped_by == "sample" else sample_numbers(rows, own, *names[1:])
    if known := len(set(holes) - {""}):
        by_hole = sample_numbers(rows, *names, holes)
        if _count(by_hole) < MIN_GROUPS:  # a chance likeness must not cost the holes
            by_hole = sample_numbers(rows, groups, holes)
        if min(known, _count(by_hole)) >= MIN_GROUPS:
            numbers, by = by_hole, "hole"
        else:
            notes.append(
                f"Validation by hole takes {MIN_GROUPS} separate holes, and there are "
                f"{min(known, _count(by_hole))}. Expect larger errors in a new hole."
            )
    if from_the_field and not labelled and grouped_by == "sample" and not all(holes):
        by_run = _with_unnamed_holes(rows, target, numbers, holes)
        if MIN_GROUPS <= _count(by_run) < _count(numbers):
            numbers, by = by_run, "hole" if by == "hole" else "run"
            notes.append(
                "Samples that name no hole come in runs of like spectra, as if from one hole after "
                "another, so validation held out whole runs. Name their holes if you know them."
            )
    if (
        labelled
        and by != "hole"
        and _count(numbers) >= MIN_FOR_RUNS
        and come_in_runs(rows, target, numbers)
    ):
        block = blocks(target, numbers, FOLDS)
        notes.append("Neighbouring rows are alike, so validation held out whole runs of them.")
        return Grouping("block", numbers, samples, [block == n for n in set(block)], tuple(notes))
    folds = held_out(numbers, FOLDS, np.random.default_rng(seed), target)
    return Grouping(by, numbers, samples, folds, tuple(notes))


def _with_unnamed_holes(
    rows: Floats, target: Floats, numbers: Indices, holes: Sequence[str]
) -> Indices:
    """The groups, joined by their holes or, where they name none, by the runs that they are in."""
    if (runs := unnamed_holes(rows, target, numbers)) is None:
        return numbers
    unnamed = ["" if hole else str(run) for hole, run in zip(holes, runs.tolist(), strict=True)]
    return sample_numbers(rows, numbers.astype(str).tolist(), unnamed, holes)


def _count(numbers: Indices) -> int:
    return len(np.unique(numbers))
