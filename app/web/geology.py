"""The pages of minerals, holes, logs and plans."""

from fastapi import APIRouter, Response

from app.api.routing import TheSite
from app.geology import library, renaming
from app.web.shell import PageRoute, TheShell

router = APIRouter(include_in_schema=False, route_class=PageRoute)


@router.get("/minerals")
def minerals(shell: TheShell, site: TheSite) -> Response:
    overview = renaming.overview(site, shell.campaign.name)
    return shell.page("minerals.html", overview=overview, references=library.every(site))
