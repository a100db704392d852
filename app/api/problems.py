"""Every error as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.domain.values import describe
from app.errors import (
    REFUSALS,
    ConflictError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
)
from drivers.errors import InstrumentError, ReferenceNeededError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_STATUS = {
    NotFoundError: 404,
    ConflictError: 409,
    ReferenceNeededError: 409,
    TooLargeError: 413,
    UnavailableError: 503,
    InstrumentError: 503,
}


@dataclass(frozen=True)
class Problem:
    type: str
    title: str
    status: int
    detail: str


_FIELDS = {name: {"type": "string"} for name in ("type", "title", "detail")}
_SCHEMA = {"type": "object", "properties": _FIELDS | {"status": {"type": "integer"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    code: {"description": meaning, "content": {MEDIA_TYPE: {"schema": _SCHEMA}}}
    for code, meaning in {
        "4XX": "Refused; `detail` names the cause and the remedy",
        "503": "The database, the disk or the instrument is unavailable; try again",
    }.items()
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    readable = detail.encode(errors="replace").decode()
    body = orjson.dumps(Problem("about:blank", HTTPStatus(status).phrase, status, readable))
    return Response(body, status, headers, MEDIA_TYPE)


def refusal(error: Exception) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 422)
    if status == 503:
        log.warning("%s", error)
    return problem(status, str(error), {"Retry-After": "2"} if status == 503 else None)


def answer_errors(app: FastAPI) -> None:
    async def answer(_: Request, error: Exception) -> Response:
        # FastAPI blames the sender for whatever goes wrong while it reads a body.
        if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError | MemoryError):
            error = error.__cause__
        if isinstance(error, HTTPException):
            return problem(error.status_code, error.detail, error.headers)
        if isinstance(error, RequestValidationError):
            return problem(422, describe([_fault(each) for each in error.errors()]))
        if isinstance(error, ClientDisconnect):
            return problem(400, "The request ended before its body did.")
        if isinstance(error, OSError):
            return refusal(UnavailableError(f"The disk failed: {error.strerror or error}"))
        if isinstance(error, MemoryError):
            return refusal(UnavailableError("Memory ran short. Send less at a time."))
        if isinstance(error, REFUSALS):
            return refusal(error)
        return problem(500, "Orelight has a fault of its own. Its log holds the details.")

    kinds = (HTTPException, RequestValidationError, ClientDisconnect, OSError, MemoryError)
    for kind in (*kinds, *REFUSALS, Exception):
        app.add_exception_handler(kind, answer)


def _fault(error: dict[str, Any]) -> tuple[tuple[int | str, ...], str]:
    if error["type"] == "json_invalid":
        return (), f"The body is not valid JSON: {error['ctx']['error']}"
    if error["loc"] == ("body",) and error["type"] != "value_error":
        return (), "Send a JSON object as the body, with Content-Type: application/json"
    return error["loc"][1:], error["msg"]
