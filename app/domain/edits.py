"""Edits from screens that may have been open for a while."""

from collections.abc import Mapping
from typing import Any

from app.errors import ConflictError

_ABSENT = object()
_WORDS = {
    "from_m": "the From depth",
    "to_m": "the To depth",
    "qc_of": "the standard or original",
    "cutoff_pct": "the cut-off",
    "cuts_nm": "the cuts",
    "match_nm": "the matching range",
    "max_reference_age_s": "the reference life",
    "qc_interval": "the samples between checks",
}


def changed_fields(
    present: Mapping[str, Any], wanted: Mapping[str, Any], seen: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields that an edit changes, with their new values.

    `seen` is what the editor was shown. What they left as they saw it stays as it is now, and
    what someone else has changed in another way since is refused.
    """
    merged = {
        name: _merged(name, present[name], value, seen.get(name, present[name]))
        for name, value in wanted.items()
    }
    return {name: value for name, value in merged.items() if value != present[name]}


def _merged(name: str, present: Any, wanted: Any, seen: Any) -> Any:
    if wanted == seen:
        return present
    if present in (seen, wanted):
        return wanted
    if all(isinstance(each, dict) for each in (present, wanted, seen)):
        entries = {
            key: _merged(key, *(each.get(key, _ABSENT) for each in (present, wanted, seen)))
            for key in present | wanted
        }
        return {key: value for key, value in entries.items() if value is not _ABSENT}
    now = "removed it" if present in (None, _ABSENT) else f"made it {str(present)[:200]}"
    words = _WORDS.get(name, name.replace("_", " "))
    raise ConflictError(
        f"Someone else has changed {words} since you opened it: they {now}. "
        "Nothing was saved. Reload, and make your change again if it is still right.",
        "changed_meanwhile",
    )
