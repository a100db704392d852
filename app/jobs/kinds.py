"""Every kind of job: the request that it is stored with, and the function that does a part."""

from collections.abc import Callable
from typing import Any

from app.calibration import rescoring, screening, training
from app.domain.job import JobRequest
from app.geology import renaming
from app.ingest import reprocessing
from app.jobs.queue import Task

_RUNNERS: dict[type[JobRequest], Callable[[Task[Any]], None]] = {
    rescoring.RescoreJob: rescoring.run,
    training.Calibrate: training.run,
    screening.Screen: screening.run,
    reprocessing.ReprocessJob: reprocessing.run,
    renaming.MineralsJob: renaming.run,
}

KINDS = {request.kind: (request, run) for request, run in _RUNNERS.items()}
