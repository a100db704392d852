"""What is wrong with a field, in Orelight's own words and by a stable code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from app.errors import InvalidError

_MOST_LISTED, _MOST_TOLD = 50, 5
_OBJECT = ("wrong_type", "must be a JSON object")
# By pydantic's error type, or else that type's first word. The braces take its context.
_WORDS = {
    "missing": ("missing", "is required"),
    "extra_forbidden": ("unknown", "is not a known field"),
    "greater_than": ("too_small", "must be more than {gt}"),
    "greater_than_equal": ("too_small", "must be at least {ge}"),
    "less_than": ("too_large", "must be less than {lt}"),
    "less_than_equal": ("too_large", "must be at most {le}"),
    "string_too_short": ("too_short", "needs {min_length} or more characters"),
    "string_too_long": ("too_long", "takes at most {max_length} characters"),
    "too_short": ("too_short", "needs {min_length} or more values"),
    "too_long": ("too_long", "takes at most {max_length} values"),
    "string_pattern_mismatch": ("bad_text", "holds a character that is not allowed here"),
    "literal_error": ("not_a_choice", "must be {expected}"),
    "enum": ("not_a_choice", "must be {expected}"),
    "finite_number": ("wrong_type", "must be a finite number"),
    "value_error": ("invalid", "{error}"),
    "float": ("wrong_type", "must be a number"),
    "int": ("wrong_type", "must be a whole number"),
    "bool": ("wrong_type", "must be true or false"),
    "string": ("wrong_type", "must be text"),
    "list": ("wrong_type", "must be a list"),
    "tuple": ("wrong_type", "must be a list"),
    "dict": _OBJECT,
    "model": _OBJECT,
    "dataclass": _OBJECT,
}


@dataclass(frozen=True)
class Fault:
    field: str
    """Its path, such as `standards.OREAS 45` or `reflectance.3`; empty for the whole."""
    code: str
    message: str
    """Reads on from the field's name, so that a page can put its own label first."""


class FieldsError(InvalidError):
    code = "invalid_fields"

    def __init__(self, faults: Sequence[Fault], code: str | None = None) -> None:
        self.faults = faults[:_MOST_LISTED]
        told = (
            f"{each.field}: {each.message}" if each.field else each.message
            for each in faults[:_MOST_TOLD]
        )
        super().__init__("; ".join(told), code)


def fault_of(error: Mapping[str, Any], path: Iterable[int | str]) -> Fault:
    """From one of pydantic's errors, whose own message is never read."""
    kind = error["type"]
    code, words = _WORDS.get(kind) or _WORDS.get(kind.split("_")[0], ("invalid", "is not valid"))
    context = {
        name: f"{value:,.15g}" if isinstance(value, int | float) else value
        for name, value in error.get("ctx", {}).items()
    }
    return Fault(".".join(str(part)[:80] for part in path), code, words.format_map(context))
