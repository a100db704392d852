"""The hot routes: spectra and sonar returns, stored or only scored."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import orjson
from fastapi import Query, Request, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from app.api import idempotency
from app.api.arrays import NPY
from app.api.bodies import (
    OneReturn,
    ReturnsBody,
    SonarBody,
    SonarRowBody,
    SpectraBody,
    SpectrumBody,
)
from app.api.hot_route import HotRoute
from app.api.intake import BATCH, takes
from app.api.routing import new_router
from app.calibration import labels
from app.calibration.scoring import Scores
from app.domain.advice import advice
from app.domain.campaign import DEFAULT_CAMPAIGN, CampaignName
from app.domain.events import Actor
from app.domain.measurement import Measurement
from app.domain.result import Status, label_probability
from app.domain.sample import Sample, SampleDetails
from app.domain.stamps import now
from app.domain.target import Kind
from app.domain.values import Name, Value, checked
from app.errors import InvalidError
from app.ingest import posts
from drivers.formats.sonar import read_sonar_row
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
    message: list[str | None]


@dataclass(frozen=True)
class Estimates:
    status: list[Status]
    value_pct: list[float | None]
    low_pct: list[float | None]
    high_pct: list[float | None]
    model: list[str | None]
    simulated: list[bool]
    reason: list[str | None]
    message: list[str | None]


@dataclass(frozen=True)
class Labels:
    status: list[Status]
    label: list[str | None]
    probability_metal: list[float | None]
    model: list[str]
    reason: list[str | None]
    message: list[str | None]
    probability: list[float | None]


class Destination(Value):
    campaign: CampaignName | None = Field(None, description=f"By default `{DEFAULT_CAMPAIGN}`")


class SpectraQuery(Destination):
    instrument: Name | None = Field(None, description="The spectrometer's serial number")


class AnalyteQuery(SpectraQuery):
    analyte: Name = Field(description="Its symbol, such as `Mo`")


InQuery = Annotated[Destination, Query()]


@router.post("/predict/copper", response_model=Grades, openapi_extra=_OR_NPY)
@takes(BATCH)
async def grade_spectra(
    request: Request, body: SpectraBody, query: Annotated[SpectraQuery, Query()]
) -> Response:
    """Grades for rows of spectra, as one array a field. Stores nothing."""
    return _json(Grades(*await _graded(request, body, query, None)))


@router.post("/predict/analyte", response_model=Estimates, openapi_extra=_OR_NPY)
@takes(BATCH)
async def estimate_analyte(
    request: Request, body: SpectraBody, query: Annotated[AnalyteQuery, Query()]
) -> Response:
    """As `/predict/copper`, for any analyte that has an active model. Always in percent."""
    return _json(Estimates(*await _graded(request, body, query, query.analyte)))


@router.post("/predict/sonar", response_model=Labels, openapi_extra=_OR_NPY)
@takes(BATCH)
async def label_returns(request: Request, body: ReturnsBody, query: InQuery) -> Response:
    """Labels for rows of sonar returns, as one array a field. Stores nothing."""
    asked = posts.Query(_campaign(query), "sonar", None, body.returns)
    scores, _ = await request.app.state.predictions.submit(asked)
    sure = list(map(label_probability, scores.value, scores.probability))
    why = (scores.reason, _messages("sonar", scores))
    return _json(Labels(scores.status, scores.label, scores.value, scores.model_id, *why, sure))


@router.post("/spectra", status_code=201, response_model=Measurement)
async def store_spectrum(request: Request, body: SpectrumBody, query: InQuery) -> Response:
    """Store one sample's reflectance and grade it. The answer comes once it is on disk."""
    own = {"instrument": _serial(body.instrument), "condition": body.condition}
    return await _post(request, "spectrum", body, query, body.wavelengths_nm, body.reflectance, own)


@router.post("/sonar", status_code=201, response_model=Measurement)
async def store_return(request: Request, body: SonarBody, query: InQuery) -> Response:
    """Store one sonar return and label it. The shipped model takes 60 energies from 0 to 1."""
    own = {"confirmed_label": body.confirmed_label}
    return await _post(request, "sonar", body, query, None, body.energies, own)


@router.post("/sonar/row", status_code=201, response_model=Measurement)
async def store_pasted_return(request: Request, body: SonarRowBody, query: InQuery) -> Response:
    """As `/sonar`, from one row of a table. Its id and label are used unless the body has one."""

    def read() -> tuple[OneReturn, Floats]:
        site = request.app.state.site
        campaign = site.campaign(_campaign(query, body.campaign))
        bands = site.model(campaign.sonar_model).card.bands
        row = read_sonar_row(body.row, bands, labels.of_model(site, campaign))
        in_row = {"sample_id": row.sample_id, "confirmed_label": row.label}
        told = body.model_dump(exclude={"row"}, exclude_none=True)
        return checked(OneReturn, in_row | told), np.array(row.energies)

    told, energies = await run_in_threadpool(read)
    own = {"confirmed_label": told.confirmed_label}
    return await _post(request, "sonar", told, query, None, energies, own)


async def _graded(
    request: Request, body: SpectraBody, query: SpectraQuery, analyte: str | None
) -> tuple[Any, ...]:
    signals = (body.wavelengths_nm, body.spectra, _serial(query.instrument))
    asked = posts.Query(_campaign(query), "spectrum", *signals, analyte)
    scores, simulated = await request.app.state.predictions.submit(asked)
    count, grades = len(scores.status), (scores.value, scores.low, scores.high)
    origin = ([scores.model_id[0] or None] * count, [simulated] * count)
    return scores.status, *grades, *origin, scores.reason, _messages("spectrum", scores)


async def _post(
    request: Request,
    kind: Kind,
    body: SpectrumBody | OneReturn,
    query: Destination,
    grid: Floats | None,
    values: Floats,
    own: dict[str, str | None],
) -> Response:
    actor = Actor(request.state.name, await idempotency.identify(request))
    details = {name: getattr(body, name) for name in _DETAILS}
    sample = Sample(sample_id=body.sample_id or f"sonar {now()}", **details)
    # Scored as they are stored, so that a re-score gives the same grade.
    rows, campaign = values.astype(np.float32)[None], _campaign(query, body.campaign)
    post = posts.Post(campaign, kind, grid, rows, sample=sample, actor=actor, **own)
    return idempotency.respond(await request.app.state.posts.submit(post), actor.retry)


def _messages(kind: Kind, scores: Scores) -> list[str | None]:
    if not any(scores.reason):
        return scores.message
    pairs = zip(scores.message, scores.reason, strict=True)
    return [message or advice(kind, reason) for message, reason in pairs]


def _serial(told: str | None) -> str | None:
    return told and told.upper()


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
