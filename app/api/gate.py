"""What every request passes before any route: its role, its size and its CSRF token.

The role follows from the path alone, so a new route is closed unless it is listed as public.
"""

import logging
import secrets
from urllib.parse import quote

from starlette.requests import cookie_parser
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api import intake, problems
from app.api.access import COOKIE, Access
from app.api.problems import problem
from app.keys import Role

log = logging.getLogger(__name__)

_PUBLIC = frozenset({"/healthz", "/signin", "/docs", "/openapi.json"})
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
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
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

        refusal = self._refuse_caller(scope, headers)
        if refusal is None and ("\0" in path or b"%00" in scope["query_string"]):
            refusal = problem(400, "The address holds a NUL character.", "bad_address")
        usual = intake.KEYLESS if path in _PUBLIC else intake.JSON
        declared_bytes = int(headers.get(b"content-length", 0))
        if path in _PUBLIC and declared_bytes > usual.most_bytes:
            refusal = problems.refusal(intake.too_large(usual))
        with intake.Body(self._intake, scope, receive, declared_bytes, usual) as body:
            return await (refusal or self._app)(scope, body.receive, secured)

    def _refuse_caller(self, scope: Scope, headers: dict[bytes, bytes]) -> Response | None:
        needed, state = role_needed(scope["path"]), scope.setdefault("state", {})
        state["role"] = state["csrf"] = None
        if needed and (offered := headers.get(b"authorization")):
            scheme, _, key = offered.partition(b" ")
            if scheme.lower() == b"bearer":
                state["role"] = self._access.keys.role_of(key.strip())
            if state["role"] is None:
                return wrong_key(self._access, scope)
        elif b"cookie" in headers:
            cookies = cookie_parser(headers[b"cookie"].decode("latin-1"))
            if session := self._access.session_of(cookies.get(COOKIE, "")):
                state["role"], state["csrf"] = session.role, session.csrf
        if needed is None:
            return None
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
