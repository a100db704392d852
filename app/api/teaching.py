"""Routes by which an operator gives the next calibration something to learn from."""

from app.api.routing import Caller, TheSite, new_router
from app.calibration import labels, rescans

router = new_router(tags=["Rescans and labels"], prefix="/api/v1/campaigns")


@router.get("/{name}/rescans")
def rescan_plan(site: TheSite, name: str) -> rescans.Plan:
    """Which samples to scan again wet or on another instrument, and which have been."""
    return rescans.plan(site, name)


@router.put("/{name}/rescans")
def mark_rescans(
    site: TheSite, caller: Caller, name: str, body: rescans.Marking
) -> rescans.Marking:
    """Say under what condition stored measurements were scanned."""
    return rescans.mark(site, name, body, caller)


@router.put("/{name}/labels")
def confirm_labels(
    site: TheSite, caller: Caller, name: str, body: labels.Confirmation
) -> dict[str, str | None]:
    """Say what sonar returns turned out to be. Calibrating the target `sonar` learns from these."""
    return labels.confirm(site, name, body, caller)
