"""A model's validation as a plot."""

from dataclasses import replace

from app.reporting.chart import Axis, Chart, Mark, Rule, svg
from models.model import Model
from models.report import target_words


def plot_svg(model: Model) -> str:
    """Predicted against laboratory values, with the line on which they would agree."""
    held, suspects = model.validation, set(model.validation.suspects)
    actual, predicted = held.actual.tolist(), held.predicted.tolist()
    marks = [
        Mark(x, y, f"{name}: laboratory {x:.4g}, predicted {y:.4g}", name in suspects)
        for name, x, y in zip(held.ids, actual, predicted, strict=True)
    ]
    title = "Predicted against laboratory" + " (simulated data)" * model.card.simulated
    axis = Axis.around([*actual, *predicted], f"Laboratory {target_words(model)}")
    items: list[Mark | Rule] = [Rule(dashed=True), *sorted(marks, key=lambda mark: mark.flagged)]
    headings = (title, "Cross-validated; suspect samples are squares")
    return svg(Chart(title, axis, replace(axis, label="Predicted"), items, headings=headings))
