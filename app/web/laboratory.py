"""The pages of the laboratory loop that need more than their campaign."""

from concurrent.futures import ThreadPoolExecutor

from fastapi import Response

from app.api.router import Router
from app.api.routing import TheSite
from app.calibration import dispatching, quality, releasing
from app.domain.dispatch import WHY_WORDS
from app.web.shell import PageRoute, TheShell

router = Router(include_in_schema=False, route_class=PageRoute)


@router.get("/lab-list")
def lab_list(shell: TheShell) -> Response:
    return shell.page("lab_list.html", why_words=WHY_WORDS)


@router.get("/dispatches")
def dispatches(shell: TheShell, site: TheSite) -> Response:
    return shell.page("dispatches.html", dispatches=dispatching.every(site, shell.campaign.name))


@router.get("/dispatches/{id}")
def dispatch(shell: TheShell, site: TheSite, id: str) -> Response:
    found = dispatching.get(site, shell.campaign.name, id)
    return shell.page("dispatch.html", dispatch=found, why_words=WHY_WORDS)


@router.get("/assays")
def assays_of_a_sample(shell: TheShell, sample_id: str = "") -> Response:
    return shell.page("sample_assays.html", sample_id=sample_id.strip())


@router.get("/quality")
def quality_control(shell: TheShell, site: TheSite) -> Response:
    with ThreadPoolExecutor() as pool:  # The database counts while Python does the statistics.
        held = pool.submit(releasing.holds, site, shell.campaign.name)
        found = quality.assess(site, shell.campaign)
    return shell.page("quality.html", quality=found, held=held.result())
