"""Turning the rows of an imported table into measurements."""

from collections.abc import Iterator

import numpy as np

from app.domain.measurement import Signal
from app.domain.sample import Sample
from app.domain.target import Kind
from app.domain.values import checked
from app.errors import InvalidError
from app.ingest.grouping import own_name
from app.ingest.recording import NewMeasurement, Original
from app.store.scans import digest_of
from drivers.formats.table import Table
from models.model import SONAR_BANDS


def measurements_in(
    name: str, content: bytes, table: Table
) -> Iterator[NewMeasurement | InvalidError]:
    """A row that can't be a measurement gives its error, and the others still load."""
    grid = table.wavelengths_nm
    if grid is None and table.values.shape[1] != SONAR_BANDS:
        raise InvalidError(
            "No column heading is a wavelength, and the rows are not the 60 energies of a sonar "
            "return. Head each column of the spectrum with its wavelength in nm.",
            "not_spectra",
        )
    file_id, grid_bytes = digest_of(content), b"" if grid is None else grid.tobytes()
    numbered = table.id_column is None and len(table.ids) > 1
    for row, id_ in enumerate(table.ids):
        with np.errstate(over="ignore"):
            values = table.values[row].astype(np.float32)
        try:
            sample = checked(Sample, {"sample_id": f"{own_name(name)}-{id_}" if numbered else id_})
        except InvalidError as error:
            yield InvalidError(f"Row {row + 1}: {error}")
            continue
        digest = digest_of(id_.encode() + grid_bytes + values.tobytes())
        fields = {heading: column[row] for heading, column in table.fields.items()}
        original = Original(name, content, file_id, digest, fields=fields)
        signal = Signal(grid, values, notes=table.notes)
        kind: Kind = "sonar" if grid is None else "spectrum"
        yield NewMeasurement(sample, kind, "table", signal, originals=[original])
