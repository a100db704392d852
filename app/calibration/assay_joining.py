"""What a laboratory's sheet would add to the stored assays, and what it would change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from app import progress
from app.calibration.assay_matching import SampleIndex, label_of, why_none, why_several
from app.calibration.assay_report import Difference, Fate, Line, Unread
from app.domain.assay import Assay, AssayRecord, Role
from app.domain.sample import SampleRecord
from app.domain.target import COPPER
from drivers.formats.assays.results import AssayedSample, AssaySheet, Result


@dataclass
class Joined:
    matched: list[Line] = field(default_factory=list)
    unmatched: list[Line] = field(default_factory=list)
    conflicting: list[Line] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    new: list[tuple[SampleRecord, Role, Result]] = field(default_factory=list)
    ended: list[tuple[SampleRecord, AssayRecord]] = field(default_factory=list)


def is_unsampled(line: AssayedSample) -> bool:
    """A database lists a hole's whole length, and so also stretches with no sample or result."""
    return line.lab_id is None and not line.results and not line.problem


def sort_lines(
    sheet: AssaySheet, index: SampleIndex
) -> tuple[Joined, dict[SampleRecord, list[AssayedSample]]]:
    """The lines that find no one sample, and the others under their sample."""
    joined, by_sample = Joined(), defaultdict(list)
    for line in progress.counted("Matching the lines", sheet.samples):
        if line.lab_control or is_unsampled(line):
            continue
        found = index.meant_by(line)
        if line.problem or not found:
            joined.unmatched.append(_line(line, None, line.problem or why_none(line)))
        elif len(found) > 1:
            joined.conflicting.append(_line(line, None, why_several(found)))
        else:
            by_sample[found[0]].append(line)
    return joined, by_sample


def join(
    joined: Joined,
    by_sample: dict[SampleRecord, list[AssayedSample]],
    stored: Iterable[AssayRecord],
    *,
    has_copper: bool,
    replace: bool,
) -> None:
    """Each analyte is taken or refused by itself."""
    earlier = defaultdict(list)
    for record in stored:
        earlier[record.sample_key].append(record)
    for sample, lines in progress.counted("Joining the assays", by_sample.items()):
        best = {analyte: own for line in lines[::-1] for analyte, own in line.best.items()}
        if any(not _assay(r).equals(_assay(best[a])) for x in lines for a, r in x.best.items()):
            twice = "The sheet gives this sample different grades. Keep one line."
            joined.conflicting += [_line(line, sample, twice) for line in lines]
            continue
        refused, overruled = _take_grades(joined, sample, best, earlier[sample.id], replace)
        others = _others_kept(joined, sample, earlier[sample.id], overruled)
        _take_others(joined, sample, lines, others, refused)
        for line in lines:
            _list(joined, sample, line, refused, has_copper)
    for found in (joined.matched, joined.unmatched, joined.conflicting):
        found.sort(key=lambda line: line.line)


def _take_grades(
    joined: Joined,
    sample: SampleRecord,
    best: dict[str, Result],
    stored: list[AssayRecord],
    replace: bool,
) -> tuple[dict[str, str], dict[str, AssayRecord]]:
    """Returns, by analyte, why each was refused and each stored grade that was overruled."""
    grades = sorted((e for e in stored if e.role == "grade"), key=lambda e: e.ended_at is None)
    last = {each.analyte: each for each in grades}
    refused, overruled = {}, {}
    for analyte, result in best.items():
        old, new = last.get(analyte), _assay(result)
        if old and old.ended_at:  # Withdrawn: only a value that it never had is news.
            old = next((e for e in grades if e.analyte == analyte and e.assay.equals(new)), None)
        if old and not old.ended_at and (old.assay.equals(new) or new.allows(old.assay)):
            continue
        if old:
            fate, why = _fate(old, new, replace)
            place, was = (result.line, sample.name, analyte), (old.certificate, bool(old.ended_at))
            joined.differences.append(Difference(*place, *old.assay, *was, *new, fate))
            if why:
                refused[analyte] = why
                continue
            if not old.ended_at:
                joined.ended.append((sample, old))
            if old.ended_at or not old.assay.allows(new):
                overruled[analyte] = old
        joined.new.append((sample, "grade", result))
    return refused, overruled


def _others_kept(
    joined: Joined,
    sample: SampleRecord,
    stored: list[AssayRecord],
    overruled: dict[str, AssayRecord],
) -> list[AssayRecord]:
    """A grade that is overruled takes its sheet's repeats and other methods with it, and the new
    sheet's are taken afresh."""
    kept = []
    for each in (each for each in stored if each.role != "grade"):
        grade = overruled.get(each.analyte) if each.role != "xrf" else None
        if grade is None or not (each.ended_at or each.file_id == grade.file_id):
            kept.append(each)
        elif not each.ended_at:
            joined.ended.append((sample, each))
    return kept


def _fate(old: AssayRecord, new: Assay, replace: bool) -> tuple[Fate, str | None]:
    was = old.assay.written()
    if old.ended_at:
        why = f"{was} was withdrawn. Choose replace to bring it back."
        return ("replaced", None) if replace else ("needs_replace", why)
    if new.qualifier and not old.qualifier:
        return "limit_refused", f"{was} is already stored, and a limit never replaces a grade."
    if replace or old.assay.allows(new):
        return "replaced", None
    return "needs_replace", f"{was} is already stored. Choose replace to overwrite it."


def _take_others(
    joined: Joined,
    sample: SampleRecord,
    lines: Sequence[AssayedSample],
    stored: list[AssayRecord],
    refused: dict[str, str],
) -> None:
    """Repeats, handheld readings and other methods, once however often the sheet is loaded."""
    have: Counter[tuple[str, Role, Assay, str]] = Counter(
        (e.analyte, e.role, e.assay, e.method or "") for e in stored
    )
    for line in lines:
        for result in line.results:
            if result.value_pct is None or result == line.best.get(result.analyte):
                continue
            role: Role = "xrf" if result.handheld else "repeat" if result.repeat else "other_method"
            if have[key := (result.analyte, role, _assay(result), result.method)]:
                have[key] -= 1
            elif role == "xrf" or result.analyte not in refused:
                joined.new.append((sample, role, result))


def _list(
    joined: Joined,
    sample: SampleRecord,
    line: AssayedSample,
    refused: dict[str, str],
    has_copper: bool,
) -> None:
    given = dict.fromkeys(each.analyte for each in line.results if each.value_pct is not None)
    if has_copper:
        refusal, is_empty = refused.get(COPPER), COPPER not in line.best
    else:
        refusal = next((f"{analyte}: {why}" for analyte, why in refused.items()), None)
        is_empty = not given
    if refusal:
        joined.conflicting.append(_line(line, sample, refusal))
    elif is_empty:
        rest = " The line's other results are taken." if given.keys() - refused.keys() else ""
        joined.unmatched.append(_line(line, None, line.why_no(COPPER) + rest))
    else:
        joined.matched.append(_line(line, sample, None))
    joined.unread += [
        Unread(each.line, sample.name, each.analyte, each.problem)
        for each in line.results
        if each.problem and not (each.analyte == COPPER and is_empty)
    ]


def _line(line: AssayedSample, sample: SampleRecord | None, reason: str | None) -> Line:
    copper, name = line.best.get(COPPER), sample.name if sample else None
    if copper is None:
        return Line(line.line, label_of(line), name, None, "", reason)
    return Line(copper.line, label_of(line), name, copper.value_pct, copper.qualifier, reason)


def _assay(result: Result) -> Assay:
    assert result.value_pct is not None
    return Assay(result.value_pct, result.qualifier)
