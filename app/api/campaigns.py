"""Routes that tell how a campaign stands."""

from typing import Annotated

from fastapi import Query

from app.acquisition import prompting
from app.api.routing import TheSite, new_router
from app.domain.campaign import Campaign
from app.domain.events import AuditEntry
from app.ingest import reprocessing
from app.reporting import browsing
from app.workspace import campaigns

router = new_router(tags=["Campaigns"], prefix="/api/v1/campaigns")


@router.get("")
def list_campaigns(site: TheSite) -> list[Campaign]:
    return campaigns.every(site)


@router.get("/{name}")
def get_campaign(site: TheSite, name: str) -> Campaign:
    return site.campaign(name)


@router.get("/{name}/tally")
def tally(site: TheSite, name: str) -> dict[str, int]:
    """The number of spectra that have each `answer`.
    A real campaign counts any simulated spectra apart, as `simulated`."""
    return browsing.tally(site, name)


@router.get("/{name}/recipes")
def recipes_in_use(site: TheSite, name: str) -> list[reprocessing.RecipeUse]:
    """The cuts, matching and certificates that the stored scans were processed with."""
    with site.read() as connection:
        return reprocessing.recipes_in_use(connection, site.campaign(name))


@router.get("/{name}/next")
def before_the_next_scan(site: TheSite, name: str) -> prompting.Prompt:
    """The id to offer, the quality check that is due, and any warning of drift."""
    return prompting.prompt(site, name)


@router.get("/{name}/events")
def audit_trail(
    site: TheSite, name: str, asked: Annotated[browsing.EventPaging, Query()]
) -> list[AuditEntry]:
    """Activations, imports, corrections and voidings, with their time and author. Newest first."""
    return browsing.audit_trail(site, name, asked)
