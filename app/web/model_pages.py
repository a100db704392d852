"""The pages about models, and about what they learn from."""

from typing import Annotated

from fastapi import Response
from pydantic import BeforeValidator, Field

from app.api.router import Router
from app.api.routing import TheSite
from app.calibration import labels, registry, rescans, screening, training
from app.domain.values import Value, checked
from app.errors import ConflictError
from app.reporting.validation import validated
from app.web.shell import PageRoute, TheShell

router = Router(include_in_schema=False, route_class=PageRoute)


class _Typed(Value):
    cutoff: Annotated[
        Annotated[float, Field(ge=0)] | None,
        BeforeValidator(lambda text: text.strip().replace(",", ".") or None),
    ]


@router.get("/admin/models")
def models(shell: TheShell, site: TheSite) -> Response:
    return shell.page(
        "models.html",
        models=registry.every(site),
        assayed=training.assayed_analytes(site, shell.campaign),
        screening=screening.latest(site, shell.campaign.name),
    )


@router.get("/admin/models/{id}")
def model(shell: TheShell, site: TheSite, id: str, cutoff: str = "") -> Response:
    typed, obstacle = checked(_Typed, {"cutoff": cutoff}), None
    found = validated(site, id, shell.campaign, typed.cutoff)
    try:
        registry.target_in(shell.campaign, found.stored)
    except ConflictError as error:
        obstacle = str(error)
    return shell.page("model.html", validated=found, obstacle=obstacle)


@router.get("/rescans")
def rescan_plan(shell: TheShell, site: TheSite) -> Response:
    plan = rescans.plan(site, shell.campaign.name)
    return shell.page("rescans.html", plan=plan, advised=rescans.ADVISED)


@router.get("/sonar")
def sonar(shell: TheShell, site: TheSite) -> Response:
    bands = site.model(str(shell.campaign.sonar_model)).card.bands
    return shell.page("sonar.html", bands=bands, labels=labels.of_model(site, shell.campaign))
