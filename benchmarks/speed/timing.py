"""Timing one piece of work, and printing many timings."""

import statistics
import time
from collections.abc import Callable

Timing = tuple[str, float]
"""What was done, and its seconds."""


def median_s(work: Callable[[], object], runs: int = 5) -> float:
    def once() -> float:
        began_s = time.perf_counter()
        work()
        return time.perf_counter() - began_s

    return statistics.median(once() for _ in range(runs))


def print_table(corner: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"| {corner} | {' | '.join(f'{title}, ms' for title in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{1000 * own[name]:,.0f}' for own in columns.values())} |")
    print(flush=True)
