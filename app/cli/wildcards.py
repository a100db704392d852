"""What a Windows shell leaves undone: `*.sig` and `~\\scans` reach the command as they were typed.

Typer would rewrite every argument, sample ids too, and read `rock[1].sig` as `rock1.sig`. Here only
paths change, and only by `*` and `?`, which no Windows file can have in its name.
"""

import glob
import re
from pathlib import Path
from typing import Any, get_args, get_type_hints

import typer


def expand(typed: str) -> list[str]:
    if re.match(r"~($|[/\\])", typed):
        typed = f"{Path.home()}{typed[1:]}"
    if not re.search(r"[*?]", typed):
        return [typed]
    return sorted(glob.glob(typed.replace("[", "[[]"), recursive=True)) or [typed]  # noqa: PTH207


def expanding_paths(command: Any) -> Any:
    for each in getattr(command, "commands", {}).values():
        expanding_paths(each)
    kinds = get_type_hints(command.callback) if command.callback else {}
    for parameter in command.params:
        if _holds_paths(kinds.get(parameter.name)):
            _expand_first(parameter)
    return command


def _holds_paths(kind: object) -> bool:
    return kind is Path or any(map(_holds_paths, get_args(kind)))


def _expand_first(parameter: Any) -> None:
    convert = parameter.process_value

    def expanded(context: Any, value: Any) -> Any:
        if isinstance(value, list | tuple):
            value = [path for each in value for path in expand(str(each))]
        elif isinstance(value, str):
            value, *others = expand(value)
            if others:
                raise typer.BadParameter(
                    f"it takes one path, not {len(others) + 1}", context, parameter
                )
        return convert(context, value)

    parameter.process_value = expanded
