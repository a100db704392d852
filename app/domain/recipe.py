"""How scans become reflectance."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Recipe:
    cuts_nm: tuple[float, float] | None = None
    match_nm: tuple[float, float] | None = None
    panel: tuple[tuple[float, float], ...] | None = None
    """The white panel's certificate, as points of (nm, reflectance)."""


@lru_cache(maxsize=32)
def recipe_text(recipe: Recipe) -> str:
    """Databases and model files know a recipe by the hash of this, so it must never change."""
    return json.dumps(asdict(recipe), separators=(",", ":"))


@lru_cache(maxsize=32)
def recipe_id(recipe: Recipe) -> str:
    return hashlib.sha256(recipe_text(recipe).encode()).hexdigest()[:16]
