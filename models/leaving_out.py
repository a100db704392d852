"""Sort a table's rows into those that teach a model and those left out, with the reason."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices, Mask
from models.card import LeftOut
from models.dataset import MIN_SAMPLES, listed
from models.errors import TrainingError

MIN_SAMPLES_OF_A_SOURCE = 5
OVERSHOOT = 0.25  # of the assays' range: how far beyond it a model vouches for a value
OVER_RANGE_SHARE = 0.05  # of the rows that get a grade


@dataclass(frozen=True, eq=False)
class Parts:
    taught: Mask
    over_range: Mask
    held_out: Mask
    left_out: tuple[LeftOut, ...]


def part_rows(
    ids: Sequence[str],
    name: str,
    *,
    missing: Mask,
    at_least: Mask,
    holes: Sequence[str],
    hold_out: Sequence[str],
) -> Parts:
    if missing.all():
        raise TrainingError(f"the target {name!r} is missing in every row")
    if unknown := [hole for hole in hold_out if not hole or hole not in holes]:
        known = sorted(set(holes) - {""})
        raise TrainingError(
            f"no row is in the hole {listed(unknown)}, so it can't be held out. "
            + (f"The holes are {listed(known)}" if known else "No row names a hole")
        )
    over_range = at_least & ~missing
    held_out = np.isin(holes, list(hold_out)) & ~missing & ~over_range
    causes = {
        f"in which {name!r} is missing": missing,
        "whose assays are over range, and so only lower bounds": over_range,
        "in the holes held out as a test": held_out,
    }
    left_out = tuple(
        LeftOut(
            f"Left out {rows.sum()} of {len(ids)} rows, {why}.",
            tuple(dict.fromkeys(ids[row] for row in np.flatnonzero(rows).tolist())),
        )
        for why, rows in causes.items()
        if rows.any()
    )
    taught = ~(missing | over_range | held_out)
    if left_out and taught.sum() < MIN_SAMPLES:
        raise TrainingError(
            f"too few samples: {taught.sum()}, and a model takes at least {MIN_SAMPLES}. "
            + " ".join(each.why for each in left_out)
        )
    return Parts(taught, over_range, held_out, left_out)


def covered(kind: str, names: Sequence[str], ids: Sequence[str]) -> tuple[list[str], list[str]]:
    """The instruments or recipes that enough samples came from, and a note on each of the rest."""
    counts = Counter(name for name, _ in set(zip(names, ids, strict=True)))
    enough = min(MIN_SAMPLES_OF_A_SOURCE, max(counts.values()))
    named = sorted(set(counts) - {""})
    known = [name for name in named if counts[name] >= enough]
    outcome = (
        "too few to cover it, so its scans get no grade."
        if known
        else f"and most name no {kind}. So the model can't tell one {kind} from another, and "
        "judges every scan by its spectrum alone."
    )
    return known, [
        f"Only {counts[name]} of the samples came from the {kind} {name}, {outcome}"
        for name in named
        if name not in known
    ]


def vouched_range(
    actual: Floats, predicted: Floats, over_range: Floats | None
) -> tuple[float, float]:
    """The least and the greatest value to give, from the held-out rows' and the over-range rows'.

    A model that never saw rich rock grades it too low. So where assays were over range, it stops at
    the richest that it saw, or lower, where such rock begins to turn up among its answers.
    """
    margin = OVERSHOOT * np.ptp(actual)
    if over_range is None:
        return float(actual.min() - margin), float(actual.max() + margin)
    values = np.r_[predicted, over_range]
    order = np.argsort(values, kind="stable")
    share = np.cumsum(order >= len(predicted)) / np.arange(1, len(order) + 1)
    fine = np.flatnonzero((share <= OVER_RANGE_SHARE) & (order < len(predicted)))
    top = values[order[fine[-1]]] if len(fine) else actual.min()
    return float(actual.min() - margin), float(min(actual.max(), top))


def unused_bands(nm: Floats | None, unused: Indices, why: str) -> list[LeftOut]:
    if not len(unused):
        return []
    where = ""
    if nm is not None:
        runs = np.split(nm[unused], np.flatnonzero(np.diff(unused) > 1) + 1)
        where = f": {', '.join(f'{run[0]:.0f}-{run[-1]:.0f}' for run in runs)} nm"
    return [LeftOut(f"Left out {len(unused)} bands {why}{where}.")]
