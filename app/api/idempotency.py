"""Idempotency-Key: a write sent again gets its first answer, and is not done again."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from app.domain.reply import Reply, Retry
from app.errors import InvalidError, UnavailableError
from app.site import Site
from app.store import replies

log = logging.getLogger(__name__)

MOST_KEY_LENGTH = 255
PARAMETER = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any text unique to this call, such as a UUID. It makes a retry safe.",
    "schema": {"type": "string", "maxLength": MOST_KEY_LENGTH},
}
_in_flight: WeakValueDictionary[tuple[Site, str], asyncio.Lock] = WeakValueDictionary()


async def identify(request: Request) -> Retry | None:
    key = request.headers.get("idempotency-key", "")
    if not key:
        return None
    if len(key) > MOST_KEY_LENGTH:
        raise InvalidError(
            f"An Idempotency-Key has at most {MOST_KEY_LENGTH} characters.", "key_too_long"
        )
    body = await request.body()
    digest = hashlib.sha256(f"{request.method} {request.scope['path']}?".encode(errors="replace"))
    digest.update(request.scope["query_string"] + b"\n")
    # A client picks a new multipart boundary for each try.
    named = request.headers.get("content-type", "").partition("boundary=")[2]
    if boundary := named.partition(";")[0].strip('" ').encode("latin-1"):
        await run_in_threadpool(lambda: [*map(digest.update, _between(boundary, body))])
    else:
        digest.update(body)
    return Retry(key, digest.hexdigest(), request.scope["route"].status_code or 200)


def respond(reply: Reply, retry: Retry | None) -> Response:
    if retry and reply.fingerprint != retry.fingerprint:
        raise InvalidError(
            "This Idempotency-Key was already used for a different request. Use a new key.",
            "key_reused",
        )
    headers = {"Location": reply.location} if reply.location else None
    return Response(reply.body, reply.status, headers, "application/json")


async def once(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    """A change stores its answer under the key in its own transaction, by `Change.answer`.

    What changes nothing in the database, such as starting a scan, has it stored here afterwards.
    """
    if (retry := await identify(request)) is None:
        return await handle(request)
    site: Site = request.app.state.site
    async with _alone_with(site, retry.key):
        if reply := await run_in_threadpool(_recall, site, retry.key):
            return respond(reply, retry)
        request.state.retry = retry
        response = await handle(request)
        reply = Reply(*retry, bytes(response.body), response.headers.get("location"))
        await run_in_threadpool(_remember, site, reply)
        return response


def _between(boundary: bytes, body: bytes) -> Iterator[memoryview]:
    """The body without its boundaries, and without a copy."""
    start = 0
    while (end := body.find(boundary, start)) >= 0:
        yield memoryview(body)[start:end]
        start = end + len(boundary)
    yield memoryview(body)[start:]


@asynccontextmanager
async def _alone_with(site: Site, key: str) -> AsyncIterator[None]:
    """Among this process's requests first, and then among the processes."""
    name = f"idempotency {key}"
    async with _in_flight.setdefault((site, key), asyncio.Lock()):
        while not await run_in_threadpool(site.database.claims.claim, name):
            await asyncio.sleep(0.05)
        try:
            yield
        finally:
            await run_in_threadpool(site.database.claims.release, name)


def _recall(site: Site, key: str) -> Reply | None:
    with site.read() as connection:
        return replies.recall(connection, [key]).get(key)


def _remember(site: Site, reply: Reply) -> None:
    try:
        if not _recall(site, reply.key):
            with site.write() as connection:
                replies.claim(connection, [reply])
    except UnavailableError as error:
        # The write itself is done, and a 503 would ask for it again.
        log.warning("An Idempotency-Key was not stored: %s", error)
