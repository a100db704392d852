"""Idempotency-Key: a write sent again gets its first answer, and is not done again."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from app.domain.reply import Reply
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


async def identify(request: Request) -> tuple[str, str]:
    """The key and a fingerprint of the call; both empty without a key."""
    key = request.headers.get("idempotency-key", "")
    if not key:
        return "", ""
    if len(key) > MOST_KEY_LENGTH:
        raise InvalidError(f"An Idempotency-Key has at most {MOST_KEY_LENGTH} characters.")
    body = await request.body()
    digest = hashlib.sha256(f"{request.method} {request.scope['path']}?".encode(errors="replace"))
    digest.update(request.scope["query_string"] + b"\n")
    # A client picks a new multipart boundary for each try.
    named = request.headers.get("content-type", "").partition("boundary=")[2]
    if boundary := named.partition(";")[0].strip('" ').encode("latin-1"):
        await run_in_threadpool(lambda: digest.update(body.replace(boundary, b"")))
    else:
        digest.update(body)
    return key, digest.hexdigest()


def respond(reply: Reply, fingerprint: str) -> Response:
    if reply.fingerprint != fingerprint:
        raise InvalidError(
            "This Idempotency-Key was already used for a different request. Use a new key."
        )
    return Response(reply.body, reply.status, media_type="application/json")


async def once(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    """For writes that a crash may repeat without harm. A new measurement is not one of those,
    so `posting` stores its key in the measurement's own transaction."""
    key, fingerprint = await identify(request)
    if not key:
        return await handle(request)
    site: Site = request.app.state.site
    async with _alone_with(site, key):
        if reply := await run_in_threadpool(_recall, site, key):
            return respond(reply, fingerprint)
        response = await handle(request)
        reply = Reply(key, fingerprint, response.status_code, bytes(response.body))
        await run_in_threadpool(_remember, site, reply)
        return response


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
        with site.write() as connection:
            replies.claim(connection, [reply])
    except UnavailableError as error:
        # The write itself is done, and a 503 would ask for it again.
        log.warning("An Idempotency-Key was not stored: %s", error)
