"""The words that sites and laboratories use for standards, blanks and duplicates."""

import re
from functools import lru_cache
from typing import Literal

from drivers.formats.headings import key

Purpose = Literal["sample", "standard", "blank", "duplicate"]

_PURPOSES: dict[Purpose, str] = {
    "blank": r"\w*(?:blank|blanco|branco|blk)\w*|b|bl|[cf]b|blnk",
    "duplicate": r"\w*(?:duplica|replica)\w*|\w{0,6}dupe?|d|du|[cfp]d|rep|repeat|twin",
    "standard": r"\w*(?:standard|estandar|padrao|referencematerial)s?"
    r"|(?:std|[cs]rm)\w*|st|reference",
    "sample": r"samples?|(?:routine|original|primary|regular|normal)\w*|orig|alpha|unknown|unk|smp"
    r"|core|drillcore|halfcore|rock|chips?|rc|dd|ore|waste|assay|muestra|no|n|false",
}
_STANDARD_NAME = re.compile(r"(?:oreas|cdn|amis|gbm|std|crm)[a-z]*\d\w*")


@lru_cache(maxsize=1024)
def purpose_of(text: str) -> Purpose | None:
    word = key(text)
    found = (purpose for purpose, words in _PURPOSES.items() if re.fullmatch(words, word))
    return next(found, "standard" if _STANDARD_NAME.fullmatch(word) else None)


def is_standards_name(text: str) -> bool:
    """Such as `OREAS 504c`."""
    return bool(_STANDARD_NAME.fullmatch(key(text)))
