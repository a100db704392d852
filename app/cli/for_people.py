"""A command's result as plain lines and tables, for a person at a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_MOST_VALUES = 12


def describe(content: Any, indent: str = "") -> Iterator[str]:
    """Lines for anything that JSON can hold. What is empty is left out."""
    if _is_records(content):
        yield from (indent + line for line in table(content))
    elif not isinstance(content, dict):
        yield indent + (cell(content) or "None.")
    else:
        filled = {name: value for name, value in content.items() if value not in (None, [], {}, "")}
        width = max(map(len, filled), default=0)
        for name, value in filled.items():
            if isinstance(value, dict) or _is_records(value):
                yield f"{indent}{_label(name)}:"
                yield from describe(value, indent + "  ")
            elif isinstance(value, list) and all(" " in str(v) and v == str(v) for v in value):
                yield f"{indent}{_label(name)}:"
                yield from (f"{indent}  {cell(sentence)}" for sentence in value)
            else:
                yield f"{indent}{_label(name):{width}}  {cell(value)}"


def table(records: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """One line a record, under headings. Columns that are empty or nested are left out."""
    columns = [
        [_label(name), *cells]
        for name in (records[0] if records else ())
        if not any(isinstance(each.get(name), dict) for each in records)
        and any(cells := [cell(each.get(name)) for each in records])
    ]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1 else f"{value:.9g}"
    if isinstance(value, list):
        is_long = len(value) > _MOST_VALUES or _is_records(value)
        return f"({len(value):,} values)" if is_long else ", ".join(map(cell, value))
    # Users' text must not be able to steer the terminal.
    return "".join(c if c.isprintable() else " " for c in ("" if value is None else str(value)))


def _is_records(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)


def _label(name: str) -> str:
    return cell(name).replace("_", " ")
