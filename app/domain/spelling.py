"""Comparing the names that people type."""

import unicodedata


def fold(text: str) -> str:
    """The same for any letter case, in any alphabet, however its accents are encoded."""
    return unicodedata.normalize("NFKC", text).casefold()
