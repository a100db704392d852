"""What is kept so that a retry gets its first answer."""

from typing import NamedTuple


class Reply(NamedTuple):
    """The answer to a write that carried an idempotency key."""

    key: str
    fingerprint: str
    status: int
    body: bytes
