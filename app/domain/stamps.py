"""New keys, and the time."""

from datetime import UTC, datetime

import uuid_utils


def new_id() -> str:
    return str(uuid_utils.uuid7())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
