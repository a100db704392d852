"""Routes for holes, their logs, plans and tables."""

from functools import partial
from typing import Annotated

from fastapi import Query, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import Field

from app.api.downloads import download
from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.domain.hole import Hole
from app.domain.values import Name
from app.geology import collaring, intervals
from app.geology.hole_files import File, HoleOptions
from app.geology.hole_report import HoleReport
from app.geology.intervals import Choice, HolePage, HolePaging, SampleView
from app.ingest.grouping import printable
from app.reporting import hole_log, hole_tables, plan
from app.reporting.hole_log import HoleLog, LogRequest
from app.reporting.plan import Plan, PlanRequest

router = new_router(tags=["Holes"])


class Drawing(Response):
    media_type = "image/svg+xml"


class TableExport(hole_tables.TableRequest):
    excel: bool = Field(False, description="Begin a CSV with the mark that Excel needs")


@router.post("/admin/campaigns/{name}/holes", dependencies=[only_in_the_url(HoleOptions)])
@takes(UPLOAD)
def load_holes(
    site: TheSite,
    caller: Caller,
    name: str,
    options: Annotated[HoleOptions, Query()],
    collars: UploadFile | None = None,
    surveys: UploadFile | None = None,
) -> HoleReport:
    """Load collars, surveys or both. A line at fault is reported, and the rest load."""
    return collaring.load(site, name, _file(collars), _file(surveys), options, caller)


@router.delete("/admin/campaigns/{name}/holes")
def remove_collar(site: TheSite, caller: Caller, name: str, hole: Name) -> Hole:
    """Take away a hole's collar and surveys. Its samples stay."""
    return collaring.remove(site, name, hole, caller)


@router.get("/campaigns/{name}/holes")
def list_holes(site: TheSite, name: str, asked: Annotated[HolePaging, Query()]) -> HolePage:
    return intervals.hole_page(site, name, asked)


@router.get("/campaigns/{name}/holes/export", response_class=StreamingResponse)
def export_holes(
    site: TheSite, name: str, asked: Annotated[TableExport, Query()]
) -> StreamingResponse:
    """A table for a mine planning program. The header `Orelight-Notes` holds any warnings."""
    write = partial(hole_tables.export, site, name, asked)
    return download(site, f"{asked.table}.{asked.format}", asked.excel, write)


@router.get("/campaigns/{name}/log")
def get_log(site: TheSite, name: str, asked: Annotated[LogRequest, Query()]) -> list[HoleLog]:
    """Each hole's intervals from the top down, with their grades, decisions and minerals."""
    return hole_log.compile_logs(site, name, asked)


@router.get("/campaigns/{name}/log.svg", response_class=Drawing)
def draw_log(site: TheSite, name: str, asked: Annotated[LogRequest, Query()]) -> Drawing:
    logs = hole_log.compile_logs(site, name, asked)
    return Drawing(hole_log.sheets(site.campaign(name), logs, asked)[0])


@router.get("/campaigns/{name}/plan")
def get_plan(site: TheSite, name: str, asked: Annotated[PlanRequest, Query()]) -> Plan:
    """The samples whose middle lies in a bench, or in any range of elevation."""
    return plan.compile_plan(site, name, asked)


@router.get("/campaigns/{name}/plan.svg", response_class=Drawing)
def draw_plan(site: TheSite, name: str, asked: Annotated[PlanRequest, Query()]) -> Drawing:
    found = plan.compile_plan(site, name, asked)
    return Drawing(plan.plan_svg(site.campaign(name), found, asked.by))


@router.get("/samples/{key}/interval")
def get_interval(site: TheSite, key: str) -> SampleView:
    """One sample, scanned or not: its place, its best grade, and its scans."""
    return intervals.sample(site, key)


@router.put("/samples/{key}/interval")
def choose_scan(site: TheSite, caller: Caller, key: str, body: Choice) -> SampleView:
    """Choose the scan that stands for the sample in logs, plans and tables."""
    return intervals.choose(site, key, body, caller)


def _file(upload: UploadFile | None) -> File | None:
    return File(printable(upload.filename or "table"), upload.file.read()) if upload else None
