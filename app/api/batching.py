"""Requests that arrive while one batch is at work become the next batch."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from app.errors import UnavailableError

T = TypeVar("T")
R = TypeVar("R")

_MOST_ITEMS = 256
_TURNS = 3
"""Of the event loop, from sending one answer to having read that caller's next request."""


class Batcher(Generic[T, R]):
    """A batch waits only for requests that are being read: alone, one is a batch of one.

    A batch runs in a thread, unless `is_brief` says that it is not worth the hand-over.
    If `work` raises, it must have changed nothing: the items are then tried again apart.
    """

    def __init__(
        self,
        work: Callable[[Sequence[T]], Sequence[R | Exception]],
        is_brief: Callable[[Sequence[T]], bool] = lambda _: False,
    ) -> None:
        self._work, self._is_brief = work, is_brief
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._drain: asyncio.Task[None] | None = None

    def submit(self, item: T) -> asyncio.Future[R]:
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._drain is None:
            self._drain = asyncio.create_task(self._run())
        return future

    async def _run(self) -> None:
        try:
            while self._waiting:
                batch = await self._gather()
                answers = await self._answer([item for item, _ in batch])
                for (_, future), answer in zip(batch, answers, strict=True):
                    if future.cancelled():
                        continue
                    if isinstance(answer, Exception):
                        future.set_exception(answer)
                    else:
                        future.set_result(answer)
        finally:
            self._drain = None

    async def _gather(self) -> list[tuple[T, asyncio.Future[R]]]:
        """Without this, callers fall into groups that take turns, and each pays for a commit."""
        quiet_turns = 0
        while quiet_turns < _TURNS and (count := len(self._waiting)) < _MOST_ITEMS:
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if len(self._waiting) == count else 0
        batch, self._waiting = self._waiting[:_MOST_ITEMS], self._waiting[_MOST_ITEMS:]
        return batch

    async def _answer(self, items: list[T]) -> Sequence[R | Exception]:
        try:
            if self._is_brief(items):
                return self._work(items)
            return await asyncio.get_running_loop().run_in_executor(None, self._work, items)
        except Exception as error:
            # An outage is no item's fault, and a commit that it cut short may have been stored.
            if len(items) == 1 or isinstance(error, UnavailableError):
                return [error] * len(items)
        half = len(items) // 2
        return [*await self._answer(items[:half]), *await self._answer(items[half:])]
