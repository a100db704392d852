"""Jobs and their progress. Progress is written in the same transaction as the work itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, case, insert, select, update

from app.domain.job import Job, JobState
from app.errors import NotFoundError
from app.store.tables import campaigns, job_parts, jobs


@dataclass(frozen=True)
class Part:
    id: str
    job_id: str
    after_id: str
    last_id: str
    remaining: int
    beats: int = 0
    """Rises for as long as a living worker has the part."""


_ACTIVE = jobs.c.state.in_(("queued", "running"))
_JOBS = select(
    *(campaigns.c.name if name == "campaign" else jobs.c[name] for name in Job.__dataclass_fields__)
).join_from(jobs, campaigns)
_OPEN_PARTS = select(job_parts).join(jobs).where(_ACTIVE, job_parts.c.remaining > 0)


def add(
    connection: Connection,
    campaign_id: str,
    job: Job,
    request: dict[str, Any],
    parts: Sequence[Part],
) -> None:
    connection.execute(insert(jobs), vars(job) | {"campaign_id": campaign_id, "request": request})
    if parts:
        connection.execute(insert(job_parts), [vars(part) for part in parts])


def get(connection: Connection, job_id: str) -> Job:
    row = connection.execute(_JOBS.where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f"There is no job with the id {job_id!r}.", "no_such_job")
    return Job(*row)


def request(connection: Connection, job_id: str) -> dict[str, Any]:
    """What the job was asked to do."""
    return dict(connection.execute(select(jobs.c.request).where(jobs.c.id == job_id)).scalar_one())


def newest(connection: Connection, campaign_id: str, limit: int) -> list[Job]:
    query = _JOBS.where(jobs.c.campaign_id == campaign_id).order_by(jobs.c.id.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query)]


def active(connection: Connection, campaign_id: str) -> list[Job]:
    query = _JOBS.where(jobs.c.campaign_id == campaign_id, _ACTIVE)
    return [Job(*row) for row in connection.execute(query)]


def open_parts(connection: Connection) -> list[Part]:
    return [Part(*row) for row in connection.execute(_OPEN_PARTS.order_by(job_parts.c.id))]


def open_part(connection: Connection, part_id: str) -> Part | None:
    row = connection.execute(_OPEN_PARTS.where(job_parts.c.id == part_id)).first()
    return None if row is None else Part(*row)


def beat(connection: Connection, part_id: str) -> None:
    alive = update(job_parts).where(job_parts.c.id == part_id)
    connection.execute(alive.values(beats=job_parts.c.beats + 1))


def advance(connection: Connection, before: Part, after: Part) -> bool:
    """False if another run of the same part got there first, or the job has ended."""
    moved = connection.execute(
        update(job_parts)
        .where(job_parts.c.id == before.id, job_parts.c.after_id == before.after_id)
        .where(job_parts.c.remaining == before.remaining)
        .values(after_id=after.after_id, remaining=after.remaining)
    )
    if not moved.rowcount:
        return False
    done = jobs.c.done + (before.remaining - after.remaining)
    counted = connection.execute(
        update(jobs)
        .where(jobs.c.id == before.job_id, _ACTIVE)
        .values(done=done, state=case((done >= jobs.c.total, "done"), else_="running"))
    )
    return bool(counted.rowcount)


def end(
    connection: Connection,
    job_id: str,
    state: JobState,
    message: str | None = None,
) -> bool:
    """False if it had already ended."""
    ending = update(jobs).where(jobs.c.id == job_id, _ACTIVE)
    return bool(connection.execute(ending.values(state=state, message=message)).rowcount)


def deliver(connection: Connection, job_id: str, model_id: str, message: str | None) -> None:
    delivery = update(jobs).where(jobs.c.id == job_id)
    connection.execute(delivery.values(model=model_id, message=message))
