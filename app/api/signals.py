"""The hot routes: spectra and sonar returns, stored or only scored."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import orjson
from fastapi import Query, Request, Response
from pydantic import Field

from app.api import idempotency
from app.api.arrays import NPY
from app.api.bodies import ReturnsBody, SonarBody, SpectraBody, SpectrumBody
from app.api.hot_route import HotRoute
from app.api.intake import BATCH, takes
from app.api.routing import new_router
from app.domain.campaign import DEFAULT_CAMPAIGN, CampaignName
from app.domain.events import Actor
from app.domain.measurement import Measurement
from app.domain.result import Status
from app.domain.sample import Sample, SampleDetails
from app.domain.stamps import now
from app.domain.target import Kind
from app.domain.values import Value
from app.errors import InvalidError
from app.ingest import posts
from drivers.scan import Floats

router = new_router(tags=["Grades and labels"], route_class=HotRoute)

_OR_NPY = {"requestBody": {"content": {NPY: {"schema": {"type": "string", "format": "binary"}}}}}
_DETAILS = tuple(SampleDetails.model_fields)


@dataclass(frozen=True)
class Grades:
    status: list[Status]
    copper_pct: list[float | None]
    low_pct: list[float | None]
    high_pct: list[float | None]
    model: list[str | None]
    simulated: list[bool]
    reason: list[str | None]


@dataclass(frozen=True)
class Labels:
    status: list[Status]
    label: list[str | None]
    probability_metal: list[float | None]
    model: list[str]
    reason: list[str | None]


class Destination(Value):
    campaign: CampaignName | None = Field(None, description=f"By default `{DEFAULT_CAMPAIGN}`")


InQuery = Annotated[Destination, Query()]


@router.post("/predict/copper", response_model=Grades, openapi_extra=_OR_NPY)
@takes(BATCH)
async def grade_spectra(request: Request, body: SpectraBody, query: InQuery) -> Response:
    """Grades for rows of spectra, as one array a field. Stores nothing."""
    asked = posts.Query(_campaign(query), "spectrum", body.wavelengths_nm, body.spectra)
    scores, simulated = await request.app.state.predictions.submit(asked)
    count, grades = len(scores.status), (scores.value, scores.low, scores.high)
    models = [scores.model_id[0] or None] * count
    return _json(Grades(scores.status, *grades, models, [simulated] * count, scores.reason))


@router.post("/predict/sonar", response_model=Labels, openapi_extra=_OR_NPY)
@takes(BATCH)
async def label_returns(request: Request, body: ReturnsBody, query: InQuery) -> Response:
    """Labels for rows of sonar returns, as one array a field. Stores nothing."""
    asked = posts.Query(_campaign(query), "sonar", None, body.returns)
    scores, _ = await request.app.state.predictions.submit(asked)
    return _json(Labels(scores.status, scores.label, scores.value, scores.model_id, scores.reason))


@router.post("/spectra", status_code=201, response_model=Measurement)
async def store_spectrum(request: Request, body: SpectrumBody, query: InQuery) -> Response:
    """Store one sample's reflectance and grade it. The answer comes once it is on disk."""
    return await _post(request, "spectrum", body, query, body.wavelengths_nm, body.reflectance)


@router.post("/sonar", status_code=201, response_model=Measurement)
async def store_return(request: Request, body: SonarBody, query: InQuery) -> Response:
    """Store one sonar return, of 60 energies from 0 to 1, and label it."""
    return await _post(request, "sonar", body, query, None, body.energies)


async def _post(
    request: Request,
    kind: Kind,
    body: SpectrumBody | SonarBody,
    query: Destination,
    grid: Floats | None,
    values: Floats,
) -> Response:
    actor = Actor(request.state.name, await idempotency.identify(request))
    details = {name: getattr(body, name) for name in _DETAILS}
    sample = Sample(sample_id=body.sample_id or f"sonar {now()}", **details)
    # Scored as they are stored, so that a re-score gives the same grade.
    rows = values.astype(np.float32)[None]
    serial = body.instrument.upper() if isinstance(body, SpectrumBody) and body.instrument else None
    post = posts.Post(_campaign(query, body.campaign), kind, grid, rows, sample, actor, serial)
    return idempotency.respond(await request.app.state.posts.submit(post), actor.retry)


def _campaign(query: Destination, in_body: str | None = None) -> str:
    if in_body and query.campaign and in_body != query.campaign:
        raise InvalidError(
            f"The body names campaign {in_body!r}, but the address names {query.campaign!r}. "
            "Name one of them.",
            "two_campaigns",
        )
    return in_body or query.campaign or DEFAULT_CAMPAIGN


def _json(content: object) -> Response:
    return Response(orjson.dumps(content), media_type="application/json")
