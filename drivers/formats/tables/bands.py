"""Headings that are wavelengths or band numbers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from drivers.formats.numbers import is_number

# OSSL writes scan_visnir.350_ref, and scan_visnir.350_pcnt before that.
_NUMBERED = re.compile(
    r"'?(\D{0,30}?)(\d[\d.,'\s]{0,30}?(?:e[-+]\d+)?)[ _]?[(\[]?(?:nm|[uμ]m)?[)\]]?"
    r"(_(?:ref|refl|pcnt|abs))?"
)
_BAND_WORDS = re.compile(r"[xvrbwa]?|(?:band|wave|wl|wvl|nm|ref|abs|ch|spc|spec|nir|scan|lambda).*")
_BLANKS = " \t\r\n\u200b\ufeff"


def numbered_series(headings: Sequence[str]) -> tuple[str, dict[int, str]]:
    """The longest run such as 350, 351 nm or X350, X351 or band_01, band_02.

    Returns the words that its headings share, and their numbers by column.
    """
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for column, heading in enumerate(headings):
        text = unicodedata.normalize("NFKC", heading[:200]).strip(_BLANKS).lower()
        found = _NUMBERED.fullmatch(text)
        if found and is_number(found[2]) and found[1] not in ("-", "+", ".", "<"):
            series[found[1] + (found[3] or "")][column] = found[2]
    # Beside its visible range, an OSSL export may hold a longer one in wavenumbers.
    words = max(series, key=lambda words: ("visnir" in words, len(series[words])), default="")
    return words, series[words]


def are_sample_names(headings: Sequence[str]) -> bool:
    """`KD1001, KD1002` are, whereas `X1001, X1002` and `band_1, band_2` are not."""
    words, numbered = numbered_series(headings)
    return len(numbered) == len(headings) > 1 and not _BAND_WORDS.fullmatch(words.strip("_ .-"))
