"""A model's validation as a plot."""

import re
from html import escape

import numpy as np

from models.model import Model
from models.report import target_words

SIZE, MARGIN = 480, 60
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def plot_svg(model: Model) -> str:
    """Predicted against laboratory values. It has no styles, which a strict page would block."""
    held, card = model.validation, model.card
    low = min(held.actual.min(), held.predicted.min())
    span = (max(held.actual.max(), held.predicted.max()) - low) or 1.0
    near, far, middle = MARGIN, SIZE - MARGIN, SIZE // 2

    def place(value: float) -> float:
        return float(near + (far - near) * (0.04 + 0.92 * (value - low) / span))

    def text(x: float, y: float, words: str, extra: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" {extra}>{_xml(words)}</text>'

    title = "Predicted against laboratory" + (" (simulated data)" * card.simulated)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}" width="{SIZE}" '
        f'height="{SIZE}" role="img" font-family="sans-serif" font-size="12" fill="#222">',
        f"<title>{title}</title>",
        f'<rect width="{SIZE}" height="{SIZE}" fill="#fff"/>',
        f'<path d="M{near} {near}V{far}H{far}" fill="none" stroke="#222"/>',
        f'<path d="M{near} {far}L{far} {near}" stroke="#888" stroke-dasharray="4 4"/>',
        text(middle, 24, title, 'text-anchor="middle" font-size="15"'),
        text(middle, 44, "Cross-validated; suspect samples are red squares"),
        text(middle, SIZE - 18, f"Laboratory {target_words(model)}"),
        text(-middle, 14, "Predicted", 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    for tick in _ticks(low, span):
        parts.append(text(place(tick), far + 18, f"{tick:g}"))
        parts.append(text(near - 6, SIZE - place(tick) + 4, f"{tick:g}", 'text-anchor="end"'))
    suspects = set(held.suspects)
    for name, actual, predicted in zip(held.ids, held.actual, held.predicted, strict=True):
        x, y = place(actual), SIZE - place(predicted)
        tip = f"<title>{_xml(name)}: laboratory {actual:.4g}, predicted {predicted:.4g}</title>"
        parts.append(
            f'<rect x="{x - 4:.1f}" y="{y - 4:.1f}" width="8" height="8" fill="#c22">{tip}</rect>'
            if name in suspects
            else f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#17a" opacity=".6">{tip}</circle>'
        )
    return "\n".join([*parts, "</svg>"])


def _ticks(low: float, span: float) -> list[float]:
    decade = 10 ** np.floor(np.log10(span / 6))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= span / 6)
    first, last = int(np.ceil(low / step)), int(np.floor((low + span) / step))
    return [index * step for index in range(first, last + 1)]


def _xml(words: str) -> str:
    return escape(_UNPRINTABLE.sub(" ", words))
