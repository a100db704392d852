"""Working through many things a few at a time, so that memory stays flat."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from app import progress

T = TypeVar("T")


def in_runs(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while run := list(islice(rest, size)):
        progress.stop_if_cancelled()
        yield run
