"""The options that choose measurements. They are the API's filters, for every command alike."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from app.cli.common import given

_FILTERS = {
    "campaign": "By default, default.",
    "search": "Part of an id, a hole or the notes.",
    "sample_id": "The whole id, in any letter case.",
    "hole": "The whole name, in any letter case.",
    "status": "ok, uncalibrated, out_of_domain, stale_reference or bad_scan.",
    "decision": "ore, waste or send_to_lab.",
    "purpose": "sample, standard, blank or duplicate.",
    "kind": "spectrum or sonar.",
    "mineral_group": "Such as white_mica.",
    "mineral": "Such as kaolinite.",
    "iron_oxide": "goethite or hematite.",
    "scanned_since": "First day scanned, as YYYY-MM-DD.",
    "scanned_until": "Last day scanned.",
    "time_zone": "Of those days, such as America/Santiago. By default this computer's.",
    "since": "First day stored, in UTC.",
    "until": "Last day stored, in UTC.",
    "import_id": "Only what this import stored.",
}


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options in place of its parameter `filters`."""

    @wraps(command)
    def filtered(**arguments: Any) -> None:
        from app.domain.filters import Filters
        from app.domain.values import checked

        chosen = given(**{name: arguments.pop(name) for name in (*_FILTERS, "voided")})
        command(**arguments, filters=checked(Filters, chosen))

    options = [
        *(_option(name, str | None, None, words) for name, words in _FILTERS.items()),
        _option("voided", bool, False, "The voided measurements in place of the others."),
    ]
    own = [
        each for each in inspect.signature(command).parameters.values() if each.name != "filters"
    ]
    vars(filtered)["__signature__"] = inspect.Signature([*own, *options])
    filtered.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
    return filtered


def _option(name: str, kind: object, default: object, words: str) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", help=words, rich_help_panel="Filters")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
