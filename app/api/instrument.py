"""Routes that drive the instrument."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response

from app.acquisition.station import Acquisition, InstrumentState, ScanRequest
from app.api.routing import Caller, TheStation, new_router
from app.reporting.browsing import Curve

router = new_router(tags=["Instrument"], prefix="/api/v1/instrument")


@dataclass(frozen=True, kw_only=True)
class Started(Acquisition):
    url: str


@router.get("")
def instrument_state(station: TheStation) -> InstrumentState:
    """The connection, the reference's age, and the measurement under way."""
    return station.state()


@router.post("/reference")
def take_reference(station: TheStation) -> InstrumentState:
    """Scan the white panel. A measurement that paused for this goes on by itself."""
    station.take_reference()
    return station.state()


@router.post("/measure", status_code=202)
def measure(station: TheStation, caller: Caller, body: ScanRequest, response: Response) -> Started:
    """Start a sample's repeats, and follow `url` until `state` is done, failed or cancelled."""
    started = station.start(body, caller)
    url = response.headers["Location"] = f"{router.prefix}/acquisitions/{started.id}"
    return Started(**vars(started), url=url)


@router.get("/acquisitions/{id}")
def follow_acquisition(station: TheStation, id: str) -> Acquisition:
    return station.acquisition(id)


@router.get("/acquisitions/{id}/repeats")
def repeats_so_far(
    station: TheStation, id: str, after: Annotated[int, Query(ge=0)] = 0
) -> list[Curve]:
    """The single scans of a recent acquisition, leaving out the first `after`."""
    return station.repeats(id, after)


@router.post("/acquisitions/{id}/cancel")
def cancel_acquisition(station: TheStation, id: str) -> Acquisition:
    """Serial scans so far are dropped. Files from a watched folder are stored singly."""
    return station.cancel(id)
