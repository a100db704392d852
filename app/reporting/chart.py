"""Charts as SVG, for a page, a print or a file of their own.

They use attributes and no styles, which the pages' content security policy would block. Shape and
dashes carry every meaning, so that a chart reads without colour.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

_INK, _GREY, _FAINT, _BLUE, _RED = "#131b22", "#6b757e", "#e4e1db", "#0b5394", "#a51d1d"
_FONT_PX, _LINE_PX = 13, 20
_CROWD = 300
_NOT_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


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
    """A dot or, if flagged, a hollow square."""

    x: float
    y: float
    title: str
    flagged: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Bar:
    """Between two values on each axis; hollow if flagged."""

    x: tuple[float, float]
    y: tuple[float, float]
    title: str
    flagged: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Rule:
    """A line between two values on each axis. An axis left out is crossed from end to end."""

    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    """Its name for a screen reader. Only `headings` are drawn."""
    x: Axis
    y: Axis
    items: Sequence[Mark | Bar | Rule]
    """Drawn in this order."""
    width_px: int = 480
    height_px: int = 480
    headings: Sequence[str] = ()


def round_ticks(low: float, high: float, most: int = 7) -> list[tuple[float, str]]:
    """Multiples of 1, 2 or 5, with the decimals that tell them apart."""
    least_step = ((high - low) or 1) / most
    decade = 10.0 ** math.floor(math.log10(least_step))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least_step)
    decimals = max(0, -math.floor(math.log10(step)))
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [(count * step, f"{count * step:z.{decimals}f}") for count in counts]


def svg(chart: Chart) -> str:
    frame, width, height = _Frame(chart), chart.width_px, chart.height_px
    # A screen reader looks no further into an image, so it would miss the links.
    role = "group" if any(getattr(each, "link", None) for each in chart.items) else "img"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" role="{role}" font-family="sans-serif" font-size="{_FONT_PX}" '
        f'fill="{_INK}" text-anchor="middle">',
        _title(chart.title),
        _tag("rect", width=width, height=height, fill="#fff"),
        *(
            _text(width / 2, _LINE_PX * line, words, font_weight=700 if line == 1 else 400)
            for line, words in enumerate(chart.headings, 1)
        ),
        *frame.axes(),
        *map(frame.draw, chart.items),
    ]
    return "\n".join([*parts, "</svg>"])


class _Frame:
    """The area between the axes, in pixels."""

    def __init__(self, chart: Chart) -> None:
        self._x, self._y = chart.x, chart.y
        self._radius = 3.5 if len(chart.items) < _CROWD else 2
        widest = max((_width(words) for _, words in _ticks(chart.y)), default=0)
        self._left, self._right = 12 + widest + _LINE_PX * bool(chart.y.label), chart.width_px - 12
        self._top = 12 + _LINE_PX * len(chart.headings)
        self._bottom = chart.height_px - 6 - _LINE_PX * (1 + bool(chart.x.label))

    def across(self, value: float) -> float:
        return self._left + (self._right - self._left) * self._x.share(value)

    def down(self, value: float) -> float:
        return self._bottom - (self._bottom - self._top) * self._y.share(value)

    def axes(self) -> Iterator[str]:
        left, right, top, bottom = self._left, self._right, self._top, self._bottom
        taken: list[tuple[float, float]] = []
        for value, words in _ticks(self._x):
            x, half = self.across(value), _width(words) / 2
            centre = min(max(x, half), right + 12 - half)
            if _claim(taken, centre, half + 4):
                yield _line(x, bottom, x, bottom + 4, stroke=_GREY)
                yield _text(centre, bottom + 18, words)
        taken.clear()
        for value, words in _ticks(self._y):
            if _claim(taken, y := self.down(value), _FONT_PX / 2):
                yield _line(left, y, right, y, stroke=_FAINT)
                yield _text(left - 6, y + 4, words, text_anchor="end")
        yield _line(left, top, left, bottom, stroke=_GREY)
        yield _line(left, bottom, right, bottom, stroke=_GREY)
        yield _text((left + right) / 2, bottom + 18 + _LINE_PX, self._x.label)
        yield _text(-(top + bottom) / 2, 14, self._y.label, transform="rotate(-90)")

    def draw(self, item: Mark | Bar | Rule) -> str:
        if isinstance(item, Rule):
            x1, x2 = map(self.across, item.x or (self._x.low, self._x.high))
            y1, y2 = map(self.down, item.y or (self._y.low, self._y.high))
            dashes = "6 5" if item.dashed else "none"
            return _line(x1, y1, x2, y2, stroke=_INK, stroke_dasharray=dashes)
        if isinstance(item, Bar):
            left, right = sorted(map(self.across, item.x))
            top, bottom = sorted(map(self.down, item.y))
            shape = _box(left, top, right - left, bottom - top, item)
        elif item.flagged:
            shape = _box(self.across(item.x) - 4, self.down(item.y) - 4, 8, 8, item)
        else:
            at = {"cx": self.across(item.x), "cy": self.down(item.y), "r": self._radius}
            shape = _tag("circle", _title(item.title), **at, fill=_BLUE, opacity=".75")
        return _tag("a", shape, href=item.link) if item.link else shape


def _ticks(axis: Axis) -> Sequence[tuple[float, str]]:
    return round_ticks(axis.low, axis.high) if axis.ticks is None else axis.ticks


def _claim(taken: list[tuple[float, float]], centre: float, half: float) -> bool:
    if is_free := all(abs(centre - other) >= half + reach for other, reach in taken):
        taken.append((centre, half))
    return is_free


def _width(words: str) -> float:
    return 0.6 * _FONT_PX * len(words)


def _box(x: float, y: float, width: float, height: float, item: Mark | Bar) -> str:
    # At least a pixel each way, so that a grade of nothing still shows.
    at = {"x": x, "y": y, "width": max(width, 1), "height": max(height, 1)}
    paint = {"fill": "#fff", "stroke": _RED, "stroke_width": 2} if item.flagged else {"fill": _BLUE}
    return _tag("rect", _title(item.title), **at, **paint)


def _line(x1: float, y1: float, x2: float, y2: float, **paint: str) -> str:
    return _tag("line", "", x1=x1, y1=y1, x2=x2, y2=y2, **paint)


def _text(x: float, y: float, words: str, **more: object) -> str:
    return _tag("text", _xml(words), x=x, y=y, **more) if words else ""


def _title(words: str) -> str:
    return _tag("title", _xml(words))


def _tag(name: str, inner: str = "", /, **attributes: object) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{_xml(each)}"' for key, each in attributes.items()
    )
    return f"<{name}{written}>{inner}</{name}>"


def _xml(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else escape(_NOT_XML.sub(" ", str(value)))
