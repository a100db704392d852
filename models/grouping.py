"""Which rows validation must hold out together: those of a hole, a sample or a block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.dataset import check_enough, sample_numbers
from models.errors import TrainingError
from models.folds import held_out
from models.repeats import blocks, come_in_runs, repeat_names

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


def group_rows(
    rows: Floats,
    target: Floats,
    ids: Sequence[str],
    groups: Sequence[str],
    holes: Sequence[str],
    *,
    grouped_by: str,
    labelled: bool,
    seed: int,
) -> Grouping:
    """`groups` has a name for every row. `holes` is empty for a row whose hole isn't known."""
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


def _count(numbers: Indices) -> int:
    return len(np.unique(numbers))
