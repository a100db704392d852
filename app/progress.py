"""How far long work has come, and stopping it with nothing half done.

A door puts a `Work` around a call. Code at any depth then tells its progress here, and needs no
parameter for it. Cancelled work stops at its next `tell`, SQL statement or run of rows, and its
transaction rolls back. With no `Work` around them, these functions do nothing.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


class Cancelled(BaseException):
    """No `Exception`, so that code which reports a bad file and goes on doesn't swallow it."""


@dataclass(frozen=True)
class Progress:
    doing: str
    done: int = 0
    total: int = 0
    """0 while it is not known."""


class Work:
    def __init__(self, doing: str = "Working") -> None:
        self.progress = Progress(doing)
        self.is_cancelled = self.is_committed = False
        self.kept = "Nothing was changed."

    @contextmanager
    def watched(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        """From any thread. Work that has begun to commit goes on to its end."""
        self.is_cancelled = True

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled and not self.is_committed:
            raise Cancelled(f"Cancelled. {self.kept}")


_current: ContextVar[Work | None] = ContextVar("work", default=None)
current = _current.get


def tell(doing: str, done: int = 0, total: int = 0) -> None:
    if work := current():
        work.progress = Progress(doing, done, total)
        work.stop_if_cancelled()


def stop_if_cancelled() -> None:
    if work := current():
        work.stop_if_cancelled()


def counted(doing: str, items: Collection[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        tell(doing, done, len(items))
        yield item


def committing() -> None:
    """The last moment to stop. Later, "Cancelled" would be said of something that was done."""
    if work := current():
        work.stop_if_cancelled()
        work.is_committed = True


def may_stop(kept: str) -> None:
    """For work of many commits, when what it has stored is whole. `kept` says what that is."""
    if work := current():
        work.kept, work.is_committed = kept, False
        work.stop_if_cancelled()
