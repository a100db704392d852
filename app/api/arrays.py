"""Batches of numbers, read from JSON or .npy straight into arrays."""

import io
from typing import Any

import numpy as np
import orjson
import simdjson
from numpy.lib import format as npy
from numpy.typing import NDArray

from app import limits
from app.errors import InvalidError, TooLargeError

NPY = "application/x-npy"
_NOT_NUMBERS = ("not a number",)


def read_json(body: bytes) -> Any:
    """Unlike the standard parser, this refuses NaN, broken text and endless nesting."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise _not_json(body, error) from None


def read_json_batch(body: bytes) -> Any:
    """The document, with each innermost list of numbers as an array.

    Those lists are cut out and parsed one at a time, and `[n]` stands for the nth in the outline
    that remains. Parsed whole, a batch would take ten times its size, and simdjson would flatten
    whatever is nested.
    """
    parser, outline = simdjson.Parser(), bytearray()
    lists: list[Any] = []
    start = values = 0
    while end := body.find(b"]", start) + 1:
        opening = body.rfind(b"[", start, end)
        _check_part(len(outline) + (end if opening < 0 else opening) - start)
        if opening < 0:
            outline += body[start:end]
        else:
            _check_part(end - opening)
            outline += b"%b[%d]" % (body[start:opening], len(lists))
            lists.append(_numbers(parser, body[opening:end]))
            values += len(lists[-1])
            # One of the lists may be the wavelengths.
            _check_size(len(lists) - 1, len(lists[-1]), values - limits.BANDS)
        start = end
    _check_part(len(outline) + len(body) - start)
    document = read_json(bytes(outline) + body[start:])

    def filled(node: Any, depth: int) -> Any:
        match node:
            case [int(index)]:
                return lists[index]
            case list() if depth:
                return [filled(each, depth - 1) for each in node]
        return node

    if not isinstance(document, dict):
        return document
    return {name: filled(node, 1) for name, node in document.items()}


def read_npy(body: bytes) -> NDArray[Any]:
    """The header is checked against the body before any memory is taken."""
    file = io.BytesIO(body)
    try:
        old = npy.read_magic(file) == (1, 0)
        shape, by_column, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
            file
        )
        if len(shape) != 2 or dtype.kind not in "fiu" or min(shape) < 1:
            raise ValueError(f"expected rows and columns of numbers, not {shape} of {dtype}")
        check_shape(*shape)
        flat = np.frombuffer(body, dtype, offset=file.tell())
        return flat.reshape(shape, order="F" if by_column else "C")
    except TooLargeError:
        raise
    except Exception as error:  # NumPy's header parser raises many kinds.
        raise InvalidError(f"The body is not a usable .npy array: {error}", "bad_npy") from None


def check_shape(rows: int, bands: int) -> None:
    _check_size(rows, bands, rows * bands)


def _numbers(parser: simdjson.Parser, text: bytes) -> Any:
    """An array with NaN for null; or a stand-in, if the list holds anything else."""
    try:
        found: Any = parser.parse(text)
    except (ValueError, RuntimeError) as error:
        raise _not_json(text, error) from None
    try:
        return np.frombuffer(found.as_buffer(of_type="d"))
    except TypeError:
        items = found.as_list()
    if set(map(type, items)) <= {float, int, type(None)}:
        return np.array(items, np.float64)
    return _NOT_NUMBERS


def _not_json(text: bytes, error: Exception) -> InvalidError:
    if b"NaN" in text or b"Infinity" in text:
        return InvalidError("NaN and Infinity are not JSON. Send null for a gap.", "bad_json")
    return InvalidError(f"The body is not valid JSON: {error}", "bad_json")


def _check_part(size: int) -> None:
    if size > limits.JSON_BYTES:
        raise TooLargeError(
            f"One row, or all that lies between the rows, takes more than the limit of "
            f"{limits.JSON_BYTES // limits.MB} MB. A row holds at most {limits.BANDS:,} values."
        )


def _check_size(rows: int, bands: int, values: int) -> None:
    if rows > limits.BATCH_ROWS:
        raise TooLargeError(f"A batch holds at most {limits.BATCH_ROWS:,} rows. Send it in parts.")
    if bands > limits.BANDS:
        raise TooLargeError(f"{bands:,} bands are more than the limit of {limits.BANDS:,}.")
    if values > limits.BATCH_VALUES:
        raise TooLargeError(
            f"A batch holds at most {limits.BATCH_VALUES:,} values. Send it in parts."
        )
