"""Turn the held-out answers into a model's validation record and its figures."""

from dataclasses import replace

import numpy as np

from models.arrays import Floats, Mask
from models.card import Validation
from models.chebyshev import headline, likeliest
from models.figures import classification_figures, error_figures, regression_figures
from models.folds import held_out
from models.grouping import Grouping
from models.leaving_out import vouched_range
from models.model import Model
from models.reasons import LARGEST
from models.validation import Plan, Tested

SUSPECT_HALF_WIDTHS = 2.0  # about 3.3 standard deviations
SUSPECT_PROBABILITY = 0.05
EXAMPLES = 3


def appraise(
    plan: Plan,
    tested: Tested,
    grouping: Grouping,
    ids: tuple[str, ...],
    groups: tuple[str, ...],
    labelled: bool,
) -> tuple[Validation, dict[str, float]]:
    data, actual, answer = plan.data, plan.data.target, tested.answer
    if labelled:
        predicted, called = headline(answer), likeliest(answer)
        low, high = np.full((2, len(actual)), np.nan)
        errors = 1 - answer[actual.astype(np.intp), np.arange(len(actual))]
        suspect = errors > 1 - SUSPECT_PROBABILITY
    else:
        (predicted, low, high), called = answer, None
        errors = np.abs(predicted - actual)
        suspect = errors > SUSPECT_HALF_WIDTHS * np.maximum(high - predicted, predicted - low)
    suspect |= ~tested.accepted
    suspects = tuple(
        dict.fromkeys(ids[r] for r in np.argsort(-errors, kind="stable") if suspect[r])
    )
    refused = np.flatnonzero(~tested.accepted)
    held = Validation(ids, groups, actual, predicted, low, high, suspects, refused, called)
    if labelled:
        figures = classification_figures(actual, answer, tested.accepted, data.groups)
    else:
        figures = regression_figures(held, tested.baseline, data.groups, plan.folds)
    samples = len(np.unique(grouping.samples))
    figures |= {"rows": len(actual), "samples": samples, "groups": grouping.independent}
    if grouping.by == "block":
        figures["shuffled_accuracy"] = _shuffled_accuracy(plan)
    return held, {name: float(value) for name, value in figures.items()}


def _shuffled_accuracy(plan: Plan) -> float:
    """The flattering figure that other programs report, for comparison."""
    data, rng, right = plan.data, np.random.default_rng(plan.seed), 0
    for out in held_out(data.groups, len(plan.folds), rng, data.target):
        right += (likeliest(plan.fit(data[~out], rng)(data.rows[out])) == data.target[out]).sum()
    return right / len(data.rows)


def within_range(model: Model, over_range: Floats, at_least: Floats) -> Model:
    """The model, refusing values beyond those it can vouch for, given the rows over range."""
    held, said = model.validation, model.predict(over_range)
    values = said.value[said.in_domain] if len(over_range) else None
    lowest, highest = vouched_range(held.actual, held.predicted[held.accepted], values)
    accepted = held.accepted & (held.predicted >= lowest) & (held.predicted <= highest)
    errors = error_figures(held.actual, held.predicted, held.low, held.high, accepted)
    card = replace(model.card, lowest=lowest, highest=highest, figures=model.card.figures | errors)
    graded = said.in_domain & (said.value >= lowest) & (said.value <= highest)
    rich = np.vstack([at_least, np.where(graded, [said.low, said.high], [[-LARGEST], [LARGEST]])])
    held = replace(held, refused=np.flatnonzero(~accepted), over_range=rich if rich.size else None)
    return replace(model, card=card, validation=held)


def tested_on(model: Model, rows: Floats, actual: Floats) -> Model:
    """The model, with figures named `holdout_…` for rows that had no part in it."""
    said = model.predict(rows)
    scored = np.isfinite(said.value)
    figures = {"rows": float(len(rows))}
    if model.card.labels and scored.any():
        truth = np.array(model.card.labels)[actual.astype(np.intp)]
        figures["accuracy"] = float(np.mean((np.array(said.labels) == truth)[scored]))
    elif scored.any():
        value, low, high = said.value[scored], said.low[scored], said.high[scored]
        figures |= error_figures(actual[scored], value, low, high, said.in_domain[scored])
    figures["refused"] = float(1 - said.in_domain.mean())
    named = {f"holdout_{name}": value for name, value in figures.items()}
    return replace(model, card=replace(model.card, figures=model.card.figures | named))


def typical_rows(rows: Floats, bands: Floats, accepted: Mask) -> Floats:
    """A few rows, far enough from the domain's edge that rounding can't tip them out."""
    distance = np.abs(bands - bands.mean(axis=0)).sum(axis=1)
    typical = np.lexsort((distance, ~accepted))[:EXAMPLES]
    return np.nan_to_num(rows[typical], posinf=0, neginf=0).clip(-1e30, 1e30).astype(np.float32)
