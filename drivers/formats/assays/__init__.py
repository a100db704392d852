"""Laboratories' certificates and databases' assay tables. Begin at `sheet.read_assay_sheet`."""
