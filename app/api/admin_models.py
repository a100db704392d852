"""Admin routes for models, and for the jobs that make and apply them."""

from dataclasses import asdict, dataclass, replace
from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, TheWorker, new_router
from app.calibration import registry, rescoring, screening, training
from app.domain.campaign import DEFAULT_CAMPAIGN
from app.domain.job import Job
from app.domain.values import Name
from app.errors import InvalidError
from app.geology import minerals
from app.ingest import reprocessing
from app.ingest.grouping import printable
from app.jobs import following
from app.reporting.validation import CallsAtCutoff, validated
from app.reporting.validation_plot import plot_svg
from app.store.models import StoredModel

router = new_router(tags=["Admin: models and jobs"], prefix="/api/v1/admin")

_BINARY = {"type": "string", "format": "binary"}
_MODEL_FILE = {
    "application/octet-stream": {"schema": _BINARY},
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}}},
}


@dataclass(frozen=True)
class ModelReport(StoredModel):
    summary: str
    suspects: list[str]
    """Samples far from their laboratory value, or unlike the rest."""
    calls: CallsAtCutoff | None


@router.post(
    "/models",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": _MODEL_FILE}},
)
@takes(UPLOAD)
async def upload_model(
    site: TheSite, caller: Caller, request: Request, name: Name | None = None
) -> StoredModel:
    """Store a file made by `orelight train`, sent as the body or as a form's one file."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form(max_files=1) as form:
            file = next((each for each in form.values() if isinstance(each, UploadFile)), None)
            if file is None:
                raise InvalidError("The form holds no file.")
            content = await file.read()
            name = name or printable(PureWindowsPath(file.filename or "").stem)[:200]
    else:
        content = await request.body()
    return await run_in_threadpool(registry.upload, site, content, name or "Uploaded", caller)


@router.get("/models")
def list_models(site: TheSite) -> list[StoredModel]:
    return registry.every(site)


@router.get("/models/{id}")
def validation_report(
    site: TheSite,
    id: str,
    campaign: Annotated[str | None, Query(description="Whose cut-off `calls` is for")] = None,
    cutoff: Annotated[
        float | None, Query(ge=0, le=1e6, description="Another, in the model's own unit")
    ] = None,
) -> ModelReport:
    found = validated(site, id, site.campaign(campaign) if campaign else None, cutoff)
    # From the file, since the stored copy of an older card lacks the newer fields.
    stored = replace(found.stored, card=asdict(found.model.card))
    return ModelReport(
        **vars(stored),
        summary=found.summary(),
        suspects=list(found.model.validation.suspects),
        calls=found.calls,
    )


@router.get("/models/{id}/plot", response_class=Response)
def validation_plot(site: TheSite, id: str) -> Response:
    """Predicted against laboratory, as SVG."""
    return Response(plot_svg(site.model(id)), media_type="image/svg+xml")


@router.get("/models/{id}/file", response_class=Response)
def download_model(site: TheSite, id: str) -> Response:
    return Response(registry.download(site, id), media_type="application/octet-stream")


@router.post("/calibrate", status_code=202)
def calibrate(site: TheSite, worker: TheWorker, caller: Caller, body: training.Calibrate) -> Job:
    """Train on the campaign's assays or labels. The finished job names the model, which is not
    activated. While the same calibration is under way, its job is the answer."""
    job = training.start(site, body, caller)
    worker.wake()
    return job


@router.post("/screen", status_code=202)
def screen(site: TheSite, worker: TheWorker, caller: Caller, body: screening.Screen) -> Job:
    """Validate a model of every assayed analyte, to find which the spectra can predict."""
    job = screening.start(site, body, caller)
    worker.wake()
    return job


@router.get("/screen")
def latest_screening(site: TheSite, campaign: str = DEFAULT_CAMPAIGN) -> screening.Screening:
    """What the campaign's newest finished screening found."""
    return screening.latest(site, campaign)


@router.post("/rescore", status_code=202)
def rescore(
    site: TheSite, worker: TheWorker, caller: Caller, body: rescoring.Rescore | None = None
) -> Job:
    """Score the matching measurements again. Their earlier results are kept."""
    asked = body or rescoring.Rescore()
    minerals.before_filtering(site, asked)
    job = rescoring.start(site, asked, caller)
    worker.wake()
    return job


@router.post("/reprocess", status_code=202)
def reprocess(
    site: TheSite, worker: TheWorker, caller: Caller, body: reprocessing.Reprocess
) -> Job:
    """Rebuild stored scans with the campaign's present cuts, matching and panel certificate."""
    job = reprocessing.start(site, body, caller)
    worker.wake()
    return job


@router.get("/jobs")
def list_jobs(site: TheSite, campaign: str = DEFAULT_CAMPAIGN) -> list[Job]:
    return following.newest(site, campaign)


@router.get("/jobs/{id}")
def follow_job(site: TheSite, id: str) -> Job:
    return following.get(site, id)


@router.post("/jobs/{id}/cancel")
def cancel_job(site: TheSite, caller: Caller, id: str) -> Job:
    """The results stored so far stay."""
    return following.cancel(site, id, caller)
