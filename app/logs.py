"""What a running service writes: its logs, as one JSON object a line on standard error.

A thread of its own does the writing. A Windows console takes nothing while text is selected in it,
nor does a pipe that nobody reads, and whoever wrote to one would stand still.
"""

import json
import logging
import queue
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime
from typing import TextIO

LINES_HELD = 10_000


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


class Console(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(JsonFormatter())
        self._waiting: queue.Queue[tuple[TextIO, str] | threading.Event] = queue.Queue(LINES_HELD)
        self._lost = 0
        threading.Thread(target=self._write, name="console", daemon=True).start()

    def say(self, text: str) -> None:
        """Print to standard output, without waiting."""
        self._hold(sys.stdout, text)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._hold(sys.stderr, self.format(record))
        except Exception:
            self.handleError(record)

    def drain(self, patience_s: float) -> bool:
        """Whether all that was waiting has been written."""
        written = threading.Event()
        with suppress(queue.Full):
            self._waiting.put(written, timeout=patience_s)
            return written.wait(patience_s)
        return False

    def _hold(self, stream: TextIO, text: str) -> None:
        try:
            self._waiting.put_nowait((stream, text))
        except queue.Full:
            self._lost += 1

    def _write(self) -> None:
        while True:
            item = self._waiting.get()
            try:
                if self._lost:
                    self._own_up()
                if isinstance(item, tuple):
                    _print(*item)
            except (OSError, ValueError):  # The disk is full, or the stream was closed.
                self._lost += 1
            if isinstance(item, threading.Event):
                item.set()

    def _own_up(self) -> None:
        lost, words = self._lost, "%d log lines were lost while the log took nothing"
        record = logging.LogRecord(__name__, logging.WARNING, "", 0, words, (lost,), None)
        _print(sys.stderr, self.format(record))
        self._lost -= lost


def _print(stream: TextIO, text: str) -> None:
    print(f"{text}\n", end="", file=stream, flush=True)


def configure_logs() -> Console:
    console = Console()
    logging.basicConfig(level=logging.WARNING, handlers=[console], force=True)
    logging.captureWarnings(True)
    logging.getLogger("app").setLevel(logging.INFO)
    return console
