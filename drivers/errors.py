"""What can go wrong between an instrument or a file and a spectrum."""

from collections.abc import Iterable


class DriverError(Exception):
    """The message names the cause and the remedy, and is fit to show to the operator."""


class FileFormatError(DriverError):
    """A file can't be read, or holds no reflectance."""


class ChoiceNeededError(FileFormatError):
    """A file can be read in several ways. Read it again with `option` set to one of `choices`."""

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


def ask(cause: str, option: str, choices: Iterable[str]) -> ChoiceNeededError:
    """A question whose message lists the choices too, for those who have no list to pick from."""
    offered = tuple(choices)
    listed = ", ".join(repr(choice[:60]) for choice in offered[:80])
    message = f"{cause} Give the {option.replace('_', ' ')}, one of: {listed}."
    return ChoiceNeededError(message, option, offered)


class InstrumentError(DriverError):
    """The instrument is unreachable, or its reply can't be trusted."""


class ReferenceNeededError(DriverError):
    """The white reference is missing or too old to scan against."""
