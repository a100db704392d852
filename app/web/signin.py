"""Swapping a key, or a link that works once, for a cookie."""

import re
from contextlib import suppress
from typing import Annotated

from fastapi import Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from app.api.access import COOKIE, SESSION_S, Access, Identity
from app.api.gate import role_needed, wrong_key
from app.api.problems import refusal
from app.api.router import Router
from app.errors import UnavailableError
from app.web.rendering import page
from app.web.shell import PageRoute

router = Router(include_in_schema=False, route_class=PageRoute)

# Browsers read a second slash or a backslash as the start of another host, and skip tabs.
_LOCAL_PATH = re.compile(r"/(?!/)[^\\\x00-\x1f]*")


@router.get("/signin")
async def sign_in_form(
    request: Request, token: str = "", back: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    access: Access = request.app.state.access
    if token and (who := await access.by_link(token)):
        return await _signed_in(request, who, back)
    if request.state.role == "admin" or (request.state.role and token):
        return RedirectResponse(_local(back), 303)
    return _form(request, back, link_spent=bool(token))


@router.post("/signin")
async def sign_in(
    request: Request,
    key: Annotated[str, Form()] = "",
    back: Annotated[str, Form(alias="next")] = "/",
) -> Response:
    access: Access = request.app.state.access
    if who := await access.by_key(key.strip().encode()):
        return await _signed_in(request, who, back)
    return _form(request, back, wrong_key(access, request.scope).status_code)


@router.post("/signout", status_code=204)
async def sign_out(request: Request) -> Response:
    response = Response(status_code=204)
    try:
        await request.app.state.access.sign_out(request.state.csrf)
    except UnavailableError as error:
        cause = f"This browser is signed out, but a copy of its cookie would still work. {error}"
        response = refusal(UnavailableError(cause, error.code))
    response.delete_cookie(COOKIE)
    return response


def _form(request: Request, back: str, status: int = 200, link_spent: bool = False) -> Response:
    back = _local(back)
    needs_admin = role_needed(back.partition("?")[0]) == "admin"
    form = page(
        request,
        "signin.html",
        status,
        back=back,
        refusal=status,
        link_spent=link_spent,
        needs_admin=needs_admin,
    )
    if status == 429:
        form.headers["Retry-After"] = "60"
    return form


async def _signed_in(request: Request, who: Identity, back: str) -> Response:
    access: Access = request.app.state.access
    # The browser forgets its earlier cookie now, and could never sign that one out.
    with suppress(UnavailableError):
        await access.sign_out(request.state.csrf)
    response = RedirectResponse(_local(back), 303)
    cookie = access.cookie_for(who)
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, cookie, SESSION_S, httponly=True, samesite="lax", secure=secure)
    return response


def _local(path: str) -> str:
    return path if _LOCAL_PATH.fullmatch(path) else "/"
