"""Routes for minerals and the site's reference spectra."""

from typing import Annotated

from fastapi import Query, UploadFile

from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, TheWorker, new_router
from app.domain.job import Job
from app.geology import library, renaming
from app.geology.library import FromFile, FromMeasurement, SiteReference
from app.ingest.grouping import printable
from app.reporting.mineral_overlay import Overlay, View, overlay

router = new_router(tags=["Minerals"])


@router.get("/measurements/{id}/minerals")
def overlay_minerals(site: TheSite, id: str, view: View = "reflectance") -> Overlay:
    """The spectrum and the likest library spectra, scaled to it or with the continuum removed."""
    return overlay(site, id, view)


@router.get("/campaigns/{name}/minerals")
def count_minerals(site: TheSite, name: str) -> renaming.Overview:
    return renaming.overview(site, name)


@router.get("/mineral-references")
def list_mineral_references(site: TheSite) -> list[SiteReference]:
    """The site's own, which serve every campaign beside the shipped library."""
    return library.every(site)


@router.post("/admin/mineral-references", status_code=201, dependencies=[only_in_the_url(FromFile)])
@takes(UPLOAD)
def add_mineral_references(
    site: TheSite, caller: Caller, file: UploadFile, asked: Annotated[FromFile, Query()]
) -> list[SiteReference]:
    """Each spectrum of an instrument file or table becomes a reference."""
    name = printable(file.filename or "reference")
    return library.add_file(site, name, file.file.read(), asked, caller)


@router.post("/admin/mineral-references/from-measurement", status_code=201)
def make_mineral_reference(
    site: TheSite, caller: Caller, body: FromMeasurement
) -> list[SiteReference]:
    return library.add_measurement(site, body, caller)


@router.delete("/admin/mineral-references/{id}")
def remove_mineral_reference(site: TheSite, caller: Caller, id: str) -> SiteReference:
    return library.remove(site, id, caller)


@router.post("/admin/minerals", status_code=202)
def name_minerals_again(
    site: TheSite, worker: TheWorker, caller: Caller, body: renaming.Rename
) -> Job:
    """Work the campaign's stored spectra through again with the present library, as a job."""
    job = renaming.start(site, body, caller)
    worker.wake()
    return job
