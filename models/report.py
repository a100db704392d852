"""A model's validation as text."""

import re

from models.card import Card
from models.figures import SURE, calls_at
from models.model import Model

MAX_SUSPECTS_SHOWN = 20
MAX_IDS_SHOWN = 5
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def summary(model: Model, cutoff: float | None = None) -> str:
    """Plain ASCII but for the user's own names, so that any terminal can show it.

    `cutoff` is in the target's own unit.
    """
    card, figures, suspects = model.card, model.card.figures, model.validation.suspects
    baseline = "the majority label" if card.labels else "the mean"
    lines = [
        f"{card.method} model of {target_words(model)}" + (", on SIMULATED data" * card.simulated),
        f"{figures['rows']:.0f} rows of {figures['samples']:.0f} samples; {card.signal}; "
        f"{len(model.used)} of {card.bands} bands used",
        *card.notes,
        "",
        f"{validation_words(card)}:",
        *(_classification_lines(card) if card.labels else _regression_lines(model, cutoff)),
        f"  Refused as out of domain: {figures['refused']:.1%} of held-out rows",
        *_hold_out_lines(card),
        "",
        f"The model beats predicting {baseline}."
        if card.beats_mean
        else f"The model does not beat {baseline} by more than chance, so it can't be activated. "
        "Check the target, or add samples.",
        "Suspect samples (far from their laboratory value, or unlike the rest): "
        + _some(suspects, MAX_SUSPECTS_SHOWN)
        if suspects
        else "Suspect samples: none",
        *(f"{each.why} {_some(each.ids, MAX_IDS_SHOWN)}".strip() for each in card.left_out),
        *_scope_lines(card),
    ]
    return "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)


def target_words(model: Model) -> str:
    card = model.card
    unit = f"{'%' if card.unit == 'pct' else card.unit} {card.analyte}" if card.unit else ""
    detail = " or ".join(card.labels) or unit
    return f"{card.target} ({detail})" if detail else card.target


def validation_words(card: Card) -> str:
    count = card.figures.get("groups", card.figures["samples"])
    return (
        f"Cross-validation by {card.validated_by}, "
        f"each of {count:.0f} predicted by a model that never saw it"
    )


def _regression_lines(model: Model, cutoff: float | None) -> list[str]:
    figures = model.card.figures
    mean_r2 = 1 - figures["mean_rmse"] ** 2 / model.validation.actual.var()
    table = [
        (model.card.method, figures["r2"], figures["rmse"]),
        ("PLS", figures["pls_r2"], figures["pls_rmse"]),
        ("the mean", mean_r2, figures["mean_rmse"]),
    ]
    lines = [
        f"  {'':<12}{'R2':>8}{'RMSE':>11}",
        *(f"  {name:<12}{r2:>8.3f}{rmse:>11.4g}" for name, r2, rmse in table),
        f"  Bias {figures['bias']:.3g} (laboratory minus predicted), "
        f"slope {figures['slope']:.3f}, RPD {figures['rpd']:.2f}",
        f"  Coverage of the 90% interval: {figures['coverage']:.1%}",
    ]
    if "width" in figures:
        lines.append(
            f"  Its mean width: {figures['width']:.3g}. "
            f"Graded, yet outside it: {figures['confident_misses']:.1%}"
        )
    if cutoff is not None:
        calls = calls_at(model.validation, cutoff)
        lines.append(
            f"  At a cut-off of {cutoff:g}: {calls.decided_share:.0%} decided without the "
            f"laboratory, with {calls.wrong} of {calls.decided} calls wrong "
            f"({calls.ore_called_waste} ore called waste, "
            f"{calls.waste_called_ore} waste called ore)"
        )
    return lines


def _classification_lines(card: Card) -> list[str]:
    figures = card.figures
    table = [
        (card.method, figures["accuracy"], figures["brier"]),
        ("the majority", figures["majority"], figures["majority_brier"]),
    ]
    lines = [
        f"  {'':<16}{'Accuracy':>9}{'Brier':>8}",
        *(f"  {name:<16}{accuracy:>9.1%}{brier:>8.3f}" for name, accuracy, brier in table),
    ]
    if "sure" in figures:
        lines.append(
            f"  Calls made at over {SURE:.0%} confidence: {figures['sure']:.0f}, "
            f"of which {figures['sure_wrong']:.0f} wrong"
        )
    if "shuffled_accuracy" in figures:
        lines.append(
            f"  Shuffled rows, which flatter a model, give {figures['shuffled_accuracy']:.1%}"
        )
    return lines


def _hold_out_lines(card: Card) -> list[str]:
    if "holdout_rows" not in card.figures:
        return []
    words = {
        "accuracy": "accuracy {:.1%}",
        "rmse": "RMSE {:.4g}",
        "bias": "bias {:.3g}",
        "coverage": "coverage {:.1%}",
        "refused": "refused {:.1%}",
    }
    found = [(text, card.figures.get(f"holdout_{name}")) for name, text in words.items()]
    return [
        f"Held-out holes {', '.join(card.held_out_holes)}, "
        f"{card.figures['holdout_rows']:.0f} rows:",
        "  " + ", ".join(text.format(value) for text, value in found if value is not None),
    ]


def _scope_lines(card: Card) -> list[str]:
    lines = []
    if card.important:
        spans = (f"{s.from_nm:.0f}-{s.to_nm:.0f} nm ({s.share:.0%})" for s in card.important)
        lines.append(f"Wavelengths that matter most: {', '.join(spans)}")
    scope = list(card.conditions)
    if card.highest is not None:
        scope.append(f"Values up to {card.highest:.3g}. Higher ones are refused.")
    if card.instruments:
        scope.append(f"Instruments: {', '.join(card.instruments)}")
    elif card.signal != "unitless":
        scope.append("It names no instrument, so a scan is judged by its spectrum alone.")
    return [*lines, "The model covers:", *(f"  {line}" for line in scope)] if scope else lines


def _some(names: tuple[str, ...], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" * (len(names) > most))
