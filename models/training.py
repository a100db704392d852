"""Train a model on a table, with the validation that says how far to trust it."""

from collections.abc import Callable, Sequence
from itertools import compress, count

import numpy as np
from threadpoolctl import threadpool_limits

from models import dataset, leaving_out
from models.appraisal import appraise, tested_on, typical_rows, within_range
from models.arrays import Floats, Mask
from models.card import COPPER, Card, LeftOut, Unit
from models.conditions.rescans import Rescans, match_rescans
from models.errors import TrainingError
from models.figures import shows_skill
from models.grid import grid_key
from models.grouping import group_rows
from models.importance import important_spans
from models.methods.catalogue import CLASSIFIERS, METHODS, REGRESSORS, method_named
from models.model import Model
from models.staging import fit_stages, usual_regime
from models.validation import Plan

__all__ = ["CLASSIFIERS", "METHODS", "REGRESSORS", "Rescans", "train"]


def train(
    rows: Floats,
    target: Floats | Sequence[str],
    *,
    wavelengths_nm: Floats | None,
    ids: Sequence[str],
    target_name: str,
    groups: Sequence[str] | None = None,
    grouped_by: str = "sample",
    holes: Sequence[str] | None = None,
    hold_out: Sequence[str] = (),
    at_least: Mask | None = None,
    skip_missing: bool = False,
    rescans: Sequence[Rescans] = (),
    instruments: Sequence[str] | None = None,
    recipes: Sequence[str] | None = None,
    left_out: Sequence[LeftOut] = (),
    method: str | None = None,
    copper_unit: Unit | None = None,
    analyte: str | None = None,
    unit: Unit | None = None,
    simulated: bool = False,
    provenance: str = "",
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Model:
    """Fit rows × bands to numbers or to labels. docs/methods.md has the rules.

    `groups`, `holes`, `instruments` and `recipes` have one name a row, which is empty if unknown.
    `at_least` marks targets that are only lower bounds. A missing target (NaN or "") is an error
    unless `skip_missing`. `left_out` is what the caller left out, for the card.
    `progress(done, total)` is called after each fit, and may raise to cancel the training.
    """
    table, column = np.asarray(rows, np.float64), np.asarray(target)
    grid = None if wavelengths_nm is None else np.array(wavelengths_nm, np.float64)
    ids, groups, holes, instruments, recipes = (
        ("",) * len(table) if names is None else tuple("" if n is None else str(n) for n in names)
        for names in (ids, groups, holes, instruments, recipes)
    )
    at_least = np.zeros(len(table), bool) if at_least is None else np.asarray(at_least, bool)
    dataset.check_shape(table, grid, column, ids, groups, holes, instruments, recipes, at_least)
    groups = tuple(name or own for name, own in zip(groups, ids, strict=True))
    analyte, unit = _analyte(copper_unit, analyte, unit)
    missing = dataset.is_blank(column) & skip_missing
    parts = leaving_out.part_rows(
        ids, target_name, missing=missing, at_least=at_least, holes=holes, hold_out=hold_out
    )

    def taught(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(compress(names, parts.taught))

    known, classify = tuple(compress(ids, ~missing)), _must_classify(method, unit, at_least)
    every = np.full(len(table), np.nan)
    every[~missing], labels = dataset.read_target(column[~missing], target_name, known, classify)
    if analyte and unit:
        dataset.check_grades(every, ids, analyte, unit)
    actual, rows = every[parts.taught], table if parts.taught.all() else table[parts.taught]
    dataset.check_varies(actual, target_name)
    usable, signal = dataset.read_bands(rows, grid, taught(ids), labels)
    spectral = None if signal == "unitless" and labels else grid
    used, pairs, unmatched = match_rescans(rescans, table, spectral, usable, ids, groups)
    bands, nm = rows[:, used], None if spectral is None else spectral[used]
    method = method or ("socpnn-g" if labels else "vtelm")
    done = count()

    def step() -> None:
        if progress:
            progress(next(done), (1 + len(pairs)) * (len(grouping.folds) + 1))

    # The matrices are small, so more threads only stall on a busy machine and change the rounding.
    with threadpool_limits(1):
        names = (taught(ids), taught(groups), taught(holes))
        regime = usual_regime(bands, nm, signal)
        grouping = group_rows(
            bands,
            actual,
            *names,
            grouped_by=grouped_by,
            labelled=bool(labels),
            from_the_field=regime.nm is not None and not regime.absorbance,
            seed=seed,
        )
        data = dataset.Dataset(bands, actual, grouping.numbers, None if grid is None else used)
        dataset.check_labels(actual, grouping.samples, labels)
        fit, floor = method_named(method, len(labels)), 0.0 if unit else -np.inf
        plan = Plan(data, grouping.folds, grouping.independent, fit, seed, floor, step)
        step()
        staged = fit_stages(plan, regime, pairs, labelled=bool(labels))
        held, figures = appraise(
            plan, staged.usual, grouping, taught(ids), taught(groups), bool(labels)
        )
        spectrum = regime.nm
        important = () if spectrum is None else important_spans(staged.stages[0], bands, spectrum)

    instruments, few_instruments = leaving_out.covered(
        "instrument", taught(instruments), held.groups
    )
    recipes, few_recipes = leaving_out.covered("recipe", taught(recipes), held.groups)
    unusable = np.setdiff1d(np.arange(rows.shape[1]), usable)
    card = Card(
        method=method,
        task="classification" if labels else "regression",
        target=target_name,
        copper_unit=unit if analyte == COPPER else None,
        signal=signal,
        simulated=simulated or any(name.startswith("SIM-") for name in ids),
        labels=labels,
        beats_mean=shows_skill(figures),
        bands=rows.shape[1],
        provenance=provenance,
        figures=figures,
        analyte=analyte,
        unit=unit,
        instruments=_with_rescanned(instruments, [each.instrument for each in rescans]),
        recipes=_with_rescanned(recipes, [each.recipe for each in rescans]),
        conditions=staged.conditions,
        left_out=(
            *left_out,
            *parts.left_out,
            *unmatched,
            *leaving_out.unused_bands(grid, unusable, "that are blank or noise"),
            *leaving_out.unused_bands(grid, np.setdiff1d(usable, used), "that rescans lack"),
        ),
        important=important,
        validated_by=grouping.by,
        notes=(*grouping.notes, *few_instruments, *few_recipes),
        held_out_holes=tuple(dict.fromkeys(hold_out)),
    )
    grids = tuple(
        grid_key(each.wavelengths_nm) for each in rescans if each.wavelengths_nm is not None
    )
    examples = typical_rows(rows, bands, held.accepted)
    model = Model(card, grid, used, staged.stages, held, examples, staged.router, grids)
    if not labels:
        model = within_range(model, table[parts.over_range], every[parts.over_range])
    if parts.held_out.any():
        model = tested_on(model, table[parts.held_out], every[parts.held_out])
    return model


def _with_rescanned(covered: Sequence[str], rescanned: list[str]) -> tuple[str, ...]:
    """A model whose own rows name no instrument or recipe goes on judging by the spectrum alone."""
    return tuple(dict.fromkeys(filter(None, [*covered, *rescanned]))) if covered else ()


def _analyte(
    copper_unit: Unit | None, analyte: str | None, unit: Unit | None
) -> tuple[str | None, Unit | None]:
    if copper_unit:
        if analyte not in (None, COPPER) or unit not in (None, copper_unit):
            raise TrainingError("give either a copper unit, or an analyte and its unit")
        analyte, unit = COPPER, copper_unit
    if bool(analyte) != bool(unit):
        raise TrainingError("an analyte and its unit go together, such as Mo and ppm")
    if unit and unit not in dataset.PURE:
        raise TrainingError(f"the unit must be pct or ppm, not {unit!r}")
    return (COPPER if analyte.casefold() == "cu" else analyte, unit) if analyte else (None, None)


def _must_classify(method: str | None, unit: str | None, at_least: Mask) -> bool | None:
    if method is not None and method not in METHODS:
        raise TrainingError(f"there is no method {method!r}. Choose from {', '.join(METHODS)}")
    if (unit or at_least.any()) and method in CLASSIFIERS:
        raise TrainingError(
            f"{method} predicts labels, so it can't have a copper unit, an analyte or lower bounds"
        )
    return method in CLASSIFIERS if method or unit or at_least.any() else None
