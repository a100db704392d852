"""What a user can say about the files of an import, besides which are repeats."""

from pydantic import Field

from app.domain.values import Name, Value
from drivers.formats.reading import GivenScale


class DetailColumns(Value):
    """A `…_column` names a column outright, where its heading does not say what it is."""

    hole_column: Name | None = None
    from_column: Name | None = None
    to_column: Name | None = None
    interval_column: Name | None = None
    depth_unit_column: Name | None = None
    purpose_column: Name | None = None
    type_column: Name | None = None
    qc_of_column: Name | None = None
    standard_column: Name | None = None
    original_column: Name | None = None
    latitude_column: Name | None = None
    longitude_column: Name | None = None
    x_column: Name | None = None
    y_column: Name | None = None
    z_column: Name | None = None
    notes_column: Name | None = None
    instrument_column: Name | None = None


class ImportOptions(DetailColumns):
    scale: GivenScale | None = Field(None, description="Of tables that neither say nor show it")
    sheet: Name | None = Field(None, description="By default every sheet of a workbook")
    feet: bool = Field(False, description="Depths whose heading states no unit are in feet")
    condition: Name | None = Field(
        None, description="These are rescans of known samples under this condition, such as `wet`"
    )
