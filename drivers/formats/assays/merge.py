"""Makes samples of a sheet's lines: repeats set apart, and methods merged to one best value."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from drivers.formats.assays.analytes import is_partial_digest
from drivers.formats.assays.lines import Line, Place
from drivers.formats.assays.results import AssayedSample, Result
from drivers.formats.units import PER_PERCENT

Caps = dict[tuple[str, str, str], tuple[float, bool]]
"""By analyte, column and method."""

_REPEAT = r"(?:rep|rpt|repeat|dup|duplicate|check|chk|crd|re|r|orig|original|split|prep|pulp)"
_MARKED_ID = re.compile(
    rf"\*?{_REPEAT}[ _:-]+(.+)|(.+?)(?:[ _:(-]+{_REPEAT}\d?\)?)+"
    r"|(.+?\d)(?:rep|rpt|dup| ?\([d2-9]\))",
    re.I,
)
_CERTIFIED = re.compile(r".* (?:meas|cert)|method blank|\*(?:std|blk) .*", re.I)  # Actlabs, SGS
_USUAL_CAP_PPM = 10_000
_ORE_GRADE_PCT = 0.1
_DIFFERENCE_PCT = 0.05


def samples_of(lines: list[Line], is_sample: Callable[[str], bool]) -> list[AssayedSample]:
    ids = {line.lab_id for line in lines}
    groups: dict[str | Place | int, list[Line]] = defaultdict(list)
    for line in lines:
        original = _original_id(line.lab_id, ids, is_sample)
        if original != line.lab_id:
            marked = not line.lab_id.lower().endswith(("orig", "original"))
            line = line._replace(lab_id=original, marked=marked)
        groups[original or (line.line if None in line.place else line.place)].append(line)
    caps = _caps(result for line in lines for result in line.results)
    return [_sample(group, caps, is_sample) for group in groups.values()]


def _original_id(lab_id: str, ids: set[str], is_sample: Callable[[str], bool]) -> str:
    """`KD102 Dup` repeats `KD102`, unless the site has a bag of that very name."""
    found = _MARKED_ID.fullmatch(lab_id[:200])
    if not found or is_sample(lab_id):
        return lab_id
    original = found[1] or found[2] or found[3]
    return original if original in ids or f"{original} Orig" in ids else lab_id


def _caps(results: Iterable[Result]) -> Caps:
    """Where a column's highest value is a round number, and whether it can only be its ceiling."""
    columns: dict[tuple[str, str, str], list[Result]] = defaultdict(list)
    for result in results:
        if result.value_pct:
            columns[result.analyte, result.column, result.method].append(result)
    caps = {}
    for column, found in columns.items():
        highest = max(result.value_pct or 0 for result in found)
        at_top = [result for result in found if result.value_pct == highest]
        written = f"{highest * PER_PERCENT[at_top[0].unit]:g}"
        if re.fullmatch(r"[15]0*1?|9999", written) and not any(r.qualifier for r in at_top):
            usual = abs(float(written) - _USUAL_CAP_PPM) <= 1
            often = float(written) >= _USUAL_CAP_PPM / 10 and len(at_top) > 1
            caps[column] = highest, at_top[0].unit == "ppm" and (usual or often)
    return caps


def _sample(lines: list[Line], caps: Caps, is_sample: Callable[[str], bool]) -> AssayedSample:
    lines.sort(key=lambda line: (line.in_qc, line.marked))
    first = lines[0]
    control = all(line.in_qc for line in lines) or bool(_CERTIFIED.fullmatch(first.lab_id))
    # Where certificates were pasted together, samples follow a section of quality control.
    control = control and not is_sample(first.lab_id)
    sample = AssayedSample(first.line, first.lab_id or None, *first.place, {}, (), None, control)
    if len({line.place for line in lines if None not in line.place}) > 1:
        return replace(sample, problem="The sheet gives this id to different holes or depths.")
    # Where the original can't be read, its repeat is not promoted in silence.
    if problem := next((line.problem for line in lines if not line.marked), first.problem):
        return replace(sample, problem=problem)

    by_analyte: dict[str, list[Result]] = defaultdict(list)
    for line in lines:
        if line is not first and not line.marked and _values(line) == _values(first):
            continue  # Quality control sections print the original again beside its repeat.
        for result in sorted(line.results, key=lambda result: result.repeat):
            earlier = by_analyte[result.analyte]
            earlier.append(_as_repeat(result, earlier, line.marked or line.in_qc > first.in_qc))
    best, results = {}, []
    for analyte, found in by_analyte.items():
        found = [_capped(result, found, caps) for result in found]
        grades = [r for r in found if r.value_pct is not None and not (r.repeat or r.handheld)]
        if grades and (conflict := _conflict(chosen := min(grades, key=_rank), grades)):
            found = [
                r._replace(value_pct=None, problem=conflict) if r in grades else r for r in found
            ]
        elif grades:
            best[analyte] = chosen
        results += found
    return replace(sample, best=best, results=tuple(results))


def _values(line: Line) -> list[tuple[object, ...]]:
    return [(r.analyte, r.method, r.value_pct, r.qualifier) for r in line.results]


def _as_repeat(result: Result, earlier: list[Result], marked: bool) -> Result:
    """A second reading is a repeat, except where it measures what was over range at first."""
    repeat = any(
        each.value_pct is not None
        and each.handheld == result.handheld
        and not (each.qualifier == ">" and result.qualifier != ">")
        and (
            marked
            or result.repeat
            or (each.column, each.method, each.unit) == (result.column, result.method, result.unit)
        )
        for each in earlier[:50]
    )
    return result if repeat == result.repeat else result._replace(repeat=repeat)


def _capped(result: Result, others: list[Result], caps: Caps) -> Result:
    """A database drops the `>` from `>10000`."""
    cap, certain = caps.get((result.analyte, result.column, result.method), (math.nan, False))
    if result.value_pct != cap:
        return result
    exceeded = any((each.value_pct or 0) > cap and not each.handheld for each in others[:50])
    return result._replace(qualifier=">") if certain or exceeded else result


def _rank(result: Result) -> tuple[object, ...]:
    """Lowest is best: a measurement before any limit, and then the method that suits its size."""
    value = result.value_pct or 0
    if result.qualifier:
        return (1, -value) if result.qualifier == ">" else (2, value)
    # A database's column called only XRF is often a handheld's.
    method = result.method.lower()
    fits = (result.unit == "pct") == (value >= _ORE_GRADE_PCT)
    preferred = re.search("best|final", result.column, re.IGNORECASE)
    partial, ore_grade = is_partial_digest(method), re.search(r"og\d|ore", method)
    return 0, method == "xrf", not preferred, not fits, partial, not ore_grade


def _conflict(best: Result, grades: list[Result]) -> str | None:
    """Methods that differ this much measure different things, or one has the wrong unit."""
    value = best.value_pct or 0
    for other in grades:
        theirs = other.value_pct or 0
        low, high = sorted((value, theirs))
        agrees = (other.qualifier == ">" and theirs <= value) or (
            other.qualifier == "<" and theirs >= value
        )
        apart = (
            high > (1.25 if other.qualifier == ">" else 2) * low and high - low > _DIFFERENCE_PCT
        )
        if apart and not agrees and other.method.lower() != "xrf":
            names = [
                f"{r.qualifier}{r.value_pct:g}% ({r.method or r.column})" for r in (best, other)
            ]
            return f"Two methods disagree: {' and '.join(names)}. Correct it, or choose a column."
    return None
