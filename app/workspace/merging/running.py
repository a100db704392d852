"""A merge in the background of the web service, for a page to follow and to cancel.

It is no job: a job stores its progress step by step, and a merge is one transaction.
"""

import logging
import shutil
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from app.domain.events import Actor
from app.domain.job import JobState
from app.domain.stamps import new_id
from app.errors import REFUSALS, ConflictError, InvalidError, NotFoundError
from app.progress import Cancelled, Work
from app.site import Site
from app.workspace.backup_file import scratch
from app.workspace.merging.merge import MergeOptions, MergeReport, merge

log = logging.getLogger(__name__)

_REMEMBERED = 20


@dataclass(frozen=True)
class MergeRun:
    id: str
    file: str
    setup_only: bool
    dry_run: bool
    state: JobState = "running"
    doing: str = ""
    done: int = 0
    total: int = 0
    """0 while it is not known."""
    message: str | None = None
    report: MergeReport | None = None


class Merges:
    """One at a time. They are forgotten when the service stops, which undoes an unfinished one."""

    def __init__(self, site: Site) -> None:
        self._site, self._starting = site, threading.Lock()
        self._runs: dict[str, MergeRun] = {}
        self._work = Work()

    def of_file(self, file: Path, options: MergeOptions, actor: Actor) -> MergeRun:
        if not file.is_absolute() or not file.is_file():
            raise InvalidError(
                f"There is no file {file} on the computer that runs Orelight. Give its whole "
                "path, and check that the drive is plugged in.",
                "no_such_file",
            )
        return self._start(file, file.name, options, actor, lambda: None)

    def of_upload(
        self, name: str, content: BinaryIO, options: MergeOptions, actor: Actor
    ) -> MergeRun:
        with ExitStack() as unless_started:
            file = unless_started.enter_context(scratch(self._site.settings.folder()))
            with file.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            kept = unless_started.pop_all()
            unless_started.callback(kept.close)
            run = self._start(file, name, options, actor, kept.close)
            unless_started.pop_all()
        return run

    def every(self) -> list[MergeRun]:
        return [self.get(id_) for id_ in reversed(self._runs)]

    def get(self, id_: str) -> MergeRun:
        if id_ not in self._runs:
            raise NotFoundError(
                "This service knows no such merge. If it has been restarted since, the audit "
                "trail shows whether the merge was stored.",
                "no_such_merge",
            )
        run = self._runs[id_]
        return replace(run, **vars(self._work.progress)) if run.state == "running" else run

    def cancel(self, id_: str) -> MergeRun:
        with self._starting:
            if self.get(id_).state == "running":
                self._work.cancel()
        return self.get(id_)

    def _start(
        self, file: Path, name: str, options: MergeOptions, actor: Actor, tidy: Callable[[], None]
    ) -> MergeRun:
        with self._starting:
            if any(each.state == "running" for each in self._runs.values()):
                raise ConflictError("A merge is under way. Wait for it to end.", "merge_under_way")
            run = MergeRun(new_id(), name, options.setup_only, options.dry_run)
            self._work = work = Work()
            self._runs = dict(list(self._runs.items())[-_REMEMBERED:]) | {run.id: run}

        def to_the_end() -> None:
            try:
                with work.watched():
                    report = merge(self._site, file, options, actor, name)
                ended = replace(run, state="done", done=1, total=1, report=report)
            except Cancelled:
                ended = replace(run, state="cancelled", message="Cancelled. Nothing was merged.")
            except Exception as error:
                if not isinstance(error, (*REFUSALS, OSError)):
                    log.exception("A merge failed")
                cause = str(error).replace(str(file), name).partition("\n")[0]
                ended = replace(run, state="failed", message=f"Nothing was merged. {cause}")
            tidy()
            self._runs[run.id] = ended

        threading.Thread(target=to_the_end, name="merge", daemon=True).start()
        return run
