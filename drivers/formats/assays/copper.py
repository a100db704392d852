"""An assay sheet's total copper alone."""

from dataclasses import dataclass
from typing import Literal

from drivers.errors import ask
from drivers.formats.assays.results import Qualifier
from drivers.formats.assays.sheet import read_assay_sheet
from drivers.formats.source import naming


@dataclass(frozen=True)
class AssayRow:
    line: int
    sample_id: str
    copper_pct: float | None
    qualifier: Qualifier
    problem: str | None


@dataclass(frozen=True)
class CopperSheet:
    id_column: str
    copper_column: str
    unit: str
    rows: tuple[AssayRow, ...]
    notes: tuple[str, ...] = ()


def read_assays(
    name: str,
    data: bytes,
    *,
    unit: Literal["pct", "ppm"] | None = None,
    id_column: str | None = None,
    copper_column: str | None = None,
) -> CopperSheet:
    sheet = read_assay_sheet(
        name, data, unit=unit, id_column=id_column, copper_column=copper_column
    )
    if "Cu" not in sheet.columns:
        with naming(name):
            raise ask("no heading says total copper.", "copper_column", sheet.headings)
    rows = tuple(
        AssayRow(best.line, sample.lab_id or "", best.value_pct, best.qualifier, None)
        if (best := sample.best.get("Cu"))
        else AssayRow(sample.line, sample.lab_id or "", None, "", sample.why_no("Cu"))
        for sample in sheet.samples
    )
    # This view can't mark a repeat, so it shows as a second line of its sample.
    rows += tuple(
        AssayRow(each.line, sample.lab_id or "", each.value_pct, each.qualifier, each.problem)
        for sample in sheet.samples
        for each in sample.results
        if each.analyte == "Cu" and each.repeat
    )
    column = ", ".join(sheet.columns["Cu"])
    return CopperSheet(sheet.id_column or "", column, sheet.unit_of("Cu"), rows, sheet.notes)
