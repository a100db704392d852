"""Long commands: a progress bar on the terminal, and Ctrl+C."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import typer

from app import progress
from app.domain.events import CLI
from app.errors import ConflictError

if TYPE_CHECKING:
    from app.domain.job import Job
    from app.site import Site

_SHOWN_AFTER_S, _REDRAWN_EVERY_S = 0.5, 0.1
_INTERRUPTED = 130


@contextmanager
def working(doing: str) -> Iterator[None]:
    """Print the result after this block, which rubs its bar out."""
    work = progress.Work(doing)

    def interrupt(*_: object) -> None:
        if work.is_cancelled or not work.is_committed:
            raise KeyboardInterrupt
        work.cancel()

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with _bar(work) if sys.stderr.isatty() else nullcontext(), work.watched():
            yield
    except (KeyboardInterrupt, progress.Cancelled):
        # Only a second Ctrl+C gets here during a commit.
        unsure = "Stopped while it was being stored. The audit trail shows whether it was."
        print(unsure if work.is_committed else f"Cancelled. {work.kept}", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGINT, usual)
    if work.is_cancelled:
        print("It was already being stored, so it was finished.", file=sys.stderr)


def wait_for_job(site: "Site", job: "Job", doing: str) -> "Job":
    """Work on a job, beside any other workers, until it ends. Ctrl+C cancels it for them all."""
    from app.jobs import following
    from app.jobs.worker import Worker

    with Worker(site).working(), working(doing):
        progress.may_stop("What the job had stored stays.")
        try:
            while job.state in ("queued", "running"):
                time.sleep(0.1)
                job = following.get(site, job.id)
                progress.tell(doing, job.done, job.total)
        except KeyboardInterrupt:
            with progress.Work().watched():  # Its commit is not the job's.
                following.cancel(site, job.id, CLI)
            raise
    if job.state != "done":
        raise ConflictError(job.message or f"The job was {job.state}.")
    return job


@contextmanager
def _bar(work: progress.Work) -> Iterator[None]:
    ended = threading.Event()

    def draw() -> None:
        if ended.wait(_SHOWN_AFTER_S):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        with Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            "{task.elapsed:.0f} s. Ctrl+C cancels.",
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=sys.stdout.isatty(),
        ) as bar:
            bar.add_task("", total=None)
            (task,) = bar.tasks  # `update` can't take a total away again.
            while not ended.wait(_REDRAWN_EVERY_S):
                now = work.progress
                task.description, task.completed = now.doing, now.done
                task.total = now.total or None
                bar.refresh()

    thread = threading.Thread(target=draw, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
