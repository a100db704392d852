"""Writing a campaign out: results as CSV, XLSX or GeoJSON, and spectra as a table."""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO, Literal

import orjson

from app.csv_text import csv_line
from app.domain.filters import Filters
from app.geology import minerals, positions
from app.reporting import export_spectra, xlsx
from app.reporting.export_columns import Row, results_table
from app.site import Site
from app.store import search

Format = Literal["csv", "xlsx", "geojson", "spectra", "training"]


def export(site: Site, filters: Filters, form: Format, out: BinaryIO) -> list[str]:
    """Returns a sentence for each thing that the user should know about the file."""
    campaign = site.campaign(filters.campaign)
    minerals.before_filtering(site, filters)
    with site.database.snapshot() as connection:
        if form == "spectra":
            return export_spectra.as_listed(connection, campaign, filters, out)
        if form == "training":
            return export_spectra.for_training(connection, campaign, filters, out)
        found = search.every(connection, campaign, filters)
        if form == "geojson":
            found = positions.placed(connection, campaign, found)
        WRITERS[form](*results_table(connection, campaign, found), out)
    return []


def _csv(headings: Sequence[str], rows: Iterable[Row], out: BinaryIO) -> None:
    out.write(csv_line(headings))
    out.writelines(map(csv_line, rows))


def _geojson(headings: Sequence[str], rows: Iterable[Row], out: BinaryIO) -> None:
    out.write(b'{"type":"FeatureCollection","features":[')
    for number, row in enumerate(rows):
        properties = dict(zip(headings, row, strict=True))
        position = [properties.pop("longitude"), properties.pop("latitude")]
        geometry = None if None in position else {"type": "Point", "coordinates": position}
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        out.write((b",\n" if number else b"\n") + orjson.dumps(feature))
    out.write(b"\n]}\n")


WRITERS: dict[str, Callable[[Sequence[str], Iterable[Row], BinaryIO], None]] = {
    "csv": _csv,
    "xlsx": xlsx.write,
    "geojson": _geojson,
}
