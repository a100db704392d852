"""Starting and stopping a process that runs for days."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def until_stopped() -> Iterator[Callable[[str], None]]:
    """For a command that runs until Ctrl-C or SIGTERM. Both are a clean stop, with exit code 0.

    Yields a `print` that never waits for the console.
    """
    import logging
    import os
    import signal
    import threading

    from app.logs import configure_logs

    console = configure_logs()
    _tune_heap()
    # Uvicorn handles these signals while it runs, and raises them again once it has stopped.
    for stop in (signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(stop, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield console.say
        logging.getLogger(__name__).info("Stopped")
    finally:
        written = console.drain(patience_s=2)
    if not written:
        os._exit(0)  # Python's own exit would wait for the console.
    # Python would wait for a job's thread, which waits for ever on a database that is down.
    last_resort = threading.Timer(1, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()


def _tune_heap() -> None:
    """glibc would keep a heap for each thread, each as large as its largest task made it, and yet
    hand a batch's few megabytes back to the system after every request."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        arena_max, mmap_threshold, trim_threshold = -8, -3, -1
        for option, value in {arena_max: 1, mmap_threshold: 2**25, trim_threshold: 2**26}.items():
            ctypes.CDLL(None).mallopt(option, value)
