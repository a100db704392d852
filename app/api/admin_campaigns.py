"""Admin routes that set a campaign up."""

from fastapi import UploadFile

from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, TheWorker, new_router
from app.calibration import activation, comparing
from app.calibration.activation import Activation, Rollback
from app.domain.campaign import Campaign, NewCampaign, SettingsEdit
from app.domain.values import checked
from app.ingest import scales
from app.ingest.grouping import printable
from app.workspace import campaigns, demo
from drivers.formats.certificate import read_certificate

router = new_router(tags=["Admin: campaigns"], prefix="/api/v1/admin")


@router.post("/campaigns", status_code=201)
def create_campaign(site: TheSite, caller: Caller, body: NewCampaign) -> Campaign:
    return campaigns.create(site, body, caller)


@router.patch("/campaigns/{name}")
def configure_campaign(site: TheSite, caller: Caller, name: str, body: SettingsEdit) -> Campaign:
    """Only the fields sent change. The cut-off applies at once; the rest to later scans."""
    return campaigns.configure(site, name, body, caller)


@router.post("/campaigns/{name}/rename")
def rename_campaign(site: TheSite, caller: Caller, name: str, body: campaigns.NewName) -> Campaign:
    """Programs that send to the old name are refused from then on."""
    return campaigns.rename(site, name, body, caller)


@router.post("/campaigns/{name}/archive")
def archive_campaign(site: TheSite, caller: Caller, name: str) -> Campaign:
    """It leaves the menu and takes no new data. It can still be read and exported."""
    return campaigns.archive(site, name, True, caller)


@router.post("/campaigns/{name}/reopen")
def reopen_campaign(site: TheSite, caller: Caller, name: str) -> Campaign:
    return campaigns.archive(site, name, False, caller)


@router.put("/campaigns/{name}/scale")
def declare_scale(
    site: TheSite, caller: Caller, name: str, body: scales.ScaleDeclaration
) -> Campaign:
    """Say whether the stored spectra are reflectance or absorbance. No value changes."""
    return scales.declare(site, name, body, caller)


@router.put("/campaigns/{name}/panel")
@takes(UPLOAD)
def set_panel_certificate(site: TheSite, caller: Caller, name: str, file: UploadFile) -> Campaign:
    """Read the white panel's certificate from a table of wavelength and reflectance."""
    points = read_certificate(printable(file.filename or "certificate"), file.file.read())
    return campaigns.configure(site, name, checked(SettingsEdit, {"panel": points}), caller)


@router.put("/campaigns/{name}/model")
def activate_model(
    site: TheSite, worker: TheWorker, caller: Caller, name: str, body: Activation
) -> Campaign:
    """New measurements get this model's results. Re-score to give them to the stored ones."""
    campaign = activation.activate(site, name, body, caller)
    worker.wake()
    return campaign


@router.post("/campaigns/{name}/rollback")
def roll_back_model(
    site: TheSite, worker: TheWorker, caller: Caller, name: str, body: Rollback | None = None
) -> Campaign:
    """Go back to the model that was active before this one. A second rollback is refused."""
    campaign = activation.roll_back(site, name, body or Rollback(), caller)
    worker.wake()
    return campaign


@router.delete("/campaigns/{name}/model")
def deactivate_model(site: TheSite, caller: Caller, name: str, analyte: str) -> Campaign:
    """Stop predicting an analyte other than copper. A rollback brings its model back."""
    return activation.deactivate(site, name, analyte, caller)


@router.get("/campaigns/{name}/comparison")
def compare_model(site: TheSite, name: str, model: str) -> comparing.Comparison:
    """What a re-score with this copper model would change. Stores nothing."""
    return comparing.compare(site, name, model)


@router.post("/demo", status_code=201)
def fill_demo(site: TheSite, caller: Caller) -> dict[str, int]:
    """Fill `demo` with simulated drill holes, quality checks and assays."""
    return demo.fill(site, caller)
