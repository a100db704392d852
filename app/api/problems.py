"""Every error as an RFC 9457 problem document, with a stable code."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.domain.faults import Fault, FieldsError, fault_of
from app.errors import (
    REFUSALS,
    ConflictError,
    InvalidError,
    NotFoundError,
    OrelightError,
    TooLargeError,
    UnavailableError,
)
from drivers.errors import ChoiceNeededError, FileFormatError, InstrumentError, ReferenceNeededError
from models.errors import ModelFileError, SpectrumError, TrainingError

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
# Drivers and models know nothing of the service, so their errors get their codes here.
_CODES = {
    ChoiceNeededError: "choice_needed",
    FileFormatError: "bad_file",
    InstrumentError: "instrument_unavailable",
    ReferenceNeededError: "reference_needed",
    SpectrumError: "bad_spectrum",
    ModelFileError: "bad_model_file",
    TrainingError: "cannot_train",
}
_HTTP_CODES = {404: "not_found", 405: "wrong_method", 408: "body_stalled", 500: "internal"}


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy, in words that may change")
    code: str = Field(
        description="A stable word for the cause. Access: `no_key`, `wrong_key`, "
        "`too_many_wrong_keys`, `needs_admin`, `page_expired`. The request: `bad_request`, "
        "`bad_address`, `wrong_method`, `body_stalled`, `too_large`, `bad_json`, `bad_npy`, "
        "`invalid_fields`, `unknown_parameter`, `repeated_parameter`, "
        "`option_in_form`, `two_campaigns`. Drivers and "
        f"models: {', '.join(f'`{code}`' for code in _CODES.values())}. The machine: "
        "`disk_failed`, `out_of_memory`, `internal`. Other causes have a word of their own, or "
        "else `invalid`, `not_found`, `conflict` or `unavailable`."
    )
    faults: list[Fault] = Field(
        description="The fields at fault, if any. Each `code` is `missing`, `unknown`, "
        "`wrong_type`, `too_small`, `too_large`, `too_short`, `too_long`, `bad_text`, "
        "`not_a_choice` or `invalid`, and each `message` reads on from the field's name."
    )
    option: str | None = Field(description="With `choice_needed`: the option to send next time")
    choices: list[str] = Field(description="The values that this option can take")


_SCHEMA = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
SCHEMAS = {**_SCHEMA.pop("$defs"), "Problem": _SCHEMA}
_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "content": _CONTENT}
    for status, meaning in {
        "4XX": "Refused; `code` and `detail` name the cause",
        "503": "The database, the disk or the instrument is unavailable; try again",
    }.items()
}


def problem(
    status: int,
    detail: str,
    code: str | None = None,
    headers: Mapping[str, str] | None = None,
    faults: Sequence[Fault] = (),
    question: ChoiceNeededError | None = None,
) -> Response:
    document = Problem(
        type="about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        detail=_readable(detail),
        code=code or _HTTP_CODES.get(status, "bad_request"),
        faults=[Fault(*map(_readable, asdict(each).values())) for each in faults],
        option=question.option if question else None,
        choices=[*map(_readable, question.choices if question else ())],
    )
    return Response(document.model_dump_json(), status, headers, MEDIA_TYPE)


def refusal(error: Exception) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 422)
    if status == 503:
        log.warning("%s", error)
    headers = {"Retry-After": "2"} if status == 503 else None
    faults = error.faults if isinstance(error, FieldsError) else ()
    question = error if isinstance(error, ChoiceNeededError) else None
    return problem(status, str(error), _code_of(error), headers, faults, question)


def answer_errors(app: FastAPI) -> None:
    kinds = (HTTPException, RequestValidationError, ClientDisconnect, OSError, MemoryError)
    for kind in (*kinds, *REFUSALS, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> Response:
    # FastAPI turns whatever goes wrong while it reads a body into a bare 400.
    cause = error.__cause__
    if isinstance(error, HTTPException) and isinstance(
        cause, OSError | MemoryError | OrelightError
    ):
        error = cause
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(_invalid(error.errors()))
    if isinstance(error, ClientDisconnect):
        return problem(400, "The request ended before its body did.")
    if isinstance(error, OSError):
        failure = f"The disk failed: {error.strerror or error}"
        return refusal(UnavailableError(failure, "disk_failed"))
    if isinstance(error, MemoryError):
        return refusal(UnavailableError("Memory ran short. Send less at a time.", "out_of_memory"))
    if isinstance(error, REFUSALS):
        return refusal(error)
    return problem(500, "Orelight has a fault of its own. Its log holds the details.")


def _code_of(error: Exception) -> str:
    if isinstance(error, OrelightError):
        return error.code
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), "invalid")


def _invalid(errors: Sequence[Mapping[str, Any]]) -> InvalidError:
    if any(each["loc"] == ("body",) and each["type"] != "value_error" for each in errors):
        remedy = "Send a JSON object as the body, with Content-Type: application/json"
        return InvalidError(remedy, "bad_json")
    # A path starts with the part of the request, which the sender knows already.
    return FieldsError([fault_of(each, each["loc"][1:]) for each in errors])


def _readable(text: str) -> str:
    return text.encode(errors="replace").decode()
