"""Routes that drive the instrument."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from app import limits
from app.acquisition import bags
from app.acquisition.choosing import Chosen, InstrumentChoice
from app.acquisition.folder import FolderStation
from app.acquisition.state import Acquisition, InstrumentState, ScanRequest
from app.acquisition.station import Station
from app.api.routing import Caller, Route, TheSite, TheStation, TheSwitch, new_router
from app.domain.values import Name, Value
from app.errors import ConflictError
from app.reporting.browsing import Curve


class _InstrumentRoute(Route):
    """No rollback undoes what an instrument did, and a scan has a Cancel of its own."""

    can_be_cancelled = False


router = new_router(tags=["Instrument"], route_class=_InstrumentRoute)


@dataclass(frozen=True, kw_only=True)
class Started(Acquisition):
    url: str


class GivenFiles(ScanRequest):
    files: list[Name] = Field(
        min_length=1, max_length=limits.REPEATS, description="Ids from the state's `files.unasked`"
    )


class DismissedFiles(Value):
    files: list[Name] = Field(max_length=1000, description="Ids from the state's `files`")


@router.get("/instrument")
def instrument_state(station: TheStation) -> InstrumentState:
    """The connection, the reference's age, and the measurement under way."""
    return station.state()


@router.post("/instrument/reference")
def take_reference(station: TheStation) -> InstrumentState:
    """Scan the white panel. A measurement that paused for this goes on by itself."""
    station.take_reference()
    return station.state()


@router.post("/instrument/bag")
def identify_bag(site: TheSite, body: ScanRequest) -> bags.Bag:
    """What this request would scan the bag as, and any doubt about it. Stores nothing."""
    campaign = site.campaign(body.campaign)
    with site.read() as connection:
        return bags.identify(connection, campaign, body)


@router.post("/instrument/measure", status_code=202)
def measure(station: TheStation, caller: Caller, body: ScanRequest, response: Response) -> Started:
    """Start a sample's repeats, and follow `url` until `state` is done, failed or cancelled."""
    started = station.start(body, caller)
    url = response.headers["Location"] = f"{router.prefix}/instrument/acquisitions/{started.id}"
    return Started(**vars(started), url=url)


@router.get("/instrument/acquisitions/{id}")
def follow_acquisition(station: TheStation, id: str) -> Acquisition:
    return station.presses.acquisition(id)


@router.get("/instrument/acquisitions/{id}/repeats")
def repeats_so_far(
    station: TheStation, id: str, after: Annotated[int, Query(ge=0)] = 0
) -> list[Curve]:
    """The single scans of a recent acquisition, leaving out the first `after`."""
    return station.presses.repeats(id, after)


@router.post("/instrument/acquisitions/{id}/cancel")
def cancel_acquisition(station: TheStation, id: str) -> Acquisition:
    """Serial scans so far are dropped. A folder's files are put aside under the sample's id."""
    return station.cancel(id)


@router.post("/instrument/acquisitions/{id}/finish")
def finish_acquisition(station: TheStation, id: str) -> Acquisition:
    """Average the files that have arrived in the watched folder, although some are missing."""
    return _folder(station).finish(id)


@router.post("/instrument/files/give")
def give_files(station: TheStation, caller: Caller, body: GivenFiles) -> Acquisition:
    """Make files that nobody asked for into a sample's repeats. Their single scans are voided."""
    return _folder(station).give(body.files, body, caller)


@router.post("/instrument/files/dismiss")
def dismiss_files(station: TheStation, body: DismissedFiles | None = None) -> InstrumentState:
    """Clear the notices of these files, or with no body of all. What is stored stays."""
    _folder(station).dismiss(body.files if body else None)
    return station.state()


@router.get("/admin/instrument")
def chosen_instrument(switch: TheSwitch) -> Chosen:
    return switch.chosen()


@router.put("/admin/instrument")
def choose_instrument(switch: TheSwitch, caller: Caller, body: InstrumentChoice) -> Chosen:
    """Scan with this instrument from now on. The choice is kept in this computer's data folder."""
    return switch.choose(body, caller)


def _folder(station: Station) -> FolderStation:
    if not isinstance(station, FolderStation):
        raise ConflictError("The instrument is not a watched folder.", "not_a_folder")
    return station
