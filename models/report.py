"""A model's validation as text."""

import re

import numpy as np

from models.model import Model

MAX_SUSPECTS_SHOWN = 20
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def summary(model: Model) -> str:
    """Plain ASCII but for the user's own names, so that any terminal can show it."""
    card, figures, suspects = model.card, model.card.figures, model.validation.suspects
    baseline = "the majority label" if card.labels else "the mean"
    lines = [
        f"{card.method} model of {target_words(model)}" + (", on SIMULATED data" * card.simulated),
        f"{figures['rows']:.0f} rows of {figures['samples']:.0f} samples; {card.signal}; "
        f"{len(model.used)} of {card.bands} bands used{_left_out(model)}",
        "",
        "Cross-validation, each sample predicted by a model that never saw it:",
        *(_classification_lines(model) if card.labels else _regression_lines(model)),
        f"  Refused as out of domain: {figures['refused']:.1%} of held-out rows",
        "",
        f"The model beats predicting {baseline}."
        if card.beats_mean
        else f"The model does not beat {baseline} by more than chance, so it can't be activated. "
        "Check the target, or add samples.",
    ]
    if suspects:
        more = len(suspects) - MAX_SUSPECTS_SHOWN
        lines.append(
            "Suspect samples (far from their laboratory value, or unlike the rest): "
            + ", ".join(suspects[:MAX_SUSPECTS_SHOWN])
            + (f" and {more} more" if more > 0 else "")
        )
    else:
        lines.append("Suspect samples: none")
    return "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)


def _regression_lines(model: Model) -> list[str]:
    figures = model.card.figures
    mean_r2 = 1 - figures["mean_rmse"] ** 2 / model.validation.actual.var()
    table = [
        (model.card.method, figures["r2"], figures["rmse"]),
        ("PLS", figures["pls_r2"], figures["pls_rmse"]),
        ("the mean", mean_r2, figures["mean_rmse"]),
    ]
    return [
        f"  {'':<12}{'R2':>8}{'RMSE':>11}",
        *(f"  {name:<12}{r2:>8.3f}{rmse:>11.4g}" for name, r2, rmse in table),
        f"  Bias {figures['bias']:.3g}, slope {figures['slope']:.3f}, RPD {figures['rpd']:.2f}",
        f"  Coverage of the 90% interval: {figures['coverage']:.1%}",
    ]


def _classification_lines(model: Model) -> list[str]:
    figures = model.card.figures
    table = [
        (model.card.method, figures["accuracy"], figures["brier"]),
        ("the majority", figures["majority"], figures["majority_brier"]),
    ]
    return [
        f"  {'':<16}{'Accuracy':>9}{'Brier':>8}",
        *(f"  {name:<16}{accuracy:>9.1%}{brier:>8.3f}" for name, accuracy, brier in table),
    ]


def target_words(model: Model) -> str:
    card = model.card
    detail = (
        " or ".join(card.labels) or {"pct": "% Cu", "ppm": "ppm Cu", None: ""}[card.copper_unit]
    )
    return f"{card.target} ({detail})" if detail else card.target


def _left_out(model: Model) -> str:
    unused = np.setdiff1d(np.arange(model.card.bands), model.used)
    if model.wavelengths_nm is None or not len(unused):
        return ""
    runs = np.split(model.wavelengths_nm[unused], np.flatnonzero(np.diff(unused) > 1) + 1)
    return f" (blank or noise: {', '.join(f'{run[0]:.0f}-{run[-1]:.0f}' for run in runs)} nm)"
