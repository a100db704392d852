"""What each strip of a down-hole log shows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from app.domain.interval import Interval
from app.geology.composites import TOUCH_M
from app.reporting.chart import Axis, Bar, Item, Mark, Rule, round_ticks
from app.reporting.drawing import BLUE, GREY, HATCHES, INK, WHITE, Fill, Key, Symbol
from app.reporting.interval_words import DECISION_WORDS
from app.reporting.strips import Strip
from models.minerals.library import GROUP_WORDS, GROUPS

Scalar = Literal[
    "w2200_nm", "d2200", "w2250_nm", "d2250", "w2330_nm", "d2330", "iron_oxide_index", "water_index"
]

SCALARS: dict[Scalar, tuple[str, str]] = {
    "w2200_nm": ("2200 nm", "position"),
    "d2200": ("2200 nm", "depth"),
    "w2250_nm": ("2250 nm", "position"),
    "d2250": ("2250 nm", "depth"),
    "w2330_nm": ("2330 nm", "position"),
    "d2330": ("2330 nm", "depth"),
    "iron_oxide_index": ("Iron oxide", "index"),
    "water_index": ("Water", "index"),
}
_WHOLE = Axis(0, 1, ticks=())
_ASSAY, _INTERVAL = Fill("#e0a070", outline="#a3440a"), Fill(None, outline=BLUE)
_PREDICTED, _SCALAR = Symbol("dot", BLUE, radius=2), Fill("#8a949d")
_BELOW, _BEYOND, _REFUSED = Symbol("left"), Symbol("right"), Symbol("cross", GREY)
_DECISIONS = {
    "ore": Fill("#0d6135"),
    "waste": Fill("#d5d9dd"),
    "send_to_lab": Fill("#ffd966", "crossed"),
}
_TINTS = (
    *("#ffd3cf", "#fff3ad", "#cfeaff", "#bfebc8", "#e8d2bb", "#dde8a3", "#bff0e8"),
    *("#ecfbb0", "#d0dcff", "#f8d5f3", "#ffe2c0", "#e2dcf7", "#9cecfb"),
)
_GROUPS = {g: Fill(tint, hatch) for g, tint, hatch in zip(GROUPS, _TINTS, HATCHES, strict=True)}
_UNNAMED = Fill("#f1efeb")
_OXIDES = {"goethite": Fill("#f7d488", "dots"), "hematite": Fill("#b03a2e")}


def grade(own: Sequence[Interval], top_pct: float, cutoff_pct: float | None, width: int) -> Strip:
    items: list[Item] = []
    signs: list[Item] = []
    for each in own:
        depths_m, middle_m = each.depths_m, sum(each.depths_m) / 2
        if each.lab_copper_pct is not None:
            items.append(Bar((0, each.lab_copper_pct), depths_m, fill=_ASSAY))
        if each.predicted_pct is not None:
            items.append(Bar((each.low_pct or 0, each.high_pct or 0), depths_m, fill=_INTERVAL))
            items.append(Mark(each.predicted_pct, middle_m, symbol=_PREDICTED))
        elif each.status not in (None, "uncalibrated"):
            signs.append(Mark(0.04 * top_pct, middle_m, symbol=_REFUSED))
        if each.lab_qualifier or (each.copper_pct or 0) > top_pct:
            at = min(max(each.copper_pct or 0, 0.02 * top_pct), 0.98 * top_pct)
            signs.append(
                Mark(at, middle_m, symbol=_BELOW if each.lab_qualifier == "<" else _BEYOND)
            )
    if cutoff_pct is not None:
        signs.append(Rule(x=(cutoff_pct, cutoff_pct), dashed=True, colour=INK))
    axis = Axis(0, top_pct, ticks=round_ticks(0, top_pct, max(width // 40, 3)))
    return Strip(("Copper", "%"), axis, items + signs, width)


def decision(own: Sequence[Interval], width: int) -> Strip:
    runs = _runs(own, lambda each: each.decision)
    bars = [Bar((0, 1), depths_m, fill=_DECISIONS[word]) for word, depths_m in runs]
    return Strip(("Ore or", "waste"), _WHOLE, bars, width)


def minerals(own: Sequence[Interval], width: int) -> Strip:
    bars: list[Item] = []
    for each in own:
        if not (found := each.minerals):
            continue
        first = found.share_1 or 1
        bars.append(Bar((0, first), each.depths_m, fill=_GROUPS.get(found.group_1 or "", _UNNAMED)))
        if found.group_2:
            bars.append(Bar((first, 1), each.depths_m, fill=_GROUPS[found.group_2]))
            bars.append(Rule((first, first), each.depths_m))
    for name, depths_m in _runs(
        own, lambda each: each.minerals.mineral_1 if each.minerals else None
    ):
        bars.append(Bar((0, 1), depths_m, fill=Fill(None, outline=GREY), words=name))
    return Strip(("Minerals", "share of signal"), _WHOLE, bars, width)


def iron_oxide(own: Sequence[Interval], width: int) -> Strip:
    runs = _runs(own, lambda each: each.minerals.iron_oxide if each.minerals else None)
    bars = [Bar((0, 1), depths_m, fill=_OXIDES[name]) for name, depths_m in runs]
    return Strip(("Iron", "oxide"), _WHOLE, bars, width)


def scalar_axis(every: Sequence[Interval], name: Scalar) -> Axis:
    """One for all holes and sheets, so that they compare."""
    values = [value for value, _ in _values(every, name)]
    if name.endswith("_nm"):
        usual_nm = int(name[1:5])
        low = 5 * ((min(values, default=usual_nm) - 2) // 5)
        high = -5 * ((-max(values, default=usual_nm) - 2) // 5)
    else:
        low, high = 0, round(max([*values, 0.05]) + 0.05, 1)
    return Axis(low, high, ticks=[(end, f"{end:g}") for end in (low, high)])


def scalar(own: Sequence[Interval], name: Scalar, axis: Axis, width: int) -> Strip:
    items: list[Item] = [
        Mark(value, sum(depths_m) / 2)
        if name.endswith("_nm")
        else Bar((0, value), depths_m, fill=_SCALAR)
        for value, depths_m in _values(own, name)
    ]
    return Strip(SCALARS[name], axis, items, width)


def legend(
    own: Sequence[Interval], top_pct: float, cutoff_pct: float | None, with_oxides: bool
) -> list[Key]:
    """Of what is on the sheet."""
    named = [each.minerals for each in own if each.minerals]
    groups = {group for each in named for group in (each.group_1, each.group_2)}
    oxides, decisions = {each.iron_oxide for each in named}, {each.decision for each in own}
    predicted = any(each.predicted_pct is not None for each in own)
    beyond = any(e.lab_qualifier == ">" or (e.copper_pct or 0) > top_pct for e in own)
    offered: list[tuple[object, Symbol | Fill | Literal["dashes"], str]] = [
        (any(each.source == "assay" for each in own), _ASSAY, "Assay"),
        (predicted, _PREDICTED, "Predicted"),
        (predicted, Fill(WHITE, outline=BLUE), "Its 90% interval"),
        (cutoff_pct is not None, "dashes", "Cut-off"),
        (any(each.lab_qualifier == "<" for each in own), _BELOW, "Less than this"),
        (beyond, _BEYOND, "More than this"),
        (
            any(e.status not in (None, "ok", "uncalibrated") for e in own),
            _REFUSED,
            "Scan not graded",
        ),
        *((word in decisions, fill, DECISION_WORDS[word]) for word, fill in _DECISIONS.items()),
        *((group in groups, fill, GROUP_WORDS[group]) for group, fill in _GROUPS.items()),
        (any(not each.group_1 for each in named), _UNNAMED, "No mineral named"),
        *(
            (with_oxides and name in oxides, fill, name.capitalize())
            for name, fill in _OXIDES.items()
        ),
    ]
    return [(sign, words) for is_shown, sign, words in offered if is_shown]


def _values(own: Sequence[Interval], name: Scalar) -> Iterator[tuple[float, tuple[float, float]]]:
    for each in own:
        if (value := getattr(each.minerals, name, None)) is not None:
            yield value, each.depths_m


def _runs(
    own: Sequence[Interval], word_of: Callable[[Interval], str | None]
) -> list[tuple[str, tuple[float, float]]]:
    """Neighbours that touch and have the same word, joined."""
    runs: list[tuple[str, tuple[float, float]]] = []
    for each in own:
        if word := word_of(each):
            top, bottom = each.depths_m
            if runs and runs[-1][0] == word and top <= runs[-1][1][1] + TOUCH_M:
                top, reached = runs.pop()[1]
                bottom = max(bottom, reached)
            runs.append((word, (top, bottom)))
    return runs
