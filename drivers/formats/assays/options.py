"""What the user says about an assay sheet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """See `read_assay_sheet`."""

    unit: str | None
    feet: bool
    handheld: bool
    decimal_mark: str | None
    accept_jumps: bool
    columns: Mapping[str, str | None]
    is_sample: Callable[[str], bool]
