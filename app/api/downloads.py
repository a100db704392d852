"""Sending a file that is made for the request."""

import codecs
import tempfile
from collections.abc import Callable
from functools import partial
from typing import BinaryIO, cast

from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from app import limits
from app.site import Site

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
}


def download(
    site: Site, name: str, excel: bool, write: Callable[[BinaryIO], list[str]]
) -> StreamingResponse:
    """`write` returns what the user should know, which goes in the header `Orelight-Notes`."""
    media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
    # Written whole first, so that a failure is an error and not a short file.
    file = tempfile.TemporaryFile(dir=site.settings.folder())  # noqa: SIM115
    try:
        file.write(codecs.BOM_UTF8 if excel and media_type == "text/csv" else b"")
        notes = " ".join(write(cast(BinaryIO, file)))
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(file.tell()),
    }
    if notes:  # They may name holes, and a header holds only printable ASCII.
        headers["Orelight-Notes"] = notes.encode("unicode_escape").decode()
    file.seek(0)
    chunks = iter(partial(file.read, limits.MB), b"")
    return StreamingResponse(chunks, 200, headers, media_type, BackgroundTask(file.close))
