"""Giving many samples their holes, depths, purposes, positions and notes in one change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from app import progress
from app.change import Change
from app.domain.campaign import Campaign
from app.domain.events import SampleCorrected
from app.domain.register import Finding, FindingKind, SampleChange, interval_name
from app.domain.sample import Sample, SampleRecord, refuse_negative_depths
from app.domain.spelling import fold
from app.domain.values import checked
from app.errors import InvalidError
from app.ingest import relabelling
from app.ingest.placing import new_sample
from app.store import holes, samples
from app.store.database import Connection
from drivers.formats.holes.register import RegisterRow

Fields = dict[str, Any]
_AS_NAMED = ("purpose", "qc_of", "hole", "from_m", "to_m", "latitude", "longitude", "notes")
_WORDS = {"from_m": "From", "to_m": "To", "qc_of": "standard or original"}


@dataclass
class Plan:
    """What a list would do to a campaign."""

    added: list[SampleRecord] = field(default_factory=list)
    changed: list[tuple[SampleRecord, SampleRecord]] = field(default_factory=list)
    """Each before and after."""
    scanned_changes: dict[str, SampleChange] = field(default_factory=dict)
    """Those of the changed samples that are scanned or assayed, by their keys."""
    lines: dict[str, int] = field(default_factory=dict)
    """The line of each sample that the list names, by its key."""
    findings: list[Finding] = field(default_factory=list)

    def note(self, kind: FindingKind, row: RegisterRow, message: str, *, left_out: bool) -> None:
        self.findings.append(Finding(kind, row.line, row.sample_id, message, left_out))


def plan(
    connection: Connection, campaign: Campaign, rows: Iterable[RegisterRow], *, as_register: bool
) -> Plan:
    """A register adds samples and overrules what is stored. Any other list only fills in the
    blanks of samples that exist, and a row that contradicts its sample is left out."""
    made = Plan()
    listed = _by_id(made, _named(connection, campaign, rows))
    stored: dict[str, list[SampleRecord]] = defaultdict(list)
    for name, namesakes in samples.named(connection, campaign.id, listed).items():
        stored[fold(name)] += namesakes
    used = samples.in_use(connection, (each.id for own in stored.values() for each in own))
    for folded, (row, told) in progress.counted("Checking the rows", listed.items()):
        alike = [each for each in stored[folded] if each.name == row.sample_id] or stored[folded]
        fitting = [each for each in alike if not _contradictions(_known(each), told)]
        if len(fitting or alike) > 1:
            cause = "Several samples have this id. Correct the id of all but one."
            made.note("conflict", row, cause, left_out=True)
        elif alike:
            (before,) = fitting or alike
            _change(made, row, before, told, before.id in used, as_register)
        elif as_register:
            bare = Sample(sample_id=str(row.sample_id), purpose=told.get("purpose"))
            made.added.append(replace(new_sample(campaign, bare), **told, registered=True))
            made.lines[made.added[-1].id] = row.line
    return made


def apply(change: Change, campaign: Campaign, planned: Plan, reason: str) -> None:
    """`planned` must come from this change. A value that is overruled stays in the history."""
    records = [*planned.added, *(after for _, after in planned.changed)]
    spelt = holes.ensure(change.connection, campaign.id, [one.hole for one in records if one.hole])
    samples.put(
        change.connection,
        (
            replace(one, hole=spelt[one.hole]) if one.hole and one.hole != spelt[one.hole] else one
            for one in records
        ),
    )
    for before, after in planned.changed:
        told = planned.scanned_changes.get(before.id)
        if told and any(value is not None for value in told.before.values()):
            relabelling.save(change, campaign, before, after)
            change.record(campaign, SampleCorrected(before.id, reason, told.before, told.after))


def _named(
    connection: Connection, campaign: Campaign, rows: Iterable[RegisterRow]
) -> Sequence[RegisterRow]:
    """A row with no id stands for the sample that has its interval, or is named after that."""
    rows = list(rows)
    if all(row.sample_id for row in rows):
        return rows
    names = {
        (fold(each.hole), each.from_m, each.to_m): each.name
        for each in samples.every(connection, campaign.id)
        if each.hole and each.purpose == "sample"
    }

    def name(row: RegisterRow) -> str:
        hole, from_m, to_m = row.details.hole or "", row.details.from_m, row.details.to_m
        return names.get((fold(hole), from_m, to_m)) or interval_name(hole, from_m or 0, to_m or 0)

    return [RegisterRow(row.line, row.sample_id or name(row), row.details) for row in rows]


def _by_id(made: Plan, rows: Sequence[RegisterRow]) -> dict[str, tuple[RegisterRow, Fields]]:
    """What is said of each id. Where its rows disagree, nobody knows which bag is which."""
    grouped = defaultdict(list)
    for row in rows:
        try:
            told = _fields(row)
            grouped[fold(str(row.sample_id))].append((row, told))
        except InvalidError as error:
            kind: FindingKind = "negative_depth" if error.code == "negative_depth" else "unreadable"
            made.note(kind, row, str(error), left_out=True)
    listed = {}
    for folded, ((first, told), *repeats) in grouped.items():
        differing: list[str] = []
        for _, more in repeats:
            differing += _contradictions(told, more)
            told = more | told
        if differing:
            cause = f"{len(repeats) + 1} rows have this id, with another {_words(differing)}."
            for row in (first, *(row for row, _ in repeats)):
                made.note("repeated_id", row, cause, left_out=True)
            continue
        for row, _ in repeats:
            cause = f"Line {first.line} has this id too, so they are one sample."
            made.note("repeated_id", row, cause, left_out=False)
        listed[folded] = first, told
    return listed


def _fields(row: RegisterRow) -> Fields:
    details = row.details
    if details.problem:
        raise InvalidError(details.problem)
    refuse_negative_depths(details.from_m, details.to_m)
    told = {name: getattr(details, name) for name in _AS_NAMED}
    sample = checked(Sample, told | {"sample_id": row.sample_id})
    if sample.purpose == "duplicate" and sample.qc_of == sample.sample_id:
        told |= {"purpose": None, "qc_of": None}  # A second scan of the same bag.
    told |= {"x": details.x_m, "y": details.y_m, "z": details.z_m}
    return {name: value for name, value in told.items() if value is not None}


def _known(sample: SampleRecord) -> Fields:
    """Rock is what a sample is until somebody says what else."""
    return vars(sample) | ({"purpose": None} if sample.purpose == "sample" else {})


def _contradictions(known: Fields, told: Fields) -> list[str]:
    return [
        name
        for name, value in told.items()
        if name != "notes" and known.get(name) is not None and not _same(name, known[name], value)
    ]


def _same(name: str, one: Any, other: Any) -> bool:
    return one == other or (name == "hole" and one is not None and fold(one) == fold(other))


def _change(
    made: Plan, row: RegisterRow, before: SampleRecord, told: Fields, used: bool, as_register: bool
) -> None:
    if not as_register:
        if differing := _contradictions(_known(before), told):
            cause = f"The sample is stored with another {_words(differing)}, which was kept."
            made.note("conflict", row, cause, left_out=True)
            return
        told = told | ({"notes": before.notes} if before.notes else {})
    if told.get("purpose", before.purpose) != before.purpose:
        told = {"qc_of": None} | told
    new = {n: value for n, value in told.items() if not _same(n, getattr(before, n), value)}
    after = replace(before, **new, registered=before.registered or as_register)
    if after.from_m is not None and after.to_m is not None and after.from_m > after.to_m:
        cause = "With the depth that is stored, From would be greater than To."
        made.note("conflict", row, cause, left_out=True)
        return
    made.lines[before.id] = row.line
    if after != before:
        made.changed.append((before, after))
    if new and used:
        old = {name: getattr(before, name) for name in new}
        made.scanned_changes[before.id] = SampleChange(before.name, old, new)


def _words(names: Iterable[str]) -> str:
    return " and ".join(_WORDS.get(name, name) for name in dict.fromkeys(names))
