"""The printable report as one file that needs nothing else."""

from fastapi.responses import HTMLResponse

from app.api.routing import TheSite, new_router
from app.reporting.report import compile_report
from app.site import Site
from app.web.rendering import STATIC, render

router = new_router(tags=["Campaigns"], prefix="/api/v1/campaigns")


def standalone_report(site: Site, campaign_name: str) -> str:
    sheets = (STATIC / "css" / name for name in ("theme.css", "figures.css"))
    return render(
        "report_file.html",
        report=compile_report(site, site.campaign(campaign_name)),
        styles="".join(sheet.read_text("utf-8") for sheet in sheets),
    )


@router.get("/{name}/report", response_class=HTMLResponse)
def printable_report(site: TheSite, name: str) -> HTMLResponse:
    """The instrument, method, model and quality control, as one self-contained HTML file."""
    # A download, since the content security policy would block its inline styles in a page.
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return HTMLResponse(standalone_report(site, name), headers=headers)
