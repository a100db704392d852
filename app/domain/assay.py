"""What a laboratory found."""

from typing import NamedTuple


class Assay(NamedTuple):
    value_pct: float
    qualifier: str = ""
    """Empty, or `<` or `>` where the value is the laboratory's limit."""
