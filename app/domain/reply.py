"""What is kept so that a write that is sent again gets its first answer."""

from typing import NamedTuple


class Retry(NamedTuple):
    """A call's idempotency key, a fingerprint that tells the call from others, and its status."""

    key: str
    fingerprint: str
    status: int


class Reply(NamedTuple):
    key: str
    fingerprint: str
    status: int
    body: bytes
    location: str | None = None
