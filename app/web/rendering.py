"""Filling the templates."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import Request
from fastapi.responses import HTMLResponse

from app import limits
from app.calibration.precision import NEWEST_CHECKS
from app.checks.unseen import NEWEST_ASSAYS
from app.reporting.chart import svg
from app.reporting.validation_plot import plot_svg
from app.web import charts
from models.minerals.library import GROUP_WORDS

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).with_name("static")


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def page(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    state = request.state
    return HTMLResponse(
        render(
            template,
            role=state.role,
            caller_name=state.name,
            csrf=state.csrf,
            path=request.url.path,
            **context,
        ),
        status,
    )


def _fixed(number: float, digits: int = 2) -> str:
    return f"{number:z,.{digits}f}"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("app.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "limits": limits,
        "charts": charts,
        "svg": svg,
        "mineral_groups": GROUP_WORDS,
        "plot_svg": plot_svg,
        "newest": {"assays": NEWEST_ASSAYS, "checks": NEWEST_CHECKS},
    }
    environment.filters |= {
        "grade": charts.grade,
        "fixed": _fixed,
        "plain": lambda number: "" if number is None else f"{number:.15g}",
        "share": "{:.0%}".format,
        "utc": lambda stamp: f"{stamp[:10]} {stamp[11:16]} UTC",
    }
    return environment
