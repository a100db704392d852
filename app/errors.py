"""Refusals. Each message names the cause and the remedy, and is fit to show to a user."""

from drivers.errors import DriverError
from models.errors import ModelError


class OrelightError(Exception):
    code = "refused"
    """A stable word for the cause, which programs may rely on where the message may change."""

    def __init__(self, message: object, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class InvalidError(OrelightError):
    """The input itself is wrong."""

    code = "invalid"


class TooLargeError(OrelightError):
    """The input is past a stated limit."""

    code = "too_large"


class NotFoundError(OrelightError):
    code = "not_found"


class ConflictError(OrelightError):
    """The input is sound, but the present state doesn't allow it."""

    code = "conflict"


class UnavailableError(OrelightError):
    """The database, disk or instrument is at fault; the same call may work later."""

    code = "unavailable"


REFUSALS = (OrelightError, DriverError, ModelError)
