"""Charts as SVG, for a page, a print or a file of their own."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from app.reporting import drawing
from app.reporting.drawing import (
    BLUE,
    FAINT,
    FONT_PX,
    GREY,
    INK,
    LINE_PX,
    RED,
    WHITE,
    Fill,
    Key,
    Symbol,
    line,
    text,
    width_of,
)

_CROWD = 300
_FLAG, _FLAGGED_BAR, _BAR = Symbol("square", RED, hollow=True), Fill(WHITE, outline=RED), Fill(BLUE)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    """Values and their words; round numbers by default. Of two that collide, the first stays."""
    reversed: bool = False
    """Grows downwards, as depth does, or to the left."""

    @classmethod
    def around(cls, values: Iterable[float], label: str = "", *, reversed: bool = False) -> Self:
        given = list(values) or [0.0]
        low, high = min(given), max(given)
        margin = 0.04 * (high - low) or 0.04 * abs(low) or 0.5
        return cls(low - margin, high + margin, label, reversed=reversed)

    def share(self, value: float) -> float:
        """How far along the axis, from 0 to 1. What lies beyond it sits on its end."""
        along = min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1)
        return 1 - along if self.reversed else along


@dataclass(frozen=True)
class Mark:
    """By default a dot or, if flagged, a hollow square."""

    x: float
    y: float
    title: str = ""
    flagged: bool = False
    link: str | None = None
    symbol: Symbol | None = None


@dataclass(frozen=True)
class Bar:
    """Between two values on each axis; by default solid, or hollow if flagged."""

    x: tuple[float, float]
    y: tuple[float, float]
    title: str = ""
    flagged: bool = False
    link: str | None = None
    fill: Fill | None = None
    words: str = ""
    """Written on it, where they fit."""


@dataclass(frozen=True)
class Label:
    """Words beside a point."""

    x: float
    y: float
    words: str


@dataclass(frozen=True)
class Rule:
    """A line between two values on each axis. An axis left out is crossed from end to end."""

    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    dashed: bool = False
    colour: str = INK


Item = Mark | Bar | Rule | Label


@dataclass(frozen=True)
class Chart:
    title: str
    """Its name for a screen reader. Only `headings` are drawn."""
    x: Axis
    y: Axis
    items: Sequence[Item]
    """Drawn in this order."""
    width_px: int = 480
    height_px: int = 480
    headings: Sequence[str] = ()
    legend: Sequence[Key] = ()
    to_scale: bool = False
    """As a map: one axis is widened until a unit is as long on both."""


def round_ticks(low: float, high: float, most: int = 7) -> list[tuple[float, str]]:
    """Multiples of 1, 2 or 5, with the decimals that tell them apart."""
    least_step = ((high - low) or 1) / most
    decade = 10.0 ** math.floor(math.log10(least_step))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least_step)
    decimals = max(0, -math.floor(math.log10(step)))
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [(count * step, f"{count * step:z.{decimals}f}") for count in counts]


def svg(chart: Chart) -> str:
    widest = max((width_of(words) for _, words in ticks_of(chart.y)), default=0)
    left, top = 12 + widest + LINE_PX * bool(chart.y.label), 12 + LINE_PX * len(chart.headings)
    bottom = chart.height_px - 6 - LINE_PX * (1 + bool(chart.x.label))
    dot = Symbol("dot", BLUE + "c0", radius=3.5 if len(chart.items) < _CROWD else 2)
    frame = Frame(chart.x, chart.y, left, chart.width_px - 12, top, bottom, dot)
    if chart.to_scale:
        frame = frame.to_scale()
    parts = [*_axes(frame, chart.to_scale), *map(frame.draw, chart.items)]
    size = (chart.width_px, chart.height_px)
    return drawing.document(chart.title, *size, chart.headings, parts, chart.legend)


@dataclass(frozen=True)
class Frame:
    """The area between two axes, in pixels."""

    x: Axis
    y: Axis
    left: float
    right: float
    top: float
    bottom: float
    dot: Symbol

    def across(self, value: float) -> float:
        return self.left + (self.right - self.left) * self.x.share(value)

    def down(self, value: float) -> float:
        return self.bottom - (self.bottom - self.top) * self.y.share(value)

    def to_scale(self) -> Self:
        sides = ((self.x, self.right - self.left), (self.y, self.bottom - self.top))
        per_px = max((axis.high - axis.low) / px for axis, px in sides)
        spare = [(axis, (per_px * px - axis.high + axis.low) / 2) for axis, px in sides]
        x, y = (replace(axis, low=axis.low - more, high=axis.high + more) for axis, more in spare)
        return replace(self, x=x, y=y)

    def levels(self, words_at: float) -> Iterator[str]:
        """The y axis's ticks, as lines across the frame with their words to the left."""
        taken: list[tuple[float, float]] = []
        for value, words in ticks_of(self.y):
            if _claim(taken, y := self.down(value), FONT_PX / 2):
                yield line(self.left, y, self.right, y, FAINT)
                yield text(words_at, y + 4, words, text_anchor="end")
        yield text(-(self.top + self.bottom) / 2, 14, self.y.label, transform="rotate(-90)")

    def draw(self, item: Item) -> str:
        if isinstance(item, Rule):
            x1, x2 = map(self.across, item.x or (self.x.low, self.x.high))
            y1, y2 = map(self.down, item.y or (self.y.low, self.y.high))
            return line(x1, y1, x2, y2, item.colour, item.dashed)
        if isinstance(item, Label):
            x, y = self.across(item.x), self.down(item.y)
            return drawing.label(x + 6, y - 12, item.words, text_anchor="start")
        if isinstance(item, Mark):
            symbol = item.symbol or (_FLAG if item.flagged else self.dot)
            shape = symbol.at(self.across(item.x), self.down(item.y), drawing.title(item.title))
            return drawing.linked(shape, item.link)
        left, right = sorted(map(self.across, item.x))
        top, bottom = sorted(map(self.down, item.y))
        fill = item.fill or (_FLAGGED_BAR if item.flagged else _BAR)
        shape = fill.over(left, top, right - left, bottom - top, drawing.title(item.title))
        if item.words and bottom - top >= 12 and right - left >= width_of(item.words, 10):
            shape += drawing.label((left + right) / 2, (top + bottom) / 2 + 4, item.words)
        return drawing.linked(shape, item.link)


def ticks_of(axis: Axis) -> Sequence[tuple[float, str]]:
    return round_ticks(axis.low, axis.high) if axis.ticks is None else axis.ticks


def _axes(frame: Frame, ruled: bool) -> Iterator[str]:
    left, right, top, bottom = frame.left, frame.right, frame.top, frame.bottom
    taken: list[tuple[float, float]] = []
    for value, words in ticks_of(frame.x):
        x, half = frame.across(value), width_of(words) / 2
        centre = min(max(x, half), right + 12 - half)
        if _claim(taken, centre, half + 4):
            yield line(x, top, x, bottom, FAINT) * ruled + line(x, bottom, x, bottom + 4, GREY)
            yield text(centre, bottom + 18, words)
    yield from frame.levels(left - 6)
    yield line(left, top, left, bottom, GREY)
    yield line(left, bottom, right, bottom, GREY)
    yield text((left + right) / 2, bottom + 18 + LINE_PX, frame.x.label)


def _claim(taken: list[tuple[float, float]], centre: float, half: float) -> bool:
    if is_free := all(abs(centre - other) >= half + reach for other, reach in taken):
        taken.append((centre, half))
    return is_free
