"""Orelight-Work: a call that carries this header can be followed and cancelled while it runs."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from app.errors import ConflictError
from app.progress import Cancelled, Work

UnderWay = dict[tuple[str, str], Work]
"""By the caller's name and the header's value."""


async def watched(handle: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
    if not (id_ := request.headers.get("orelight-work")):
        return await handle(request)
    under_way: UnderWay = request.app.state.under_way
    if (key := (request.state.name, id_)) in under_way:
        raise ConflictError("Another call has this Orelight-Work. Use a new id.", "work_under_way")
    under_way[key] = work = Work()
    try:
        with work.watched():
            return await handle(request)
    except Cancelled as stop:
        raise ConflictError(stop, "cancelled") from None
    finally:
        del under_way[key]


def find(request: Request, id_: str) -> Work | None:
    under_way: UnderWay = request.app.state.under_way
    return under_way.get((request.state.name, id_))
