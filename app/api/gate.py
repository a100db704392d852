"""What every request passes before any route: its role, its size and its CSRF token.

The role follows from the path alone, so a new route is closed unless it is listed as public.
"""

import logging
import secrets
from collections.abc import Callable
from urllib.parse import quote

from starlette.requests import Request, cookie_parser
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api import intake, problems
from app.api.access import COOKIE, Access
from app.api.problems import problem
from app.domain.user import Role
from app.errors import UnavailableError

log = logging.getLogger(__name__)

_PUBLIC_PAGES = frozenset({"/signin", "/docs"})
_PUBLIC = _PUBLIC_PAGES | {"/healthz", "/openapi.json"}
_ADMIN = ("/api/v1/admin/", "/admin/")
_NOT_PAGES = ("/api/", "/metrics", "/readyz")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        b"form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]
_PRIVATE = [*_HEADERS, (b"cache-control", b"no-store")]
_STATIC = [*_HEADERS, (b"cache-control", b"no-cache")]


def role_needed(path: str) -> Role | None:
    if path in _PUBLIC or path.startswith("/static/"):
        return None
    return "admin" if (path + "/").startswith(_ADMIN) else "operator"


def is_page(scope: Scope) -> bool:
    return scope["method"] == "GET" and not scope["path"].startswith(_NOT_PAGES)


def wrong_key(access: Access, scope: Scope) -> Response:
    address = (scope.get("client") or ("",))[0]
    if access.note_wrong_key(address):
        return problem(
            429, "Too many wrong keys. Wait a minute.", "too_many_wrong_keys", {"Retry-After": "60"}
        )
    log.warning("A wrong key was offered", extra={"fields": {"address": address}})
    return problem(401, "That key is wrong. `orelight key` prints it.", "wrong_key", _CHALLENGE)


class Gate:
    def __init__(
        self, app: ASGIApp, access: Access, explain: Callable[[Request, Exception], Response]
    ) -> None:
        """`explain` makes a page of a refusal."""
        self._app, self._access, self._explain = app, access, explain
        self._intake = intake.Intake()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = dict(scope["headers"]), scope["path"]

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = _STATIC if path.startswith("/static/") else _PRIVATE
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        refusal = await self._refuse_caller(scope, headers)
        if refusal is None and ("\0" in path or b"%00" in scope["query_string"]):
            refusal = problem(400, "The address holds a NUL character.", "bad_address")
        usual = intake.KEYLESS if path in _PUBLIC else intake.JSON
        declared_bytes = int(headers.get(b"content-length", 0))
        if path in _PUBLIC and declared_bytes > usual.most_bytes:
            refusal = problems.refusal(intake.too_large(usual))
        with intake.Body(self._intake, scope, receive, declared_bytes, usual) as body:
            return await (refusal or self._app)(scope, body.receive, secured)

    async def _refuse_caller(self, scope: Scope, headers: dict[bytes, bytes]) -> Response | None:
        path, state = scope["path"], scope.setdefault("state", {})
        needed = role_needed(path)
        state["role"] = state["name"] = state["csrf"] = None
        offered = headers.get(b"authorization") if needed else None
        try:
            if offered:
                scheme, _, key = offered.partition(b" ")
                who = await self._access.by_key(key.strip() if scheme.lower() == b"bearer" else b"")
            elif b"cookie" in headers and (needed or path in _PUBLIC_PAGES):
                cookies = cookie_parser(headers[b"cookie"].decode("latin-1"))
                who = await self._access.by_cookie(cookies.get(COOKIE, ""))
            else:
                who = None
        except UnavailableError as error:
            # Only the database knows who was removed or has signed out, so nobody is assumed in.
            if not needed:
                return None
            return (
                self._explain(Request(scope), error) if is_page(scope) else problems.refusal(error)
            )
        if who:
            state["role"], state["name"], state["csrf"] = who.role, who.name, who.session
        elif offered:
            return wrong_key(self._access, scope)
        return _refusal(scope, headers, needed) if needed else None


def _refusal(scope: Scope, headers: dict[bytes, bytes], needed: Role) -> Response | None:
    state = scope["state"]
    if state["role"] not in (needed, "admin"):
        if is_page(scope):
            query = scope["query_string"].decode("latin-1")
            back = quote(scope["path"] + (f"?{query}" if query else ""), safe="")
            return RedirectResponse(f"/signin?next={back}", 303)
        if state["role"]:
            return problem(
                403,
                "This needs the admin key: `orelight key --admin` prints it.",
                "needs_admin",
            )
        return problem(401, "Send a key as `Authorization: Bearer KEY`.", "no_key", _CHALLENGE)
    if state["csrf"] and scope["method"] not in ("GET", "HEAD"):
        token = headers.get(b"x-csrf-token", b"")
        if not secrets.compare_digest(token, state["csrf"].encode()):
            return problem(
                403, "This page is out of date. Reload it and try again.", "page_expired"
            )
    return None
