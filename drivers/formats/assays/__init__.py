"""Laboratories' certificates and databases' assay tables. Begin at `sheet.read_assay_sheet`."""

from drivers.formats.assays.copper import AssayRow, read_assays

__all__ = ["AssayRow", "read_assays"]
