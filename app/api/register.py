"""Routes of the sample register."""

from typing import Annotated

from fastapi import Query, UploadFile

from app.acquisition import series
from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.ingest import registering
from app.ingest.grouping import printable
from app.ingest.registering import Register, RegisterOptions, RegisterReport

router = new_router(tags=["Register"], prefix="/api/v1/campaigns")


@router.get("/{name}/register")
def get_register(site: TheSite, name: str) -> Register:
    """How many bags are planned, and the next of those that have no good scan."""
    campaign = site.campaign(name)
    with site.read() as connection:
        return registering.standing(
            connection, campaign, series.position(connection, campaign).last_key
        )


@router.post("/{name}/register", dependencies=[only_in_the_url(RegisterOptions)])
@takes(UPLOAD)
def load_register(
    site: TheSite,
    caller: Caller,
    name: str,
    file: UploadFile,
    options: Annotated[RegisterOptions, Query()],
) -> RegisterReport:
    """Load the samples that are planned, from a CSV or XLSX sheet."""
    file_name = printable(file.filename or "register")
    return registering.load(site, name, file_name, file.file.read(), options, caller)


@router.delete("/{name}/register")
def clear_register(site: TheSite, caller: Caller, name: str) -> dict[str, int]:
    """Empty the register. Samples that are scanned or assayed stay, with their details."""
    return registering.clear(site, name, caller)
