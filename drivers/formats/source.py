"""What every reader does first: check a file's size, name it in errors, and open it as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from charset_normalizer import from_bytes

from drivers.errors import FileFormatError
from drivers.formats.limits import MAX_FILE_BYTES, check_size

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]
_PIECE_BYTES = 1024


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put a file's name, or a place in it, before any reader's complaint."""
    try:
        yield
    except FileFormatError as error:
        error.args = (f"{place}: {error}",)
        raise


@contextmanager
def reading(name: str, data: bytes) -> Iterator[None]:
    """Refuse an empty or oversized file, and name it in every error."""
    with naming(name):
        if not data:
            raise FileFormatError("the file is empty.")
        check_size(len(data), MAX_FILE_BYTES, "a file")
        yield


def open_text(data: bytes) -> io.TextIOWrapper:
    """The file as a stream of text, with any kind of line end read as a newline."""
    # Numbers are no prose. Given a sample to judge, it takes a lone ± in UTF-8 for Windows text.
    match = from_bytes(
        _telling_part(data),
        steps=1,
        chunk_size=1,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise FileFormatError("it is not text. Save it as CSV or XLSX.")
    return io.TextIOWrapper(io.BytesIO(data), match.encoding.replace("utf_8", "utf_8_sig"))


def _telling_part(data: bytes) -> bytes:
    """Without the stretches of plain ASCII, since what is judged is held in memory once more."""
    if b"\0" in data[:_PIECE_BYTES]:  # In UTF-16 and UTF-32 no byte stands for itself.
        return data
    pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
    return next(pieces, b"") + b"".join(piece for piece in pieces if not piece.isascii())
