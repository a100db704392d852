"""What all campaign pages share: the chosen campaign, the navigation, and errors as pages."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute

from app.api.problems import refusal
from app.api.routing import Handler, TheSite, TheStation
from app.domain.campaign import DEFAULT_CAMPAIGN, DEMO_CAMPAIGN, Campaign
from app.errors import REFUSALS
from app.web.rendering import page
from app.workspace import campaigns, dated_backups

_CAMPAIGN_COOKIE = "orelight_campaign"
_YEAR_S = 365 * 24 * 3600


def error_page(request: Request, error: Exception) -> Response:
    status = refusal(error).status_code
    return page(request, "error.html", status, cause=str(error), missing=status == 404)


class PageRoute(APIRoute):
    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            try:
                return await handle(request)
            except REFUSALS as error:
                return error_page(request, error)

        return explained


@dataclass(frozen=True)
class Shell:
    request: Request
    campaign: Campaign
    campaigns: list[Campaign]

    def page(self, template: str, **context: object) -> Response:
        context["last_backup"] = dated_backups.age(self.request.app.state.site.settings)
        shown = page(
            self.request, template, campaign=self.campaign, campaigns=self.campaigns, **context
        )
        if self.request.query_params.get("campaign"):
            name = quote(self.campaign.name)
            shown.set_cookie(_CAMPAIGN_COOKIE, name, _YEAR_S, httponly=True, samesite="lax")
        return shown


def shell_for(request: Request, site: TheSite, station: TheStation, campaign: str = "") -> Shell:
    """With no campaign in the address: the one that this browser last asked for, or else the
    one last scanned into, or else the one that the instrument can scan into."""
    every = campaigns.every(site)
    usual = DEMO_CAMPAIGN if station.instrument_state().simulated else DEFAULT_CAMPAIGN
    likely = (unquote(request.cookies.get(_CAMPAIGN_COOKIE, "")), station.last_campaign)
    names = {each.name for each in every if not each.archived}
    name = campaign or next((each for each in likely if each and each in names), usual)
    return Shell(request, site.campaign(name), every)


TheShell = Annotated[Shell, Depends(shell_for)]
