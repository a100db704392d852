"""Joining a laboratory's sheet to the samples that were scanned."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import isclose

from pydantic import Field

from app.domain.events import Actor
from app.domain.values import CopperUnit, Name, Value
from app.site import Site
from app.store import assays, events, scans, search
from app.store.assays import Assay
from app.store.claims import serialise
from drivers.formats.assays import AssayRow, read_assays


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
    campaign = site.campaign(campaign_name)
    sheet = read_assays(name, content, **options.model_dump(exclude={"dry_run", "replace"}))
    with site.read() as connection:
        find = _finder(search.sample_ids(connection, campaign))
    with site.read() if options.dry_run else site.write() as connection:
        serialise(connection, f"assays {campaign.id}")
        stored = assays.of(connection, campaign.id)
        matched, unmatched, conflicting = _sort(sheet.rows, find, {} if options.replace else stored)
        new = {str(line.sample_id): _assay(line) for line in matched}
        if new and not options.dry_run:
            file_id = scans.digest_of(content)
            scans.add_files(connection, {file_id: content})
            assays.put(connection, campaign.id, file_id, new)
            replaced = {id_: stored[id_] for id_ in new if stored.get(id_, new[id_]) != new[id_]}
            detail = {"file": name, "samples": len(new), "replaced": replaced}
            events.add(connection, campaign.id, actor, "assays_imported", file_id, **detail)
    return AssayReport(
        not options.dry_run,
        sheet.id_column,
        sheet.copper_column,
        str(sheet.unit),
        matched,
        unmatched,
        conflicting,
        sheet.notes,
    )


def _plain(sample_id: str) -> str:
    return "".join(unicodedata.normalize("NFKC", sample_id).split()).casefold()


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
                f"{earlier.qualifier}{earlier.copper_pct:g}% is already stored. "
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
    return one.qualifier == other.qualifier and isclose(one.copper_pct, other.copper_pct)
