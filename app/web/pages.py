"""The pages. Their scripts, in static/js/pages, make every change through the JSON API."""

import mimetypes
from collections.abc import Callable
from dataclasses import replace

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from app.acquisition.bags import names_of_checks
from app.api.gate import is_page
from app.api.problems import problem
from app.api.router import Router
from app.api.routing import TheSite
from app.reporting import browsing
from app.reporting.report import compile_report
from app.web import geology, laboratory, model_pages, people, report, signin, uploads
from app.web.rendering import STATIC, page
from app.web.shell import PageRoute, TheShell

router = Router(include_in_schema=False, route_class=PageRoute)

_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NEED_ONLY_THE_CAMPAIGN = {
    "/register": "register.html",
    "/measurements": "measurements.html",
    "/import": "import.html",
    "/audit": "audit.html",
    "/admin/assays": "assays.html",
    "/admin/instrument": "instrument.html",
    "/admin/settings": "settings.html",
    "/admin/campaigns": "campaigns.html",
    "/admin/backups": "backups.html",
    "/admin/merge": "merge.html",
}


def add_pages(app: FastAPI) -> None:
    """Add the pages, the API docs and the static files."""
    # The Windows registry may give these other types, which a browser then refuses to use.
    for suffix, kind in _STATIC_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.add_exception_handler(404, _not_found)
    for door in (
        signin.router,
        people.router,
        geology.router,
        laboratory.router,
        model_pages.router,
        report.router,
        uploads.router,
        router,
    ):
        app.router.routes += door.routes
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))


def _not_found(request: Request, _: Exception) -> Response:
    cause = "There is nothing at this address."
    if is_page(request.scope) and "text/html" in request.headers.get("accept", ""):
        return page(request, "error.html", 404, cause=cause, missing=True)
    return problem(404, f"{cause} /docs lists the routes.")


def _showing(template: str) -> Callable[[TheShell], Response]:
    def show(shell: TheShell) -> Response:
        return shell.page(template)

    return show


for _path, _template in _NEED_ONLY_THE_CAMPAIGN.items():
    router.add_api_route(_path, _showing(_template), name=_template)


@router.get("/")
def scan(shell: TheShell) -> Response:
    return shell.page("scan.html", checks=names_of_checks(shell.campaign))


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return page(request, "docs.html")


@router.get("/measurements/{id}")
def measurement(shell: TheShell, site: TheSite, id: str) -> Response:
    found = browsing.measurement(site, id)
    own = replace(shell, campaign=site.campaign(found.campaign))
    return own.page("measurement.html", measurement=found)


@router.get("/report")
def printable_report(shell: TheShell, site: TheSite) -> Response:
    return shell.page("report.html", report=compile_report(site, shell.campaign))
