"""Writing a campaign out: results as CSV, XLSX or GeoJSON, and spectra as a training table."""

from collections.abc import Callable, Iterator
from typing import BinaryIO, Literal

import orjson

from app.calibration import spectra
from app.calibration.training import is_for_training, lab_grade
from app.csv_text import csv_line, write_spectra
from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Measurement
from app.domain.sample import SIMULATED_PREFIX
from app.errors import ConflictError, TooLargeError
from app.site import Site
from app.store import search, signals
from app.store.database import Connection

Format = Literal["csv", "xlsx", "geojson", "spectra", "training"]

COLUMNS = (
    *("sample_id", "status", "copper_pct", "low_pct", "high_pct", "decision"),
    *("lab_copper_pct", "lab_qualifier", "label", "probability_metal", "simulated", "kind"),
    *("purpose", "qc_of", "hole", "from_m", "to_m", "latitude", "longitude", "notes"),
    *("taken_at", "created_at", "campaign", "model", "by_active_model", "message"),
    *("void_reason", "id", "reason", "decided_by", "model_decision", "model_name"),
    *("instrument", "author", "shared_id"),
)
_XLSX_ROWS = 1_048_575


def export(site: Site, filters: Filters, form: Format, out: BinaryIO) -> None:
    """`training` is `spectra` for the samples that a calibration would use."""
    campaign = site.campaign(filters.campaign)
    with site.database.snapshot() as connection:
        if form == "spectra" or form == "training":
            _spectra(connection, campaign, filters, form == "training", out)
        else:
            _WRITERS[form](map(_row, search.every(connection, campaign, filters)), out)


def _row(measurement: Measurement) -> list[object]:
    fields = vars(measurement) | vars(measurement.result)
    return [fields.get(name) for name in COLUMNS]


def _csv(rows: Iterator[list[object]], out: BinaryIO) -> None:
    out.write(csv_line(COLUMNS))
    out.writelines(map(csv_line, rows))


def _xlsx(rows: Iterator[list[object]], out: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Measurements")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(COLUMNS) - 1, 14)
        sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True}))
        for number, row in enumerate(rows, start=1):
            if number > _XLSX_ROWS:
                raise TooLargeError(f"A sheet holds {_XLSX_ROWS:,} rows. Export CSV, or filter.")
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write(number, column, cell)
                elif cell.startswith("<r>"):  # Written whole, this would pass for the sheet's XML.
                    sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
                else:  # Plain `write` would take some text for a formula or a link.
                    sheet.write_string(number, column, cell)


def _geojson(rows: Iterator[list[object]], out: BinaryIO) -> None:
    out.write(b'{"type":"FeatureCollection","features":[')
    for number, row in enumerate(rows):
        properties = dict(zip(COLUMNS, row, strict=True))
        position = [properties.pop("longitude"), properties.pop("latitude")]
        geometry = None if None in position else {"type": "Point", "coordinates": position}
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        out.write((b",\n" if number else b"\n") + orjson.dumps(feature))
    out.write(b"\n]}\n")


_WRITERS: dict[str, Callable[[Iterator[list[object]], BinaryIO], None]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "geojson": _geojson,
}


def _spectra(
    connection: Connection, campaign: Campaign, filters: Filters, assayed: bool, out: BinaryIO
) -> None:
    grids = signals.grids_of(connection, campaign, filters)
    if not grids:
        raise ConflictError("There are no spectra with wavelengths to export.", "nothing_to_export")
    grid = spectra.common_grid(grids)
    found = search.every(connection, campaign, filters)
    if assayed:
        found = (each for each in found if is_for_training(campaign, each))
    rows = (
        ((_marked_id(each), each.qc_of or each.sample_id, lab_grade(each)), values)
        for each, signal in spectra.with_signals(connection, found)
        if (values := spectra.on_grid(signal, grid)) is not None
    )
    write_spectra(("id", "group", "lab_copper_pct"), grid, rows, out)


def _marked_id(measurement: Measurement) -> str:
    """So that a model trained on the table is simulated too."""
    if measurement.simulated:
        return SIMULATED_PREFIX + measurement.sample_id.removeprefix(SIMULATED_PREFIX)
    return measurement.sample_id
