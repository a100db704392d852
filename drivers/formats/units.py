"""The units that headings and cells state: of grade, of length and of a spectrum's values."""

import re
from typing import Literal

PER_PERCENT = {"pct": 1, "g/kg": 10, "oz/t": 875 / 3, "ppm": 10_000, "ppb": 10_000_000}
"""An oz/t is a troy ounce in a short ton."""
METRES = {"m": 1.0, "ft": 0.3048, "cm": 0.01}

Stated = Literal["reflectance", "percent", "absorbance", "counts"]

_GRADE_SPELLINGS = {
    "pct": r"(?:wt|w/w|mass|weight|gew)?[ ._-]{0,2}(?:%|pct|per ?cent|perc|prozent)"
    r"|g(?:/|_per_)100 ?g|(?<=_)pc",
    "g/kg": r"g[/_ ]kg|mg/g|kg/t",
    "ppm": r"ppm|gm?[/_ ]m?t(?:onne)?|gpt|(?<=_)gt|mg[/_ ]?kg(?:-1)?|[uµμ]g[/_]g",
    "ppb": r"ppb|[uµμ]g[/_]kg|ng[/_]g",
    "oz/t": r"oz[/_ ]s?t(?:on)?|opt",
}
GRADE_UNIT = re.compile("|".join(f"({each})" for each in _GRADE_SPELLINGS.values()), re.I)
GRADE_UNIT_WORD = re.compile(
    rf"(?:(?<![a-z])|(?=%|pp[mb]|pct|gpt))(?:{GRADE_UNIT.pattern})"
    r"(?:(?![a-z])|(?<=%)|(?<=pp[mb]))",
    re.I,
)
_LENGTH_SPELLINGS = {"ft": r"ft|feet|foot|pies", "cm": r"cm", "m": r"m|met(?:re|er|ro)s?"}
LENGTH_UNIT = "|".join(_LENGTH_SPELLINGS.values())
_LENGTH_WORD = re.compile(
    r"(?:(?<![a-z])|(?<=from)|(?<=to)|(?<=depth))(?:{})(?=from|to|[^a-z]|$)".format(
        "|".join(f"({each})" for each in _LENGTH_SPELLINGS.values())
    ),
    re.I,
)
_SIGNAL_SPELLINGS: dict[Stated, str] = {
    "absorbance": r"absorbance|abs|log(?:10)? ?\(? ?1 ?/ ?r",
    "counts": r"counts|raw|dn|(?:ir)?radiance|intensity",
    "percent": r"(?:%|percent\w*|pct)[ _]?r(?:efl\w*)?|pcnt"
    r"|r(?:ef[a-z]*)?(?: factor)?[\W_]*?(?:in )?(?:%|percent\w*|pct)",
    "reflectance": r"refl[a-z]*",
}


def grade_unit(text: str) -> str | None:
    """A key of `PER_PERCENT`, if the text holds such a unit."""
    found = GRADE_UNIT_WORD.search(text[:200])
    return list(_GRADE_SPELLINGS)[found.lastindex - 1] if found and found.lastindex else None


def is_grade_unit(text: str) -> bool:
    return bool(GRADE_UNIT.fullmatch(text.strip("()[] ")))


def length_unit(text: str) -> str | None:
    """A key of `METRES`, if the text holds such a unit."""
    found = _LENGTH_WORD.search(text[:200])
    return list(_LENGTH_SPELLINGS)[found.lastindex - 1] if found and found.lastindex else None


def signal_unit(text: str) -> Stated | None:
    """`Reflectance (%)` says percent; a sample named `Cu 2%` says nothing."""
    for stated, spelling in _SIGNAL_SPELLINGS.items():
        if re.search(rf"(?<![a-z])(?:{spelling})(?![a-z])", text[:200], re.I):
            return stated
    return None
