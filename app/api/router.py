"""A router that builds each route at its first use. Building them all is a quarter of the start."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from typing import Any

from fastapi import APIRouter
from starlette.routing import BaseRoute, Match, compile_path
from starlette.types import Receive, Scope, Send


class Router(APIRouter):
    """Give its `routes` to the application: `include_router` would leave them out.

    So a dependency is declared on a router or a route, and never on the application.
    """

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        def build() -> BaseRoute:
            alone = copy(self)
            alone.routes = []
            APIRouter.add_api_route(alone, path, endpoint, **options)
            return alone.routes[0]

        self.routes.append(_Declared(self.prefix + path, build))


class _Declared(BaseRoute):
    def __init__(self, path: str, build: Callable[[], BaseRoute]) -> None:
        self._pattern, self._build = compile_path(path)[0], build

    @cached_property
    def route(self) -> BaseRoute:
        return self._build()

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return self.route.matches(scope) if self._pattern.match(scope["path"]) else (Match.NONE, {})

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.route.handle(scope, receive, send)


def built(routes: Iterable[BaseRoute]) -> list[BaseRoute]:
    return [each.route if isinstance(each, _Declared) else each for each in routes]
