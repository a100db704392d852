"""The pages for people and their tablets."""

from fastapi import Request, Response
from fastapi.routing import APIRoute

from app.api.router import Router
from app.api.routing import TheAccess, TheSite
from app.domain.values import Name, Value
from app.errors import ConflictError, InvalidError
from app.web.shell import PageRoute, TheShell
from app.workspace import users
from app.workspace.tablets import TabletDoor, qr_image

router = Router(include_in_schema=False, route_class=PageRoute)


class CodeRequest(Value):
    user: Name | None = None
    """With none, the tablet signs in with the operator's shared key."""
    origin: Name


@router.get("/admin/people")
def people(shell: TheShell) -> Response:
    return shell.page("people.html")


@router.get("/admin/tablet")
def tablet(request: Request, shell: TheShell, site: TheSite) -> Response:
    door = getattr(request.app.state, "tablet_door", None)
    return shell.page("tablet.html", door=door, people=users.every(site))


@router.get("/orelight.crt")
def certificate(request: Request) -> Response:
    return Response(_door(request).authority, media_type="application/x-x509-ca-cert")


def new_code(
    request: Request, site: TheSite, access: TheAccess, body: CodeRequest
) -> dict[str, str]:
    if body.origin not in _door(request).origins:
        raise InvalidError("Orelight no longer serves that address. Reload.", "no_such_address")
    user = users.get(site, body.user) if body.user else None
    link = (
        f"{body.origin}/signin?token={access.new_link_token('operator', user.id if user else None)}"
    )
    return {
        "link": link,
        "image": qr_image(link),
        "certificate_image": qr_image(f"{body.origin}/orelight.crt"),
    }


# A plain route, since one of the API's would store the link for its Idempotency-Key.
router.add_api_route(
    "/admin/tablet/code", new_code, methods=["POST"], route_class_override=APIRoute
)


def _door(request: Request) -> TabletDoor:
    door: TabletDoor | None = getattr(request.app.state, "tablet_door", None)
    if door is None:
        raise ConflictError("Start Orelight with `orelight serve --tablet`.", "no_tablet_door")
    return door
