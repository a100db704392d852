"""The web service: the API and the pages, with the station and a worker beside them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware import Middleware

from app import limits
from app.acquisition.choosing import Switch
from app.acquisition.station import Station
from app.api import (
    admin_campaigns,
    admin_merging,
    admin_models,
    admin_people,
    campaigns,
    holes,
    idempotency,
    imports,
    instrument,
    laboratory,
    measurements,
    metrics,
    minerals,
    problems,
    register,
    signals,
    teaching,
    work,
)
from app.api.access import Access
from app.api.batching import Batcher
from app.api.gate import Gate
from app.api.router import built
from app.geology.minerals import keeping_up
from app.ingest import posts
from app.jobs.worker import Worker
from app.site import Site
from app.web.pages import add_pages
from app.web.shell import error_page
from app.workspace.dated_backups import Keeper
from app.workspace.merging.running import Merges

_DESCRIPTION = """Copper grades from reflectance spectra, and rock or metal from sonar returns.

Send `Authorization: Bearer KEY`, with the key that `orelight key` prints. Admin routes need the
one from `orelight key --admin`. Only a result whose `status` is `ok` carries a grade or a label."""


class _Service(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what the gate and the route classes do, which FastAPI can't see."""
        if self.openapi_schema is None:
            self.router.routes = built(self.router.routes)
            document = super().openapi()
            document["security"] = [{"key": []}]
            document["components"]["schemas"] |= problems.SCHEMAS
            document["components"]["securitySchemes"] = {
                "key": {"type": "http", "scheme": "bearer"}
            }
            for path, operations in document["paths"].items():
                for method, operation in operations.items():
                    if method != "get" and "/predict/" not in path:
                        operation["parameters"] = [
                            *operation.get("parameters", ()),
                            idempotency.PARAMETER,
                        ]
        return super().openapi()


def create_app(site: Site, station: Station | None = None) -> FastAPI:
    access, worker = Access(site), Worker(site)
    switch, keeper = Switch(site, station), Keeper(site)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with switch.attended(), worker.working(), keeping_up(site), keeper.keeping():
            yield

    app = _Service(
        title="Orelight",
        version=version("orelight"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        middleware=[Middleware(metrics.Timing), Middleware(Gate, access, error_page)],
        form_limits={"max_files": limits.UPLOAD_FILES},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site, app.state.access = site, access
    app.state.switch, app.state.worker = switch, worker
    app.state.keeper, app.state.merges = keeper, Merges(site)
    app.state.posts = Batcher(partial(posts.post, site))
    app.state.predictions = Batcher(partial(posts.predict, site), partial(posts.is_brief, site))
    app.state.under_way = {}
    problems.answer_errors(app)
    for door in (
        signals,
        measurements,
        minerals,
        holes,
        imports,
        instrument,
        register,
        campaigns,
        laboratory,
        admin_campaigns,
        admin_models,
        teaching,
        admin_merging,
        admin_people,
        work,
        metrics,
    ):
        app.router.routes += door.router.routes
    add_pages(app)
    return app
