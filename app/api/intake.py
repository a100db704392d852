"""How large a body may be, and how many large ones are in memory at once."""

import asyncio
import gc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope

from app import limits
from app.errors import TooLargeError

F = TypeVar("F", bound=Callable[..., object])

_SMALL_BYTES = 256 * 1024
_HUGE_BYTES = 16 * limits.MB


@dataclass(frozen=True)
class BodyLimit:
    most_bytes: int
    unpacked_bytes: int = 0
    """What even a small body can grow to while it is worked on, as a workbook does."""


KEYLESS = BodyLimit(limits.KEYLESS_BYTES)
JSON = BodyLimit(limits.JSON_BYTES)
BATCH = BodyLimit(limits.BATCH_BYTES)
UPLOAD = BodyLimit(limits.UPLOAD_BYTES, limits.UPLOAD_BYTES // 2)


def takes(limit: BodyLimit) -> Callable[[F], F]:
    """Declares the limit of a route that takes more than a little JSON."""

    def declare(endpoint: F) -> F:
        vars(endpoint)["body_limit"] = limit
        return endpoint

    return declare


class _Budget:
    def __init__(self) -> None:
        self._free_bytes, self._freed = limits.BYTES_AT_ONCE, asyncio.Event()

    async def take(self, size: int) -> None:
        while size > self._free_bytes:
            self._freed.clear()
            await self._freed.wait()
        self._free_bytes -= size

    def give_back(self, size: int) -> None:
        self._free_bytes += size
        self._freed.set()


class Intake:
    """Memory for the work is set aside only once a body is whole, so a slow sender holds none."""

    def __init__(self) -> None:
        self.for_bodies, self.for_work = _Budget(), _Budget()


class Body:
    """One request's body. Only a route asks for it, so the route's limit is known by then."""

    def __init__(
        self, intake: Intake, scope: Scope, receive: Receive, declared_bytes: int, usual: BodyLimit
    ) -> None:
        self._intake, self._scope, self._receive, self._usual = intake, scope, receive, usual
        self._declared_bytes, self._received_bytes, self._is_whole = declared_bytes, 0, False
        self._held: dict[_Budget, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._received_bytes > _HUGE_BYTES:
            gc.collect()  # A refusal's traceback is a cycle, and it holds the parsed body.
        for budget, size in self._held.items():
            budget.give_back(size)

    async def receive(self) -> Message:
        if self._is_whole:
            return await self._receive()
        limit: BodyLimit = getattr(self._scope.get("endpoint"), "body_limit", self._usual)
        _check(self._declared_bytes, limit)
        if self._received_bytes > _SMALL_BYTES:
            # While it waits here, the rest stays with its sender.
            await self._hold(self._intake.for_bodies, self._declared_bytes or limit.most_bytes)
        message = await self._next_part()
        self._received_bytes += len(message.get("body", b""))
        _check(self._received_bytes, limit)
        self._is_whole = not message.get("more_body", False)
        if self._is_whole and message["type"] == "http.request":
            parsed_bytes = 3 * self._received_bytes if self._received_bytes > _SMALL_BYTES else 0
            if size := max(min(parsed_bytes, limits.UPLOAD_BYTES), limit.unpacked_bytes):
                await self._hold(self._intake.for_work, size)
        return message

    async def _next_part(self) -> Message:
        if not self._received_bytes and self._declared_bytes <= _SMALL_BYTES:
            return await self._receive()  # It holds nothing yet, and most bodies are one part.
        try:
            async with asyncio.timeout(limits.STALL_S):
                return await self._receive()
        except TimeoutError:
            stalled = f"No more of the body came for {limits.STALL_S} s. Send it again."
            raise HTTPException(408, stalled) from None

    async def _hold(self, budget: _Budget, size: int) -> None:
        if budget not in self._held:
            await budget.take(size)
            self._held[budget] = size


def too_large(limit: BodyLimit) -> TooLargeError:
    most = limit.most_bytes
    named = f"{most // limits.MB} MB" if most >= limits.MB else f"{most // 1024} kB"
    return TooLargeError(
        f"The body is larger than this route's limit of {named}. Send it in parts."
    )


def _check(size: int, limit: BodyLimit) -> None:
    if size > limit.most_bytes:
        raise too_large(limit)
