"""The pages of minerals, holes, logs and plans."""

from collections import Counter
from dataclasses import replace
from typing import Any

from fastapi import Request, Response

from app.api.router import Router
from app.api.routing import TheSite
from app.domain.values import checked
from app.errors import InvalidError, NotFoundError, TooLargeError
from app.geology import intervals, library, renaming
from app.reporting import hole_log, interval_words, plan
from app.reporting.hole_tables import Length
from app.reporting.log_strips import SCALARS
from app.web.shell import PageRoute, TheShell

router = Router(include_in_schema=False, route_class=PageRoute)

_MENDABLE = (InvalidError, NotFoundError, TooLargeError)
"""These show above the form that can mend them."""


class PagedLog(hole_log.LogRequest):
    sheet_m: Length | None = None


@router.get("/minerals")
def minerals(shell: TheShell, site: TheSite) -> Response:
    overview = renaming.overview(site, shell.campaign.name)
    return shell.page("minerals.html", overview=overview, references=library.every(site))


@router.get("/holes")
def holes(shell: TheShell, site: TheSite) -> Response:
    asked = checked(intervals.HolePaging, _query(shell.request))
    found = intervals.hole_page(site, shell.campaign.name, asked)
    return shell.page("holes.html", holes=found, asked=asked)


@router.get("/admin/holes")
def load_holes(shell: TheShell) -> Response:
    return shell.page("load_holes.html")


@router.get("/holes/log")
def log(shell: TheShell, site: TheSite) -> Response:
    names, sheets, cause = shell.request.query_params.getlist("hole"), [], None
    typed = _query(shell.request) | {"hole": [name for name in names if name]}
    try:
        asked = checked(PagedLog, typed)
        logs = hole_log.compile_logs(site, shell.campaign.name, asked)
        if not any(each.intervals for each in logs):
            raise NotFoundError("There are no samples with depths to show here.")
        sheets = hole_log.sheets(shell.campaign, logs, asked, asked.sheet_m, hole_log.HOLES_A_SHEET)
    except _MENDABLE as error:
        cause = str(error)
    return shell.page("log.html", typed=typed, sheets=sheets, cause=cause, scalars=SCALARS)


@router.get("/plan")
def bench_plan(shell: TheShell, site: TheSite) -> Response:
    typed = _query(shell.request)
    try:
        asked = checked(plan.PlanRequest, typed)
        found = plan.compile_plan(site, shell.campaign.name, asked)
    except _MENDABLE as error:
        return shell.page("plan.html", typed=typed, plan=None, cause=str(error))
    return shell.page(
        "plan.html",
        typed=typed | {"floor_m": f"{found.floor_m:.10g}", "height_m": f"{found.height_m:g}"},
        plan=found,
        drawing=plan.plan_svg(shell.campaign, found, asked.by),
        counts=Counter(each.decision for each in found.samples),
        words=interval_words,
        cause=None,
    )


@router.get("/samples/{key}")
def sample(shell: TheShell, site: TheSite, key: str) -> Response:
    found = intervals.sample(site, key)
    own = replace(shell, campaign=site.campaign(found.campaign))
    return own.page("sample.html", sample=found, words=interval_words)


def _query(request: Request) -> dict[str, Any]:
    return {
        name: text for name, text in request.query_params.items() if text and name != "campaign"
    }
