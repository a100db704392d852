"""A guard for uploads, whose options belong in the URL."""

from typing import Any

from fastapi import Depends, Request

from app.domain.values import Value
from app.errors import InvalidError


def only_in_the_url(options: type[Value]) -> Any:
    """Ignored in the form, `campaign` would misplace files and `dry_run` would store them."""

    async def check(request: Request) -> None:
        form = await request.form()
        for name in options.model_fields.keys() & form.keys():
            if form[name] != request.query_params.get(name):
                remedy = f"Send {name} in the URL, as ?{name}=..., not in the form."
                raise InvalidError(remedy, "option_in_form")

    return Depends(check)
