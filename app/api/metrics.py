"""Prometheus metrics, and the probes that say whether the service is up and ready."""

import time
from functools import cache

from fastapi import Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.routing import TheSite, TheStation, new_router
from app.domain.campaign import DEFAULT_CAMPAIGN
from app.errors import UnavailableError
from models.errors import ModelError

router = new_router(tags=["Service"], prefix="")

_REGISTRY = CollectorRegistry()
ProcessCollector(registry=_REGISTRY)
_CONNECTED = Gauge("orelight_instrument_connected", "1 while it answers", registry=_REGISTRY)
_SECONDS = Histogram(
    "orelight_request_seconds",
    "Time to the start of the answer",
    ("route", "status"),
    buckets=(0.005, 0.025, 0.2, 1, 10),
    registry=_REGISTRY,
)


class Timing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._series = cache(_SECONDS.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started_s = time.perf_counter()

        def observe(status: int) -> None:
            # The route's pattern and never the path, which callers could vary without end.
            route = getattr(scope.get("route"), "path", "none")
            self._series(route, status).observe(time.perf_counter() - started_s)

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                observe(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, timed)
        except Exception:
            observe(500)  # Its answer is sent from further out.
            raise


@router.get("/healthz", openapi_extra={"security": []})
async def alive() -> dict[str, str]:
    """The process is up. Needs no key."""
    return {"status": "ok"}


@router.get("/readyz")
def ready(site: TheSite) -> dict[str, str]:
    """The database answers, and the default campaign's models load."""
    campaign = site.campaign(DEFAULT_CAMPAIGN)
    for model_id in filter(None, (campaign.copper_model, campaign.sonar_model)):
        try:
            site.model(model_id)
        except ModelError as error:
            raise UnavailableError(f"Model {model_id}: {error}") from error
    return {"status": "ready"}


@router.get("/metrics", response_class=Response)
def metrics(station: TheStation) -> Response:
    """This process's metrics, in Prometheus's text format."""
    _CONNECTED.set(station.state().connected)
    return Response(generate_latest(_REGISTRY), media_type=CONTENT_TYPE_LATEST)
