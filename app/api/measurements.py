"""Routes that find, mend and export measurements."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from app import limits
from app.api.downloads import download
from app.api.routing import Caller, TheSite, new_router
from app.domain.filters import Filters
from app.domain.measurement import Measurement
from app.domain.values import Name
from app.ingest import correcting
from app.ingest.correcting import Correction, Move, Reasoned
from app.reporting import browsing, exports

router = new_router(tags=["Measurements"])


class Paging(Filters):
    limit: int = Field(50, ge=1, le=limits.PAGE_ROWS)
    before: Name | None = Field(None, description="The `next` of the page before")


class Export(Filters):
    format: exports.Format = "csv"
    excel: bool = Field(False, description="Begin CSV with the byte-order mark that Excel needs")


@router.get("/measurements")
def list_measurements(site: TheSite, query: Annotated[Paging, Query()]) -> browsing.Page:
    """Newest first."""
    return browsing.page(site, query, query.limit, query.before)


@router.get("/measurements/{id}")
def get_measurement(site: TheSite, id: str) -> browsing.Detail:
    """One measurement with its spectrum, its scans, all its results and its history."""
    return browsing.detail(site, id)


@router.patch("/measurements/{id}")
def correct_measurement(site: TheSite, caller: Caller, id: str, body: Correction) -> Measurement:
    """Change its sample's id or details. The earlier values stay in its history.

    If the new id is another sample's, the measurement moves to that sample. Otherwise its own
    sample is renamed, with all its measurements, assays and duplicates."""
    return correcting.correct(site, id, body, caller)


@router.post("/measurements/{id}/void")
def void_measurement(site: TheSite, caller: Caller, id: str, body: Reasoned) -> Measurement:
    """Take a measurement out of lists, exports and calibration. It is never deleted."""
    return correcting.void(site, id, body, caller)


@router.post("/measurements/{id}/unvoid")
def unvoid_measurement(site: TheSite, caller: Caller, id: str, body: Reasoned) -> Measurement:
    """Bring a voided measurement back, with the active models' results."""
    return correcting.unvoid(site, id, body, caller)


@router.post("/measurements/{id}/move")
def move_measurement(site: TheSite, caller: Caller, id: str, body: Move) -> Measurement:
    """Give this measurement alone to another sample or campaign. Assays stay where they are."""
    return correcting.move(site, id, body, caller)


@router.get("/files/{id}", response_class=Response)
def download_original(request: Request, site: TheSite, id: str) -> Response:
    """A scan's original bytes. An admin also gets a laboratory's sheet."""
    content = browsing.original(site, id, scans_only=request.state.role != "admin")
    return Response(content, media_type="application/octet-stream")


@router.get("/export", response_class=StreamingResponse)
def export(site: TheSite, query: Annotated[Export, Query()]) -> StreamingResponse:
    """Results as `csv`, `xlsx` or `geojson`; or a table of all `spectra`, or of the assayed ones
    for `training`. The header `Orelight-Notes` says what was resampled or left out."""
    is_results = query.format in exports.WRITERS
    name = f"measurements.{query.format}" if is_results else f"{query.format}.csv"
    write = partial(exports.export, site, query, query.format)
    return download(site, name, query.excel, write)
