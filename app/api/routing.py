"""What all routes share: how a request is read, retries, and the running service's parts."""

import io
import tempfile
from collections.abc import AsyncGenerator, Callable, Coroutine
from functools import lru_cache, partial
from typing import Annotated, Any, get_origin

from fastapi import Depends, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Cookie, Header, Path
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from app import limits
from app.acquisition.choosing import Switch
from app.acquisition.station import Station
from app.api import idempotency, problems, watching
from app.api.access import Access
from app.api.arrays import read_json
from app.api.router import Router
from app.domain.events import Actor
from app.domain.faults import Fault, FieldsError
from app.jobs.worker import Worker
from app.site import Site

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
_ELSEWHERE = (Path, Header, Cookie)
_KEPT_BYTES = 16 * limits.MB


class _ApiRequest(Request):
    async def body(self) -> bytes:
        """Starlette's own holds a body twice while it joins the parts."""
        if not hasattr(self, "_body"):
            whole = io.BytesIO()
            async for part in self.stream():
                whole.write(part)
            self._body = whole.getvalue()
        return self._body

    async def stream(self) -> AsyncGenerator[bytes, None]:
        """A form that was read whole, for its Idempotency-Key, would be in memory three times
        while it is parsed. So a large one is parsed from the disk."""
        if len(getattr(self, "_body", b"")) <= _KEPT_BYTES:
            async for part in super().stream():
                yield part
            return
        with tempfile.TemporaryFile() as file:
            await run_in_threadpool(file.write, self._body)
            del self._body
            file.seek(0)
            while part := await run_in_threadpool(file.read, limits.MB):
                yield part
        yield b""

    async def json(self) -> Any:
        return read_json(await self.body())


class Route(APIRoute):
    """Refuses a query parameter that it doesn't declare, and makes a write safe to retry."""

    can_be_cancelled = True

    def get_route_handler(self) -> Handler:
        handle = self.handler()
        in_query = [
            p for p in get_flat_params(self.dependant) if not isinstance(p.field_info, _ELSEWHERE)
        ]
        names = frozenset(each.alias for each in in_query)
        lists = frozenset(p.alias for p in in_query if get_origin(p.field_info.annotation) is list)

        @lru_cache(maxsize=16)
        def check_query(text: bytes) -> None:
            _refuse_unknown(asked := QueryParams(text), names)
            _refuse_repeated(asked, lists)

        async def checked(plain: Request) -> Response:
            check_query(plain.scope["query_string"])
            return await handle(_ApiRequest(plain.scope, plain.receive))

        return checked

    def handler(self) -> Handler:
        handle: Handler = super().get_route_handler()
        if self.can_be_cancelled:
            handle = partial(watching.watched, handle)

        async def write(request: Request) -> Response:
            return await idempotency.once(request, handle)

        return handle if self.methods == {"GET"} else write


def _refuse_unknown(asked: QueryParams, known: frozenset[str]) -> None:
    """Passed over, `?campain=demo` would store into the default campaign."""
    if unknown := [name for name in asked if name not in known]:
        takes = ", ".join(sorted(known)) or "none"
        words = f"is not a parameter of this route, which takes {takes}"
        faults = [Fault(name[:80], "unknown", words) for name in unknown]
        raise FieldsError(faults, "unknown_parameter")


def _refuse_repeated(asked: QueryParams, lists: frozenset[str]) -> None:
    """Only the last would count, so `?hole=A&hole=B` would export B alone."""
    differing = {name for name, value in asked.multi_items() if value != asked[name]}
    if repeated := sorted(differing - lists):
        faults = [Fault(name, "repeated", "takes only one value") for name in repeated]
        raise FieldsError(faults, "repeated_parameter")


def new_router(
    tags: list[Any], prefix: str = "/api/v1", route_class: type[APIRoute] = Route
) -> Router:
    return Router(prefix=prefix, tags=tags, route_class=route_class, responses=problems.DOCUMENTED)


def _part(name: str) -> Any:
    async def find(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(find)


async def _caller(request: Request) -> Actor:
    return Actor(request.state.name, getattr(request.state, "retry", None))


async def _station(request: Request) -> Station:
    switch: Switch = request.app.state.switch
    return switch.station


TheSite = Annotated[Site, _part("site")]
TheAccess = Annotated[Access, _part("access")]
TheSwitch = Annotated[Switch, _part("switch")]
TheStation = Annotated[Station, Depends(_station)]
TheWorker = Annotated[Worker, _part("worker")]
Caller = Annotated[Actor, Depends(_caller)]
