"""Which instrument this computer scans with. One that fails is shown as failed, never replaced."""

import os
import platform
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints, ValidationError

from app.acquisition.folder import FolderStation
from app.acquisition.serial import SerialStation
from app.acquisition.station import Station
from app.change import changing
from app.domain.events import Actor, Event
from app.domain.values import Value
from app.errors import InvalidError
from app.settings import Settings
from app.site import Site
from drivers.errors import InstrumentError
from drivers.simulator.bench import open_simulator
from drivers.svc.instrument import open_serial

_FILE = "instrument.json"
_NETWORK = ("socket", "rfc2217")
_Line = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00-\x1f]+$")
]


class InstrumentChoice(Value):
    instrument: _Line = Field(description="`simulator`, `folder:PATH` or `serial:URL`")
    serial_profile: _Line | None = Field(None, description="A TOML file, or `emulator`")


@dataclass(frozen=True)
class Chosen:
    instrument: str
    serial_profile: str | None
    at_start: str | None
    """Another instrument that an option or variable names, and that a restart goes back to."""


@dataclass(frozen=True)
class InstrumentChosen(Event):
    serial_profile: str | None


def choice_at_start(settings: Settings) -> InstrumentChoice:
    """An option or variable, or else what an admin chose. That is kept beside the database and
    not in it, since a folder or a port belongs to this computer."""
    file = settings.folder(create=False) / _FILE
    named, profile = settings.instrument, settings.serial_profile
    if "instrument" not in settings.model_fields_set and file.exists():
        try:
            kept = InstrumentChoice.model_validate_json(file.read_bytes())
            named, profile = kept.instrument, profile or kept.serial_profile
        except ValidationError:
            named = f"unreadable in {file}"
    return InstrumentChoice.model_construct(instrument=named, serial_profile=profile)


def station_for(site: Site, choice: InstrumentChoice | None = None) -> Station:
    choice = choice or choice_at_start(site.settings)
    kind, _, address = choice.instrument.partition(":")
    if choice.instrument == "simulator":
        return SerialStation(site, open_simulator())
    if kind == "folder" and address:
        return FolderStation(site, Path(address).expanduser())
    problem = (
        f"The instrument is {choice.instrument!r}. It must be simulator, folder:PATH or serial:URL."
    )
    if kind == "serial" and address:
        try:
            instrument = open_serial(address, choice.serial_profile)
            return SerialStation(site, instrument, port_identity(address))
        except (InstrumentError, ValueError) as error:
            problem = str(error)
    return Station(site, choice.instrument, problem)


def port_identity(address: str) -> str:
    """A port on the network is one instrument from every computer. Any other is this one's."""
    url = urlsplit(address)
    if url.scheme in _NETWORK:
        is_own = url.hostname in ("localhost", "127.0.0.1", "::1")
        return f"serial {platform.node() if is_own else url.hostname}:{url.port}"
    windows = re.fullmatch(r"(?:\\\\\.\\)?(COM\d+):?", address.upper())
    return f"serial {windows[1] if windows else os.path.realpath(address)} on {platform.node()}"


class Switch:
    """Holds a running service's station, which an admin may exchange for another."""

    def __init__(self, site: Site, station: Station | None = None) -> None:
        self._site, self._choice = site, choice_at_start(site.settings)
        self.station = station or station_for(site, self._choice)
        self._exchanging = threading.Lock()

    @contextmanager
    def attended(self) -> Iterator[None]:
        self.station.open()
        try:
            yield
        finally:
            self.station.close()

    def chosen(self) -> Chosen:
        at_start = choice_at_start(self._site.settings).instrument
        named, profile = self._choice.instrument, self._choice.serial_profile
        return Chosen(named, profile, at_start if at_start != named else None)

    def choose(self, choice: InstrumentChoice, actor: Actor) -> Chosen:
        _check(choice)
        station = station_for(self._site, choice)
        if (state := station.instrument_state()).kind == "none":
            raise InvalidError(state.problem, "unknown_instrument")
        with self._exchanging:
            self.station.refuse_if_busy()
            with changing(self._site, actor) as change:
                change.record(None, InstrumentChosen(choice.instrument, choice.serial_profile))
                draft = self._site.settings.folder() / f"{_FILE}.part"
                draft.write_bytes(choice.model_dump_json().encode())
                draft.replace(draft.with_name(_FILE))
            self.station.close()
            station.open()
            self.station, self._choice = station, choice
        return self.chosen()


def _check(choice: InstrumentChoice) -> None:
    """A slip of the keyboard is refused here, where somebody is there to mend it."""
    kind, _, address = choice.instrument.partition(":")
    if kind == "folder" and not (Path(address).is_absolute() and Path(address).is_dir()):
        raise InvalidError(
            f"The computer that runs Orelight has no folder {address!r}. Give its whole path.",
            "no_such_folder",
        )
    # Some of pyserial's other URLs write files.
    if kind == "serial" and "://" in address and address.partition("://")[0] not in _NETWORK:
        raise InvalidError(
            "Give a port such as COM3, socket://HOST:PORT or rfc2217://HOST:PORT.", "unknown_port"
        )
