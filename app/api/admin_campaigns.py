"""Admin routes that set a campaign up."""

from typing import Annotated

from fastapi import Query, UploadFile

from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.calibration import assays, comparing
from app.domain.campaign import Campaign, CampaignSettings, NewCampaign
from app.domain.values import Name, Value
from app.ingest.grouping import printable
from app.workspace import campaigns, demo
from drivers.formats.certificate import read_certificate

router = new_router(tags=["Admin: campaigns"], prefix="/api/v1/admin")


class Activation(Value):
    model: Name


@router.post("/campaigns", status_code=201)
def create_campaign(site: TheSite, caller: Caller, body: NewCampaign) -> Campaign:
    return campaigns.create(site, body, caller)


@router.patch("/campaigns/{name}")
def configure_campaign(
    site: TheSite, caller: Caller, name: str, body: CampaignSettings
) -> Campaign:
    """Only the fields sent change. The cut-off applies at once; the rest to later scans."""
    return campaigns.configure(site, name, body.model_dump(exclude_unset=True), caller)


@router.put("/campaigns/{name}/panel")
@takes(UPLOAD)
def set_panel_certificate(site: TheSite, caller: Caller, name: str, file: UploadFile) -> Campaign:
    """Read the white panel's certificate from a table of wavelength and reflectance."""
    points = read_certificate(printable(file.filename or "certificate"), file.file.read())
    return campaigns.configure(site, name, {"panel": points}, caller)


@router.put("/campaigns/{name}/model")
def activate_model(site: TheSite, caller: Caller, name: str, body: Activation) -> Campaign:
    """New measurements get this model's results. Re-score to give them to the stored ones."""
    return campaigns.activate(site, name, body.model, caller)


@router.post("/campaigns/{name}/rollback")
def roll_back_model(site: TheSite, caller: Caller, name: str) -> Campaign:
    """Activate the copper model that was active before this one."""
    return campaigns.roll_back(site, name, caller)


@router.get("/campaigns/{name}/comparison")
def compare_model(site: TheSite, name: str, model: str) -> comparing.Comparison:
    """What a re-score with this copper model would change. Stores nothing."""
    return comparing.compare(site, name, model)


@router.post("/campaigns/{name}/assays", dependencies=[only_in_the_url(assays.AssayOptions)])
@takes(UPLOAD)
def import_assays(
    site: TheSite,
    caller: Caller,
    name: str,
    file: UploadFile,
    options: Annotated[assays.AssayOptions, Query()],
) -> assays.AssayReport:
    """Join a laboratory's CSV or XLSX sheet to the scanned samples."""
    file_name = printable(file.filename or "assays")
    return assays.import_assays(site, name, file_name, file.file.read(), options, caller)


@router.post("/demo", status_code=201)
def fill_demo(site: TheSite, caller: Caller) -> dict[str, int]:
    """Fill `demo` with simulated drill holes, quality checks and assays."""
    return {"measurements": demo.fill(site, caller)}
