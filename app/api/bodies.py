"""Bodies full of numbers, read straight into arrays."""

import io
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import simdjson
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import Field, PlainValidator, WithJsonSchema, model_validator

from app import limits
from app.domain.campaign import CampaignName
from app.domain.measurement import Float32s
from app.domain.sample import SampleDetails
from app.domain.values import Name, Value, checked
from app.errors import InvalidError, TooLargeError
from drivers.scan import Floats
from models.grid import grid_fault
from models.model import SONAR_BANDS

NPY = "application/x-npy"
_LARGEST = 1e30

V = TypeVar("V", bound=Value)


def parse_json(kind: type[V], body: bytes) -> V:
    # Checked first, because the parser's memory grows with the count of values.
    if len(body) > limits.BATCH_VALUES and body.count(b",") > limits.BATCH_VALUES:
        raise _too_many_values()
    try:
        document = simdjson.Parser().parse(body)
    except (ValueError, RuntimeError) as error:
        if b"NaN" in body or b"Infinity" in body:
            raise InvalidError("NaN and Infinity are not JSON. Send null for a gap.") from None
        raise InvalidError(f"The body is not valid JSON: {error}") from None
    if not isinstance(document, simdjson.Object):
        raise InvalidError("The body must be a JSON object.")
    if len(document) > len(kind.model_fields):
        raise InvalidError(
            f"The body has too many fields. It takes {', '.join(kind.model_fields)}."
        )
    try:
        return checked(kind, {name: document[name] for name in document})
    except KeyError:
        raise InvalidError("A field's name holds a NUL character.") from None


def parse_npy(body: bytes) -> Float32s:
    """The header is checked against the body before any memory is taken."""
    file = io.BytesIO(body)
    try:
        old = npy.read_magic(file) == (1, 0)
        shape, by_column, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
            file
        )
        if len(shape) != 2 or dtype.kind not in "fiu" or min(shape) < 1:
            raise ValueError(f"expected rows and columns of numbers, not {shape} of {dtype}")
        _check_shape(*shape)
        flat = np.frombuffer(body, dtype, offset=file.tell())
        return _float32s(flat.reshape(shape, order="F" if by_column else "C"))
    except TooLargeError:
        raise
    except Exception as error:  # NumPy's header parser raises many kinds.
        raise InvalidError(f"The body is not a usable .npy array: {error}") from None


def _vector(given: Any) -> Floats:
    if not isinstance(given, simdjson.Array) or not len(given):
        raise ValueError("must be a list of numbers, and not an empty one")
    _check_shape(1, len(given))
    try:
        values = np.frombuffer(given.as_buffer(of_type="d"))
    except TypeError:
        if not all(each is None or type(each) in (int, float) for each in given):
            raise ValueError("must hold only numbers, and null for a gap") from None
        return np.array(given.as_list(), np.float64)
    # `as_buffer` flattens whatever is nested.
    if len(values) != len(given) or isinstance(given[0], simdjson.Array):
        raise ValueError("must be a flat list of numbers")
    return values


def _grid(given: Any) -> Floats:
    wavelengths_nm = _vector(given)
    if fault := grid_fault(wavelengths_nm):
        raise ValueError(fault)
    return wavelengths_nm


def _row(given: Any) -> Float32s:
    return _float32s(_vector(given)[None])


def _rows(given: Any) -> Float32s:
    if not isinstance(given, simdjson.Array) or not len(given):
        raise ValueError("must be a list of rows, and not an empty one")
    _check_shape(len(given), 1)
    rows = [_vector(row) for row in given]
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} values, but row 0 has {len(rows[0])}")
    return _float32s(np.array(rows))


def _float32s(values: NDArray[Any]) -> Float32s:
    """Scored as they are stored, so that a re-score gives the same grade."""
    with np.errstate(over="ignore"):
        values = values.astype(np.float32, copy=False)
        # The sum of squares clears ordinary rows in a fraction of the time.
        if not np.isfinite(np.vdot(values, values)) and (np.abs(values) > _LARGEST).any():
            raise ValueError("holds a value that is infinite, or too large to be a measurement")
    return values


def _check_shape(rows: int, bands: int) -> None:
    if rows > limits.BATCH_ROWS:
        raise TooLargeError(f"{rows:,} rows are more than the limit of {limits.BATCH_ROWS:,}.")
    if bands > limits.BANDS:
        raise TooLargeError(f"{bands:,} bands are more than the limit of {limits.BANDS:,}.")
    if rows * bands > limits.BATCH_VALUES:
        raise _too_many_values()


def _too_many_values() -> TooLargeError:
    return TooLargeError(f"A batch holds at most {limits.BATCH_VALUES:,} values. Send it in parts.")


def _list_of(items: dict[str, Any], least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


_NUMBER = {"type": "number"}
_SPECTRUM = _list_of({"type": ["number", "null"]}, 1, limits.BANDS)
_RETURN = _list_of(_NUMBER, SONAR_BANDS, SONAR_BANDS)
_ONE, _MANY = PlainValidator(_row), PlainValidator(_rows)
Grid = Annotated[Any, PlainValidator(_grid), WithJsonSchema(_list_of(_NUMBER, 2, limits.BANDS))]


class _OnGrid(Value):
    wavelengths_nm: Grid | None = Field(None, description="Rising; by default the model's own")

    def _check_lengths(self, rows: Float32s) -> Self:
        if self.wavelengths_nm is not None and len(self.wavelengths_nm) != rows.shape[1]:
            raise ValueError(
                f"There are {len(self.wavelengths_nm)} wavelengths but {rows.shape[1]} values; "
                "the lengths must match."
            )
        return self


class SpectrumBody(_OnGrid, SampleDetails):
    campaign: CampaignName | None = None
    sample_id: Name
    reflectance: Annotated[Any, _ONE, WithJsonSchema(_SPECTRUM)] = Field(
        description="Fractions, not percent; null marks a gap"
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if np.isnan(self.reflectance).all():
            raise ValueError("The reflectance is nothing but gaps.")
        return self._check_lengths(self.reflectance)


class SpectraBody(_OnGrid):
    spectra: Annotated[Any, _MANY, WithJsonSchema(_list_of(_SPECTRUM, 1, limits.BATCH_ROWS))]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        return self._check_lengths(self.spectra)


class SonarBody(SampleDetails):
    campaign: CampaignName | None = None
    sample_id: Name | None = None
    energies: Annotated[Any, _ONE, WithJsonSchema(_RETURN)]


class ReturnsBody(Value):
    returns: Annotated[Any, _MANY, WithJsonSchema(_list_of(_RETURN, 1, limits.BATCH_ROWS))]
