"""Routes that answer thousands of calls a second."""

from functools import lru_cache
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.dependencies.utils import solve_dependencies
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from app.api import arrays
from app.api.bodies import Batch
from app.api.routing import Handler, Route
from app.domain.values import Value, checked
from app.errors import InvalidError

_PARSED_IN_PLACE_BYTES = 4_000_000


class HotRoute(Route):
    """Its endpoint takes `request`, `body` and `query`, and any dependencies.

    Those three are filled in here, which saves the 40 µs that FastAPI takes and lets a batch be
    read as arrays. An endpoint that stores must see to its own Idempotency-Key.
    """

    def handler(self) -> Handler:
        kinds = get_type_hints(self.endpoint)
        body_kind: type[Value] = kinds["body"]
        query_kind: type[Value] = kinds["query"]
        names = frozenset(query_kind.model_fields)
        dependencies = self.dependant.dependencies

        @lru_cache(maxsize=64)
        def query_of(text: bytes) -> Value:
            asked = QueryParams(text).items()
            return checked(query_kind, {name: value for name, value in asked if name in names})

        async def handle(request: Request) -> Response:
            given = await _solve(request, dependencies) if dependencies else {}
            query = query_of(request.scope["query_string"])
            body = await _read(request, body_kind)
            response: Response = await self.endpoint(request, body, query, **given)
            return response

        return handle


async def _solve(request: Request, dependencies: list[Dependant]) -> dict[str, Any]:
    solved = await solve_dependencies(
        request=request,
        dependant=Dependant(dependencies=dependencies),
        dependency_overrides_provider=request.app,
        async_exit_stack=request.scope["fastapi_inner_astack"],
        embed_body_fields=False,
    )
    if solved.errors:
        raise RequestValidationError(solved.errors)
    return solved.values


async def _read(request: Request, kind: type[Value]) -> Value:
    def parse() -> Value:
        if not issubclass(kind, Batch):
            fields = arrays.read_json(body)
        elif request.headers.get("content-type", "").startswith(arrays.NPY):
            fields = {kind.rows_field: arrays.read_npy(body)}
        else:
            fields = arrays.read_json_batch(body)
        if not isinstance(fields, dict):
            raise InvalidError("The body must be a JSON object.", "bad_json")
        return checked(kind, fields)

    body = await request.body()
    return parse() if len(body) < _PARSED_IN_PLACE_BYTES else await run_in_threadpool(parse)
