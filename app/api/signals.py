"""The hot routes: spectra and sonar returns, stored or only scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl

import orjson
from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from app.api import bodies, idempotency
from app.api.routing import DirectRoute, new_router
from app.domain.campaign import DEFAULT_CAMPAIGN
from app.domain.measurement import Float32s, Measurement
from app.domain.result import Status, label_of
from app.domain.sample import Sample, SampleDetails
from app.domain.stamps import now
from app.domain.target import Kind
from app.domain.values import Value
from app.ingest.posts import Answer, Post, Query
from drivers.scan import Floats

router = new_router(tags=["Grades and labels"], route_class=DirectRoute)

_PARSED_IN_PLACE_BYTES = 4_000_000
_CAMPAIGN = {"name": "campaign", "in": "query", "schema": {"type": "string", "default": "default"}}
_DETAILS = tuple(SampleDetails.model_fields)


@dataclass(frozen=True)
class Grades:
    status: list[Status]
    copper_pct: list[float | None]
    low_pct: list[float | None]
    high_pct: list[float | None]
    model: list[str | None]
    simulated: list[bool]


@dataclass(frozen=True)
class Labels:
    status: list[Status]
    label: list[Literal["rock", "metal"] | None]
    probability_metal: list[float | None]
    model: list[str]


def _takes(body: type[Value], *, batch: bool = False) -> dict[str, Any]:
    content = {"application/json": {"schema": body.model_json_schema()}}
    if batch:
        content[bodies.NPY] = {"schema": {"type": "string", "format": "binary"}}
    return {"requestBody": {"required": True, "content": content}, "parameters": [_CAMPAIGN]}


@router.post(
    "/predict/copper", response_model=Grades, openapi_extra=_takes(bodies.SpectraBody, batch=True)
)
async def grade_spectra(request: Request) -> Response:
    """Grades for rows of spectra, as one array a field. Stores nothing."""

    def from_json(body: bytes) -> tuple[Floats | None, Float32s]:
        found = bodies.parse_json(bodies.SpectraBody, body)
        return found.wavelengths_nm, found.spectra

    scores, simulated = await _predict(request, "spectrum", from_json)
    models, status, value, low, high, _ = scores
    used = [models[0] or None] * len(models)
    return _json(Grades(status, value, low, high, used, [simulated] * len(models)))


@router.post(
    "/predict/sonar", response_model=Labels, openapi_extra=_takes(bodies.ReturnsBody, batch=True)
)
async def label_returns(request: Request) -> Response:
    """Labels for rows of sonar returns, as one array a field. Stores nothing."""
    scores, _ = await _predict(
        request, "sonar", lambda body: (None, bodies.parse_json(bodies.ReturnsBody, body).returns)
    )
    models, status, value, *_ = scores
    return _json(Labels(status, list(map(label_of, value)), value, models))


@router.post(
    "/spectra",
    status_code=201,
    response_model=Measurement,
    openapi_extra=_takes(bodies.SpectrumBody),
)
async def store_spectrum(request: Request) -> Response:
    """Store one sample's reflectance and grade it. The answer comes once it is on disk."""
    body = bodies.parse_json(bodies.SpectrumBody, await request.body())
    return await _post(request, "spectrum", body, body.wavelengths_nm, body.reflectance)


@router.post(
    "/sonar", status_code=201, response_model=Measurement, openapi_extra=_takes(bodies.SonarBody)
)
async def store_return(request: Request) -> Response:
    """Store one sonar return, of 60 energies from 0 to 1, and label it."""
    body = bodies.parse_json(bodies.SonarBody, await request.body())
    return await _post(request, "sonar", body, None, body.energies)


async def _predict(
    request: Request, kind: Kind, from_json: Callable[[bytes], tuple[Floats | None, Float32s]]
) -> Answer:
    def parse(body: bytes) -> tuple[Floats | None, Float32s]:
        if request.headers.get("content-type", "").startswith(bodies.NPY):
            return None, bodies.parse_npy(body)
        return from_json(body)

    body = await request.body()
    small = len(body) < _PARSED_IN_PLACE_BYTES
    grid, rows = parse(body) if small else await run_in_threadpool(parse, body)
    query = Query(_campaign(request), kind, grid, rows)
    answer: Answer = await request.app.state.predictions.submit(query)
    return answer


async def _post(
    request: Request,
    kind: Kind,
    body: bodies.SpectrumBody | bodies.SonarBody,
    grid: Floats | None,
    rows: Float32s,
) -> Response:
    key, fingerprint = await idempotency.identify(request)
    details = {name: getattr(body, name) for name in _DETAILS}
    sample = Sample(sample_id=body.sample_id or f"sonar {now()}", **details)
    post = Post(body.campaign or _campaign(request), kind, grid, rows, sample, key, fingerprint)
    return idempotency.respond(await request.app.state.posts.submit(post), fingerprint)


def _campaign(request: Request) -> str:
    query: dict[str, str] = dict(parse_qsl(request.scope["query_string"].decode("latin-1")))
    return query.get("campaign", DEFAULT_CAMPAIGN)


def _json(content: object) -> Response:
    return Response(orjson.dumps(content), media_type="application/json")
