"""Narrow charts side by side on one vertical axis, as in a down-hole log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.reporting import drawing
from app.reporting.chart import Axis, Bar, Frame, Item, ticks_of
from app.reporting.drawing import FAINT, GREY, INK, LINE_PX, Fill, Key, Symbol, line, text

_LEFT_PX, _GAP_PX, _HEAD_PX = 60, 14, 66
_DOT, _EDGE = Symbol("dot", INK, radius=2), Fill(None, outline=GREY)


@dataclass(frozen=True)
class Strip:
    heading: tuple[str, str]
    x: Axis
    items: Sequence[Item]
    width_px: int


@dataclass(frozen=True)
class Column:
    """Strips that belong together. The `covers` lie across them all, with an x from 0 to 1."""

    heading: str
    strips: Sequence[Strip]
    covers: Sequence[Bar]


def svg(
    headings: Sequence[str],
    y: Axis,
    columns: Sequence[Column],
    height_px: int,
    legend: Sequence[Key],
) -> str:
    top = LINE_PX * len(headings) + 8 + _HEAD_PX
    widths = [sum(strip.width_px for strip in column.strips) for column in columns]
    right = _LEFT_PX + sum(widths) + _GAP_PX * (len(widths) - 1)
    whole = Frame(Axis(0, 1), y, _LEFT_PX, right, top, top + height_px, _DOT)
    parts = [*drawing.patterns(sign for sign, _ in legend), *whole.levels(_LEFT_PX - 6)]
    left = _LEFT_PX
    for column, width in zip(columns, widths, strict=True):
        parts += _column(column, replace(whole, left=left, right=left + width))
        left += width + _GAP_PX
    return drawing.document(headings[0], right + 12, top + height_px + 4, headings, parts, legend)


def _column(column: Column, frame: Frame) -> Iterator[str]:
    yield text((frame.left + frame.right) / 2, frame.top - 50, column.heading, font_weight=700)
    left = frame.left
    for strip in column.strips:
        yield from _strip(strip, replace(frame, x=strip.x, left=left, right=left + strip.width_px))
        left += strip.width_px
    yield from map(frame.draw, column.covers)


def _strip(strip: Strip, frame: Frame) -> Iterator[str]:
    left, right, top, bottom = frame.left, frame.right, frame.top, frame.bottom
    for row, words in enumerate(strip.heading):
        yield text((left + right) / 2, top - 32 + 13 * row, words, font_size=11)
    for value, words in ticks_of(strip.x):
        x, half = frame.across(value), drawing.width_of(words, 10) / 2 + 2
        yield line(x, top, x, bottom, FAINT)
        yield text(min(max(x, left + half), right - half), top - 4, words, font_size=10)
    yield from map(frame.draw, strip.items)
    yield _EDGE.over(left, top - 44, right - left, bottom - top + 44)
    yield line(left, top, right, top, GREY)
