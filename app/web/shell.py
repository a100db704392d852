"""What all campaign pages share: the chosen campaign, the navigation, and errors as pages."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute

from app.api.problems import refusal
from app.api.routing import Handler, TheSite, TheStation
from app.domain.campaign import DEFAULT_CAMPAIGN, DEMO_CAMPAIGN, Campaign
from app.errors import REFUSALS
from app.web.rendering import page
from app.workspace import campaigns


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
        return page(
            self.request, template, campaign=self.campaign, campaigns=self.campaigns, **context
        )


def shell_for(request: Request, site: TheSite, station: TheStation, campaign: str = "") -> Shell:
    """With no campaign in the address, the one that the instrument can scan into."""
    name = campaign or (DEMO_CAMPAIGN if station.state().simulated else DEFAULT_CAMPAIGN)
    return Shell(request, site.campaign(name), campaigns.every(site))


TheShell = Annotated[Shell, Depends(shell_for)]
