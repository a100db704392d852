"""Running jobs on DBOS. This is the only module that knows it.

The jobs table says what is still to do, and each open part of a job becomes one DBOS workflow.
So a job survives a crash between being stored and being queued, and a restore from backup.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from app.domain.stamps import new_id
from app.errors import REFUSALS, UnavailableError
from app.jobs.kinds import KINDS
from app.jobs.queue import StoppedError, Task
from app.site import Site
from app.store import jobs
from app.store.database import Database
from app.store.jobs import Part

log = logging.getLogger(__name__)

POLL_S = 1.0
SILENCE_S = 6.0
"""A worker that shows no life for this long has lost its part. Running one twice is harmless."""
_STOP_S = 3.0
_TRIES = 3
_QUEUE = "jobs"


class Worker:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._stop, self._wake = threading.Event(), threading.Event()
        self._workflow: Callable[[str], None] | None = None
        self._failures = 0
        self._running: list[str] = []
        self._last_beat: dict[str, tuple[int, float]] = {}

    @contextmanager
    def working(self) -> Iterator["Worker"]:
        thread = threading.Thread(target=self._supervise, name="worker", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            self.wake()
            thread.join(timeout=_STOP_S + 2)

    def wake(self) -> None:
        """Look for work now, not at the next poll."""
        self._wake.set()

    def _supervise(self) -> None:
        reported = None
        while not self._stop.is_set():
            try:
                self._look()
                reported = None
            except Exception as error:
                if (cause := str(error).partition("\n")[0]) != reported:
                    log.warning("Jobs are waiting: %s", reported := cause)
                self._last_beat.clear()
            self._wake.wait(POLL_S)
            self._wake.clear()
        if self._workflow:
            from dbos import DBOS

            # A part that ends in time is handed on at once, and any other after its silence.
            until_s = time.monotonic() + _STOP_S
            while self._running and time.monotonic() < until_s:
                time.sleep(0.02)
            DBOS.destroy(destroy_registry=True)

    def _look(self) -> None:
        failures, self._failures = self._failures, 0
        for part_id in list(self._running):
            with self._site.write() as connection:
                jobs.beat(connection, part_id)
        with self._site.read() as connection:
            parts = jobs.open_parts(connection)
        try:
            if parts:
                self._dispatch(parts)
        except Exception as error:
            # The database answered just now, so it is the queue that is at fault.
            if failures + 1 < _TRIES or self._running:
                self._failures = failures + 1
                raise
            self._give_up(parts, _cannot_run(self._site.database, error))

    def _give_up(self, parts: list[Part], cause: str) -> None:
        """The next job starts DBOS afresh, so that mending the cause takes no restart."""
        from dbos import DBOS

        DBOS.destroy(destroy_registry=True)
        self._workflow = None
        with self._site.write() as connection:
            for job_id in sorted({part.job_id for part in parts}):
                jobs.end(connection, job_id, "failed", cause)
        log.error("%s", cause)

    def _dispatch(self, parts: list[Part]) -> None:
        # Imported when there is first a job, since it would double an idle server's memory.
        from dbos import DBOS, SetWorkflowID

        self._workflow = self._workflow or self._launch()
        found = DBOS.list_workflows(
            workflow_ids=[part.id for part in parts], load_input=False, load_output=False
        )
        status = {workflow.workflow_id: workflow.status for workflow in found}
        earlier, self._last_beat = self._last_beat, {}
        for part in parts:
            if part.id not in status:
                with SetWorkflowID(part.id):
                    DBOS.enqueue_workflow(_QUEUE, self._workflow, part.id)
            elif status[part.id] == "PENDING":
                beats, since = earlier.get(part.id, (-1, 0.0))
                if beats != part.beats:
                    self._last_beat[part.id] = (part.beats, time.monotonic())
                elif time.monotonic() - since < SILENCE_S:
                    self._last_beat[part.id] = (beats, since)
                else:
                    log.warning("A silent worker's part of job %s goes to another", part.job_id)
                    DBOS.resume_workflow(part.id, queue_name=_QUEUE)
            elif status[part.id] != "ENQUEUED":
                DBOS.delete_workflow(part.id)  # If work is left, the next look queues it afresh.

    def _launch(self) -> Callable[[str], None]:
        from dbos import DBOS

        _configure(self._site.database)
        step = DBOS.step(name="run_part")(lambda part_id: self._run(part_id))

        @DBOS.workflow(name="job_part")
        def job_part(part_id: str) -> None:
            step(part_id)

        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=2, polling_interval_sec=0.1)
        return job_part

    def _run(self, part_id: str) -> None:
        self._running.append(part_id)
        try:
            while not self._stop.is_set():
                try:
                    return self._attempt(part_id)
                except UnavailableError as error:
                    log.warning("A job is waiting: %s", error)
                    self._stop.wait(POLL_S)
        finally:
            self._running.remove(part_id)

    def _attempt(self, part_id: str) -> None:
        with self._site.read() as connection:
            part = jobs.open_part(connection, part_id)
            if part is None:
                return
            job, stored = jobs.get(connection, part.job_id), jobs.request(connection, part.job_id)
        try:
            request, run = KINDS[job.kind]
            run(Task(self._site, job, request.model_validate(stored), part, self._stop))
        except StoppedError:
            return
        except UnavailableError:
            raise
        except Exception as error:
            if not isinstance(error, REFUSALS):
                log.exception("A job failed")
            with self._site.write() as connection:
                jobs.end(connection, part.job_id, "failed", str(error))


def examine(database: Database) -> str:
    """Start DBOS as a worker would, but take no work."""
    from dbos import DBOS

    try:
        _configure(database)
        DBOS.listen_queues([])
        DBOS.launch()
        DBOS.list_workflows(load_input=False, load_output=False, status="PENDING")
    except Exception as error:
        raise UnavailableError(_cannot_run(database, error)) from error
    finally:
        DBOS.destroy(destroy_registry=True)
    return "their queue opens"


def _configure(database: Database) -> None:
    from dbos import DBOS, DBOSPortableJSONSerializer

    # DBOS leaves its own SQLite file in rollback mode, which the WAL defect doesn't touch.
    url = database.url.set(database=_jobs_file(database)) if database.file else database.url
    # With a handler in place DBOS adds none of its own, and its errors join our log.
    logging.getLogger("dbos").handlers = [logging.NullHandler()]
    DBOS.destroy(destroy_registry=True)
    DBOS(
        config={
            "name": "orelight",
            "system_database_url": url.render_as_string(hide_password=False),
            "serializer": DBOSPortableJSONSerializer(),
            # A workflow is only a part's id, so any release can run any other's.
            "application_version": "1",
            "executor_id": new_id(),
            "enable_otlp": False,
            "log_level": "ERROR",
            "sys_db_pool_size": 5,
        }
    )


def _jobs_file(database: Database) -> str:
    return f"{database.file}.jobs"


def _cannot_run(database: Database, error: Exception) -> str:
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
    remedy = (
        f"If the disk has room, delete {_jobs_file(database)}, which holds no data of yours"
        if database.file
        else "The role needs a schema named dbos: GRANT CREATE ON DATABASE lets it make one"
    )
    return f"Jobs can't run, since their queue doesn't open ({cause}). {remedy}. Then try again."
