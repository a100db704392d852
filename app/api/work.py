"""Routes that follow and cancel a call that is still being worked on."""

from fastapi import Request

from app.api import watching
from app.api.routing import new_router
from app.progress import Progress

router = new_router(tags=["Long calls"], prefix="/api/v1/work")


@router.get("/{id}")
async def follow_work(request: Request, id: str) -> Progress | None:
    """How far your own call with the header `Orelight-Work: {id}` has come.

    It is `null` before that call has reached this server, and once it has been answered."""
    work = watching.find(request, id)
    return work.progress if work else None


@router.post("/{id}/cancel")
async def cancel_work(request: Request, id: str) -> Progress | None:
    """That call then answers 409 `cancelled`, or as usual if it was already being stored."""
    if work := watching.find(request, id):
        work.cancel()
    return work.progress if work else None
