"""What a merge does with each table. A column that no rule names is a value that people edit."""

from dataclasses import dataclass
from typing import Literal

Columns = tuple[str, ...]
KEYS = ("campaign_id", "sample_key", "measurement", "chosen_measurement")
"""The fields of an edit or a conflict that hold another row's key."""


@dataclass(frozen=True)
class Rule:
    rows: Literal["stay", "added", "computed", "edited"]
    """They `stay` with their database; are `added` and never change; change only as Orelight has
    `computed`; or are `edited` by people, and then each change is stamped in `edits`."""
    setup: bool = False
    """Whether a merge of the setup alone takes them."""
    together: tuple[Columns, ...] = ()
    """Columns that make sense only when they come from the same side."""
    quiet: Columns = ()
    """Columns whose difference is nothing for a person to settle."""
    first: Columns = ()
    """Columns that tell how a row came to be. They come from the side that had it first."""
    derived: Columns = ()
    """Columns that are worked out again after a merge."""


_STAY, _ADDED, _SETUP = Rule("stay"), Rule("added"), Rule("added", setup=True)
_POSITION, _XYZ = ("latitude", "longitude"), ("x", "y", "z")

RULES = {
    "site_settings": _STAY,
    "users": _STAY,  # A key opens only the database on which it was given out.
    "sign_outs": _STAY,
    "replies": _STAY,  # A caller retries at the server that it first called.
    "jobs": _STAY,
    "job_parts": _STAY,
    "acquisitions": _STAY,
    "hole_paths": _STAY,  # They are traced again for each hole that the merge changes.
    "aliases": _STAY,  # Both sides get all of them before any row is compared.
    "grids": _SETUP,
    "recipes": _SETUP,
    "edits": _SETUP,
    "files": _ADDED,
    "white_references": _ADDED,
    "signals": _ADDED,
    "minerals": _ADDED,
    "dispatched_samples": _ADDED,
    "scans": Rule("computed"),
    "events": Rule("computed"),
    "results": Rule("computed", first=("created_at",)),
    "models": Rule("computed", setup=True, first=("created_at", "name")),
    "conflicts": Rule("computed", setup=True, together=(("settled_at", "settled_by", "choice"),)),
    "instruments": Rule("edited", setup=True, quiet=("name",)),
    "analytes": Rule("edited", setup=True, quiet=("unit",)),
    "site_minerals": Rule("edited", setup=True, quiet=("removed_at",)),
    "campaigns": Rule("edited", setup=True, derived=("holds", "scale")),
    "targets": Rule(
        "edited",
        setup=True,
        together=(("model_id", "previous_model_id"),),
        quiet=("previous_model_id",),
    ),
    "holes": Rule("edited", setup=True, together=((*_XYZ, "crs"),), derived=("folded",)),
    "samples": Rule(
        "edited",
        setup=True,
        together=(("purpose", "qc_of"), ("from_m", "to_m"), _POSITION, _XYZ),
        quiet=("registered",),
        derived=("folded", "folded_details"),
    ),
    "measurements": Rule(
        "edited",
        together=(("campaign_id", "sample_key"), _POSITION, ("notes", "folded_notes")),
        quiet=("purpose", "simulated", "folded_notes"),
        first=("created_at", "source", "author", "import_id", "max_reference_age_s"),
        derived=("revision",),
    ),
    "assays": Rule(
        "edited",
        together=(("campaign_id", "sample_key"), ("value_pct", "qualifier")),
        quiet=("ended_at",),
        first=("created_at", "certificate"),
    ),
    "dispatches": Rule("edited", quiet=("cancelled_at", "name")),
}
