"""Routes of the laboratory loop: lab lists, dispatches, assays, quality and holds."""

import codecs
from collections.abc import Iterable, Sequence
from typing import Annotated

from fastapi import Query, Response, UploadFile
from pydantic import Field

from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.calibration import (
    assay_mending,
    assays,
    certificates,
    dispatching,
    lab_list,
    quality,
    releasing,
)
from app.calibration.assay_mending import AssayCorrection, SampleAssays, WhichSample, Withdrawal
from app.calibration.assay_report import AssayReport
from app.calibration.dispatching import NewDispatch, PackingList
from app.calibration.lab_list import ListOptions
from app.csv_text import csv_line
from app.domain.assay import Certificate
from app.domain.dispatch import Dispatch, Pick
from app.ingest.grouping import printable

router = new_router(tags=["Laboratory"])


class ListDownload(ListOptions):
    excel: bool = Field(False, description="Begin with the mark by which Excel knows UTF-8")


@router.get("/campaigns/{name}/lab-list")
def samples_for_the_lab(
    site: TheSite, name: str, asked: Annotated[ListOptions, Query()]
) -> list[Pick]:
    """Samples that span the spectra (Kennard-Stone), with one in five at random, out of those
    that have no assay and are in no waiting dispatch. Stores nothing."""
    return lab_list.choose(site, name, asked)


@router.get("/campaigns/{name}/lab-list/csv", response_class=Response)
def lab_list_as_csv(site: TheSite, name: str, asked: Annotated[ListDownload, Query()]) -> Response:
    rows = dispatching.list_rows(lab_list.choose(site, name, asked), site.campaign(name))
    return _csv("lab-list.csv", rows, asked.excel)


@router.post("/campaigns/{name}/dispatches", status_code=201)
def send_dispatch(site: TheSite, caller: Caller, name: str, body: NewDispatch) -> PackingList:
    """Keep a list that goes to the laboratory. `samples` takes a lab list as it came."""
    return dispatching.send(site, name, body, caller)


@router.get("/campaigns/{name}/dispatches")
def list_dispatches(site: TheSite, name: str) -> list[Dispatch]:
    """Newest first."""
    return dispatching.every(site, name)


@router.get("/campaigns/{name}/dispatches/{id}")
def get_dispatch(site: TheSite, name: str, id: str) -> PackingList:
    return dispatching.get(site, name, id)


@router.get("/campaigns/{name}/dispatches/{id}/csv", response_class=Response)
def dispatch_as_csv(site: TheSite, name: str, id: str, excel: bool = False) -> Response:
    rows = dispatching.packing_rows(dispatching.get(site, name, id), site.campaign(name))
    return _csv("dispatch.csv", rows, excel)


@router.post("/campaigns/{name}/dispatches/{id}/cancel")
def cancel_dispatch(site: TheSite, caller: Caller, name: str, id: str) -> PackingList:
    """Stop waiting. The list is kept, and its samples with no assay can be chosen again."""
    return dispatching.cancel(site, name, id, caller)


@router.post("/admin/campaigns/{name}/assays", dependencies=[only_in_the_url(assays.AssayOptions)])
@takes(UPLOAD)
def import_assays(
    site: TheSite,
    caller: Caller,
    name: str,
    file: UploadFile,
    options: Annotated[assays.AssayOptions, Query()],
) -> AssayReport:
    """Join every analyte of a laboratory's CSV or XLSX sheet to the campaign's samples."""
    file_name = printable(file.filename or "assays")
    return assays.import_assays(site, name, file_name, file.file.read(), options, caller)


@router.get("/campaigns/{name}/assays")
def assays_of_a_sample(
    site: TheSite, name: str, which: Annotated[WhichSample, Query()]
) -> SampleAssays:
    """Its grades, repeats and handheld readings, with those that have ended and why."""
    return assay_mending.of_sample(site, name, which)


@router.post("/admin/assays/{id}/correct")
def correct_assay(site: TheSite, caller: Caller, id: str, body: AssayCorrection) -> SampleAssays:
    """The assay ends, and one with the new value takes its place."""
    return assay_mending.correct(site, id, body, caller)


@router.post("/admin/assays/{id}/withdraw")
def withdraw_assay(site: TheSite, caller: Caller, id: str, body: Withdrawal) -> SampleAssays:
    """The assay ends. It no longer decides, calibrates or tests a model."""
    return assay_mending.withdraw(site, id, body, caller)


@router.get("/campaigns/{name}/certificates")
def list_certificates(site: TheSite, name: str) -> list[Certificate]:
    """Those of which any result stands, newest first."""
    return certificates.every(site, name)


@router.post("/admin/campaigns/{name}/certificates/withdraw")
def withdraw_certificate(
    site: TheSite, caller: Caller, name: str, body: certificates.CertificateWithdrawal
) -> Certificate:
    """Each of its results ends. Grades that it replaced don't come back by themselves."""
    return certificates.withdraw(site, name, body, caller)


@router.get("/campaigns/{name}/quality")
def quality_control(site: TheSite, name: str) -> quality.Quality:
    """The active models against the laboratory, standards, blanks and duplicates."""
    return quality.assess(site, site.campaign(name))


@router.get("/campaigns/{name}/holds")
def list_holds(site: TheSite, name: str) -> releasing.Holds:
    """The failed checks and drift that send samples to the laboratory, and past overrides."""
    return releasing.holds(site, name)


@router.post("/admin/campaigns/{name}/holds/{id}/release")
def release_hold(
    site: TheSite, caller: Caller, name: str, id: str, body: releasing.Release
) -> releasing.Holds:
    """Let the held grades decide again. The reason goes into the audit trail."""
    return releasing.release(site, name, id, body, caller)


def _csv(file_name: str, rows: Iterable[Sequence[object]], excel: bool) -> Response:
    content = codecs.BOM_UTF8 * excel + b"".join(map(csv_line, rows))
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, 200, headers, "text/csv")
