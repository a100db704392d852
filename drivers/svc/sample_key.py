"""What stands for a sample on the wire, where a user's own text could pass for a command."""

import hashlib
import re

BLANK_KEYS = range(1, 2**24)
"""Kept for ids that say they are blanks, so that the emulator can show barren rock."""
_BLANK = re.compile(r"(?<![a-z])(blank|blk)(?![a-z])", re.IGNORECASE)


def sample_key(sample_id: str) -> int:
    """The same id gives the same number on every computer."""
    digest = hashlib.sha256(sample_id.encode(errors="surrogatepass")).digest()
    key = int.from_bytes(digest[:8])
    return BLANK_KEYS[key % len(BLANK_KEYS)] if _BLANK.search(sample_id) else key
