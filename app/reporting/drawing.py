"""The pieces of an SVG drawing, in pixels.

They use attributes and no styles, which the pages' content security policy would block. Shape,
hatching and dashes carry every meaning, so that a drawing reads without colour.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

INK, GREY, FAINT, WHITE = "#131b22", "#6b757e", "#e4e1db", "#ffffff"
BLUE, RED = "#0b5394", "#a51d1d"
FONT_PX, LINE_PX = 13, 20
_NOT_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_OUTLINES = {
    "up": "m0-5.5l5.5 9.5h-11z",
    "down": "m0 5.5l5.5-9.5h-11z",
    "left": "m-5 0l8 4.5v-9z",
    "right": "m5 0l-8 4.5v-9z",
    "diamond": "m0-6l5 6-5 6-5-6z",
    "cross": "m-3.5-3.5l7 7m0-7l-7 7",
    "plus": "m-4 0h8m-4-4v8",
}
_HATCHES = {
    "rising": "M-1 1l2-2M0 6l6-6M5 7l2-2",
    "falling": "M-1 5l2 2M0 0l6 6M5-1l2 2",
    "level": "M0 3h6",
    "upright": "M3 0v6",
    "grid": "M0 3h6M3 0v6",
    "crossed": "M0 0l6 6M0 6l6-6",
    "dots": "M2.3 3h1.4",
    "dashes": "M1 3h3.5",
    "ticks": "M3 1v3.5",
    "waves": "M0 4.5l3-3 3 3",
    "vees": "M1.3 1.5l1.7 3 1.7-3",
    "bricks": "M0 5.5h6M3 0v3",
    "rings": "M1.5 1.5h3v3h-3z",
}
HATCHES = tuple(_HATCHES)


@dataclass(frozen=True)
class Symbol:
    shape: Literal["dot", "up", "down", "left", "right", "diamond", "square", "cross", "plus"]
    colour: str = INK
    hollow: bool = False
    radius: float = 3.5
    """Of a dot."""

    def at(self, x: float, y: float, inner: str = "") -> str:
        paint = f'fill="{self.colour}"'
        if self.hollow or self.shape in ("cross", "plus"):
            paint = f'fill="{WHITE}" fill-opacity=".3" stroke="{self.colour}" stroke-width="1.4"'
        if self.shape == "dot":
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{self.radius}" {paint}>{inner}</circle>'
        if self.shape == "square":
            corner = f'x="{x - 4:.1f}" y="{y - 4:.1f}"'
            return f'<rect {corner} width="8" height="8" {paint}>{inner}</rect>'
        return f'<path d="M{x:.1f} {y:.1f}{_OUTLINES[self.shape]}" {paint}>{inner}</path>'


@dataclass(frozen=True)
class Fill:
    colour: str | None
    hatch: str | None = None
    """One of `HATCHES`."""
    outline: str | None = None

    def over(self, x: float, y: float, width: float, height: float, inner: str = "") -> str:
        # At least a pixel each way, so that a grade of nothing still shows.
        size = f'width="{max(width, 1):.1f}" height="{max(height, 1):.1f}"'
        paint = f"url(#{self._id})" if self.hatch else self.colour or "none"
        edge = f' stroke="{self.outline}"' if self.outline else ""
        return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{paint}"{edge}>{inner}</rect>'

    def pattern(self) -> str:
        """A drawing must hold this once, for the hatching to show."""
        if not self.hatch:
            return ""
        # Browsers print a pattern as a coarse image, in which a finer one would blur to grey.
        ground = tag("rect", width=12, height=12, fill=self.colour)
        ink = {"fill": "none", "stroke": INK, "stroke_width": ".5", "transform": "scale(2)"}
        tile = ground + tag("path", d=_HATCHES[self.hatch], **ink)
        return tag("pattern", tile, id=self._id, width=12, height=12, patternUnits="userSpaceOnUse")

    @property
    def _id(self) -> str:
        # Drawings on one page share their ids, so the same id must mean the same pattern.
        return f"{self.hatch}-{str(self.colour).lstrip('#')}"


Key = tuple[Symbol | Fill | Literal["dashes"], str]
"""One entry of a legend."""


def document(
    name: str,
    width: int,
    height: int,
    headings: Sequence[str],
    parts: Iterable[str],
    legend: Sequence[Key] = (),
) -> str:
    """The legend goes under the `height`."""
    keys, below = _legend(legend, width, height)
    body = "\n".join([*parts, *keys])
    # A screen reader looks no further into an image, so it would miss the links.
    role = "group" if "<a href=" in body else "img"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {below}" width="{width}" '
        f'height="{below}" role="{role}" font-family="sans-serif" font-size="{FONT_PX}" '
        f'fill="{INK}" text-anchor="middle">'
    )
    lines = (
        text(width / 2, LINE_PX * number, words, font_weight=700 if number == 1 else 400)
        for number, words in enumerate(headings, 1)
    )
    ground = tag("rect", width=width, height=below, fill=WHITE)
    return "\n".join([head, title(name), ground, *lines, body, "</svg>"])


def patterns(fills: Iterable[object]) -> Iterator[str]:
    return (each.pattern() for each in dict.fromkeys(fills) if isinstance(each, Fill))


def width_of(words: str, font_px: float = FONT_PX) -> float:
    return 0.6 * font_px * len(words)


def line(x1: float, y1: float, x2: float, y2: float, colour: str, dashed: bool = False) -> str:
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-dasharray="{"6 5" if dashed else "none"}"/>'


def text(x: float, y: float, words: str, **more: object) -> str:
    return tag("text", _xml(words), x=x, y=y, **more) if words else ""


def label(x: float, y: float, words: str, **more: object) -> str:
    """Small words that can be read over anything, and that let a click through."""
    halo = {"stroke": WHITE, "stroke_width": 3, "stroke_linejoin": "round", "paint_order": "stroke"}
    return text(x, y, words, font_size=11, pointer_events="none", **halo, **more)


def title(words: str) -> str:
    return f"<title>{_xml(words)}</title>" if words else ""


def linked(shape: str, address: str | None) -> str:
    return f'<a href="{_xml(address)}" pointer-events="all">{shape}</a>' if address else shape


def tag(name: str, inner: str = "", /, **attributes: object) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{_xml(each)}"' for key, each in attributes.items()
    )
    return f"<{name}{written}>{inner}</{name}>"


def _legend(legend: Sequence[Key], width: int, top: int) -> tuple[list[str], int]:
    if not legend:
        return [], top
    parts, x, y = [], 12.0, top + 14
    for sign, words in legend:
        if x > 12 and x + 26 + width_of(words, 11) > width:
            x, y = 12, y + LINE_PX
        if isinstance(sign, Symbol):
            parts.append(sign.at(x + 10, y))
        elif isinstance(sign, Fill):
            parts.append(sign.over(x, y - 7, 20, 14))
        else:
            parts.append(line(x, y, x + 20, y, INK, dashed=True))
        parts.append(text(x + 25, y + 4, words, text_anchor="start", font_size=12))
        x += 42 + width_of(words, 11)
    return parts, y + 16


def _xml(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else escape(_NOT_XML.sub(" ", str(value)))
