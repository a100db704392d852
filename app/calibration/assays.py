"""Joining a laboratory's sheet to the samples that were scanned."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import isclose

from pydantic import Field

from app.change import Change, changing
from app.domain.assay import Assay
from app.domain.campaign import Campaign
from app.domain.events import Actor, AssaysImported
from app.domain.spelling import fold
from app.domain.target import COPPER
from app.domain.values import CopperUnit, Name, Value
from app.site import Site
from app.store import assays, samples, scans
from app.store.database import Connection
from drivers.formats.assays.copper import AssayRow, CopperSheet, read_assays


class AssayOptions(Value):
    dry_run: bool = Field(False, description="Preview only")
    unit: CopperUnit | None = Field(None, description="For a sheet that states none; g/t is ppm")
    id_column: Name | None = None
    copper_column: Name | None = None
    replace: bool = Field(False, description="Overwrite stored assays that differ")


@dataclass(frozen=True)
class Line:
    line: int
    lab_id: str
    sample_id: str | None
    copper_pct: float | None
    qualifier: str
    reason: str | None = None


@dataclass(frozen=True)
class AssayReport:
    """Only the matched lines are stored."""

    stored: bool
    id_column: str
    copper_column: str
    unit: str
    matched: list[Line]
    unmatched: list[Line]
    conflicting: list[Line]
    notes: tuple[str, ...] = ()


def import_assays(
    site: Site, campaign_name: str, name: str, content: bytes, options: AssayOptions, actor: Actor
) -> AssayReport:
    sheet = read_assays(name, content, **options.model_dump(exclude={"dry_run", "replace"}))
    if options.dry_run:
        with site.read() as connection:
            return _match(connection, site.campaign(campaign_name), sheet, options)[0]
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        return change.answer(store(change, campaign, name, content, sheet, options))


def store(
    change: Change,
    campaign: Campaign,
    name: str,
    content: bytes,
    sheet: CopperSheet,
    options: AssayOptions,
) -> AssayReport:
    report, keys, stored = _match(change.connection, campaign, sheet, options)
    found = {str(line.sample_id): _assay(line) for line in report.matched}
    if new := {id_: own for id_, own in found.items() if stored.get(id_) != own}:
        file_id = scans.digest_of(content)
        scans.add_files(change.connection, {file_id: content})
        by_key = {keys[id_][0]: own for id_, own in new.items()}
        assays.put_grades(change.connection, campaign.id, COPPER, by_key, file_id, name)
        replaced = {id_: stored[id_] for id_ in new if id_ in stored}
        change.record(campaign, AssaysImported(file_id, name, len(new), replaced))
    return report


def _match(
    connection: Connection, campaign: Campaign, sheet: CopperSheet, options: AssayOptions
) -> tuple[AssayReport, dict[str, list[str]], dict[str, Assay]]:
    """Also, by sample id, the keys of the samples and the grades that they have."""
    known = samples.every(connection, campaign.id)
    grades = assays.grades(connection, campaign.id, COPPER)
    keys = defaultdict(list)
    for sample in known:
        keys[sample.name].append(sample.id)
    stored = {sample.name: grades[sample.id] for sample in known if sample.id in grades}
    find = _finder([sample.name for sample in known])
    lines = _sort(sheet.rows, find, {} if options.replace else stored)
    columns = (sheet.id_column, sheet.copper_column, str(sheet.unit))
    return AssayReport(not options.dry_run, *columns, *lines, sheet.notes), keys, stored


def _plain(sample_id: str) -> str:
    return "".join(fold(sample_id).split())


def _without_zeros(sample_id: str) -> str:
    """Only an id of digits alone, which a spreadsheet turns into a number. A-01 is not A-1."""
    return re.sub(r"^0+(?=\d+$)", "", _plain(sample_id))


def _finder(sample_ids: list[str]) -> Callable[[str], list[str]]:
    """Finds the samples that a laboratory's id may mean, by the closest spelling that finds any."""
    spellings: list[Callable[[str], str]] = [str.strip, _plain, _without_zeros]
    indexes: list[dict[str, list[str]]] = [defaultdict(list) for _ in spellings]
    for spell, index in zip(spellings, indexes, strict=True):
        for sample_id in sample_ids:
            index[spell(sample_id)].append(sample_id)

    def find(lab_id: str) -> list[str]:
        found = (index.get(spell(lab_id)) for spell, index in zip(spellings, indexes, strict=True))
        return next(filter(None, found), [])

    return find


def _sort(
    rows: Iterable[AssayRow], find: Callable[[str], list[str]], stored: dict[str, Assay]
) -> tuple[list[Line], list[Line], list[Line]]:
    matched: list[Line] = []
    unmatched, conflicting = [], []
    by_sample = defaultdict(list)
    for row in rows:
        found = find(row.sample_id)
        if row.problem or not found:
            unmatched.append(_line(row, None, row.problem or "No scanned sample has this id."))
        elif len(found) > 1 == len(set(found)):
            shared = "Samples with different holes, depths or purposes share this id. Correct one."
            conflicting.append(_line(row, None, shared))
        elif len(found) > 1:
            conflicting.append(_line(row, None, f"It could be {' or '.join(sorted(found)[:5])}."))
        else:
            by_sample[found[0]].append(row)
    for sample_id, same in by_sample.items():
        first, reason = _assay(same[0]), None
        if not all(_agree(_assay(row), first) for row in same):
            reason = "The sheet gives this sample different grades. Keep one line."
        elif not _agree(earlier := stored.get(sample_id, first), first):
            reason = (
                f"{earlier.qualifier}{earlier.value_pct:g}% is already stored. "
                "Choose replace to overwrite it."
            )
        (conflicting if reason else matched).extend(_line(row, sample_id, reason) for row in same)
    return matched, unmatched, sorted(conflicting, key=lambda line: line.line)


def _line(row: AssayRow, sample_id: str | None, reason: str | None) -> Line:
    return Line(row.line, row.sample_id, sample_id, row.copper_pct, row.qualifier, reason)


def _assay(row: AssayRow | Line) -> Assay:
    assert row.copper_pct is not None
    return Assay(row.copper_pct, row.qualifier)


def _agree(one: Assay, other: Assay) -> bool:
    return one.qualifier == other.qualifier and isclose(one.value_pct, other.value_pct)
