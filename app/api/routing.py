"""What all routes share: how a body is read, retries, and the running service's parts."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from app.acquisition.station import Station
from app.api import idempotency, problems
from app.jobs.worker import Worker
from app.keys import Role
from app.site import Site

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class _StrictJsonRequest(Request):
    async def json(self) -> Any:
        """Unlike the standard parser, this refuses NaN, broken text and endless nesting."""
        return orjson.loads(await self.body())


class Route(APIRoute):
    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def write(request: Request) -> Response:
            strict = _StrictJsonRequest(request.scope, request.receive)
            return await idempotency.once(strict, handle)

        return handle if self.methods == {"GET"} else write


class DirectRoute(APIRoute):
    """A hot route, which takes the bare request. FastAPI still documents it."""

    def get_route_handler(self) -> Handler:
        return self.endpoint


def new_router(
    tags: list[Any], prefix: str = "/api/v1", route_class: type[APIRoute] = Route
) -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=tags, route_class=route_class, responses=problems.DOCUMENTED
    )


def _part(name: str) -> Any:
    async def find(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(find)


async def _role(request: Request) -> Any:
    return request.state.role


TheSite = Annotated[Site, _part("site")]
TheStation = Annotated[Station, _part("station")]
TheWorker = Annotated[Worker, _part("worker")]
Caller = Annotated[Role, Depends(_role)]
