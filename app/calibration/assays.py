"""Joining a laboratory's sheet to a campaign's samples."""

from collections import Counter
from typing import Literal

from pydantic import Field

from app import progress
from app.calibration.assay_joining import Joined, is_unsampled, join, sort_lines
from app.calibration.assay_matching import index_for, knows_id
from app.calibration.assay_report import AnalyteRead, AssayReport
from app.calibration.assay_verdicts import with_verdicts
from app.change import Change, changing
from app.domain.assay import AssayRecord, Unit
from app.domain.campaign import Campaign
from app.domain.events import Actor, AssaysImported
from app.domain.stamps import new_id, now
from app.domain.target import COPPER
from app.domain.values import Name, Value
from app.site import Site
from app.store import assays, scans
from app.store.database import Connection
from drivers.formats.assays.results import AssaySheet
from drivers.formats.assays.sheet import read_assay_sheet


class AssayOptions(Value):
    dry_run: bool = Field(False, description="Preview only")
    replace: bool = Field(False, description="Overwrite stored assays that differ")
    unit: Unit | None = Field(None, description="For a sheet that states none; g/t is ppm")
    feet: bool = Field(False, description="Depths are in feet, where a heading states no unit")
    handheld: bool = Field(False, description="All of it is from a handheld XRF")
    sheet: Name | None = Field(None, description="Of a workbook")
    decimal_mark: Literal[".", ","] | None = None
    jumps: Literal["accept"] | None = Field(None, description="Values that jump are right")
    id_column: Name | None = None
    copper_column: Name | None = None
    hole_column: Name | None = None
    from_column: Name | None = None
    to_column: Name | None = None


def import_assays(
    site: Site, campaign_name: str, name: str, content: bytes, options: AssayOptions, actor: Actor
) -> AssayReport:
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        is_sample = knows_id(connection, campaign.id)
    progress.tell("Reading the sheet")
    sheet = read_assay_sheet(
        name,
        content,
        is_sample=is_sample,
        **options.model_dump(exclude={"dry_run", "replace"}),
    )
    if options.dry_run:
        with site.read() as connection:
            joined = _join(connection, campaign, sheet, options)
            report = _report(connection, name, sheet, joined, options)
            file_id = scans.digest_of(content)
            coming = _records(joined, campaign, file_id, report.certificate, now())
            return with_verdicts(report, site, connection, campaign, file_id, coming)
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        return change.answer(store(change, campaign, name, content, sheet, options))


def store(
    change: Change,
    campaign: Campaign,
    name: str,
    content: bytes,
    sheet: AssaySheet,
    options: AssayOptions,
) -> AssayReport:
    campaign.require_open()
    connection, file_id, at = change.connection, scans.digest_of(content), now()
    joined = _join(connection, campaign, sheet, options)
    report = _report(connection, name, sheet, joined, options)
    if joined.new:
        progress.tell("Storing")
        scans.add_files(connection, {file_id: content})
        assays.name_analytes(connection, {each.analyte: each.shown_in for each in report.analytes})
        assays.end(connection, (record.id for _, record in joined.ended), at)
        records = _records(joined, campaign, file_id, report.certificate, at)
        assays.add(connection, records)
        replaced = {
            sample.name if old.analyte == COPPER else f"{sample.name} {old.analyte}": old.assay
            for sample, old in joined.ended
            if old.role == "grade"
        }
        count = len({record.sample_key for record in records})
        change.record(campaign, AssaysImported(file_id, name, count, replaced))
    return with_verdicts(report, change.site, connection, change.campaign(campaign.name), file_id)


def _records(
    joined: Joined, campaign: Campaign, file_id: str, certificate: str, at: str
) -> list[AssayRecord]:
    return [
        AssayRecord(
            id=new_id(),
            campaign_id=campaign.id,
            sample_key=sample.id,
            analyte=own.analyte,
            role=role,
            value_pct=own.value_pct or 0.0,
            qualifier=own.qualifier,
            unit=own.unit,
            method=own.method or None,
            certificate=own.certificate or certificate,
            file_id=file_id,
            created_at=at,
        )
        for sample, role, own in joined.new
    ]


def _join(
    connection: Connection, campaign: Campaign, sheet: AssaySheet, options: AssayOptions
) -> Joined:
    joined, by_sample = sort_lines(sheet, index_for(connection, campaign.id, sheet.samples))
    stored = assays.of_samples(connection, (sample.id for sample in by_sample))
    join(joined, by_sample, stored, has_copper=_has_copper(sheet), replace=options.replace)
    return joined


def _has_copper(sheet: AssaySheet) -> bool:
    results = (each for line in sheet.samples for each in line.results)
    return any(each.analyte == COPPER and not each.handheld for each in results)


def _report(
    connection: Connection, name: str, sheet: AssaySheet, joined: Joined, options: AssayOptions
) -> AssayReport:
    new_grades = Counter(result.analyte for _, role, result in joined.new if role == "grade")
    shown_in: dict[str, Unit] = {**assays.units(connection), COPPER: "pct"}
    stated = {analyte: sheet.unit_of(analyte) for analyte in sheet.columns}
    analytes = [
        AnalyteRead(
            analyte,
            columns,
            stated.get(analyte, ""),
            shown_in.get(analyte, "pct" if stated.get(analyte) in ("pct", "g/kg") else "ppm"),
            new_grades[analyte],
        )
        for analyte, columns in sheet.columns.items()
    ]
    return AssayReport(
        stored=not options.dry_run,
        id_column=sheet.id_column,
        copper_column=", ".join(sheet.columns.get(COPPER, ())) or None,
        unit=stated.get(COPPER),
        matched=joined.matched,
        unmatched=joined.unmatched,
        conflicting=joined.conflicting,
        notes=(*sheet.notes, *_notes(sheet, joined)),
        certificate=sheet.certificate or name,
        analytes=analytes,
        new=dict(Counter(role for _, role, _ in joined.new)),
        differences=joined.differences,
        unread=joined.unread,
        passed_over=sheet.passed_over,
        headings=sheet.headings,
        verdicts=[],
        warnings=[],
    )


def _notes(sheet: AssaySheet, joined: Joined) -> list[str]:
    notes = []
    if not _has_copper(sheet):
        notes.append(
            "No heading says total copper from a laboratory, so this sheet decides no sample. "
            "If a column holds it, give that as the copper column."
        )
    if controls := sum(line.lab_control for line in sheet.samples):
        notes.append(f"The laboratory's own standards and blanks ({controls}) are passed over.")
    if unsampled := sum(map(is_unsampled, sheet.samples)):
        notes.append(f"Intervals with no sample id and no result ({unsampled:,}) are passed over.")
    others = [e for e in joined.differences if e.analyte != COPPER and e.fate != "replaced"]
    if others:
        notes.append(f"Stored grades of other analytes that differ ({len(others)}) are kept.")
    return notes
