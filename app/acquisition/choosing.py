"""The station for ORELIGHT_INSTRUMENT. One that fails is shown as failed, never replaced."""

from pathlib import Path

from app.acquisition.folder import FolderStation
from app.acquisition.serial import SerialStation
from app.acquisition.station import Station
from app.site import Site
from drivers.errors import InstrumentError
from drivers.simulator.bench import open_simulator
from drivers.svc.instrument import open_serial


def station_for(site: Site) -> Station:
    chosen = site.settings.instrument
    kind, _, address = chosen.partition(":")
    if chosen == "simulator":
        return SerialStation(site, open_simulator())
    if kind == "folder" and address:
        return FolderStation(site, Path(address).expanduser())
    if kind == "serial" and address:
        try:
            return SerialStation(site, open_serial(address, site.settings.serial_profile))
        except InstrumentError as error:
            return Station(site, str(error))
    return Station(
        site, f"ORELIGHT_INSTRUMENT is {chosen!r}. It must be simulator, folder:PATH or serial:URL."
    )
