"""What a person at a terminal is shown of a campaign or a measurement."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from app.domain.campaign import Campaign
    from app.domain.measurement import Measurement
    from app.reporting.browsing import Detail, Page

Fields = dict[str, Any]


def of_campaigns(campaigns: list["Campaign"]) -> list[Fields]:
    return [
        {
            "campaign": each.name,
            "cutoff_pct": each.settings.cutoff_pct,
            "copper_model": each.copper_model,
            "simulated": each.simulated,
            "archived": each.archived,
        }
        for each in campaigns
    ]


def of_campaign(campaign: "Campaign") -> Fields:
    (brief,) = of_campaigns([campaign])
    models = {name: target.model for name, target in campaign.targets.items()}
    return brief | campaign.settings.model_dump() | {"scale": campaign.scale, "models": models}


def of_page(page: "Page") -> Fields:
    rows = [_in_a_line(each) for each in page.items]
    return {"measurements": rows, "shown": f"{len(rows):,} of {page.total:,}"}


def of_measurement(found: "Measurement") -> Fields:
    more = ("campaign", "purpose", "qc_of", "latitude", "longitude", "notes", "instrument")
    return (
        _in_a_line(found)
        | {"message": found.result.message, "model": found.result.model_name}
        | {name: getattr(found, name) for name in (*more, "analytes", "void_reason", "id")}
    )


def of_detail(found: "Detail") -> Fields:
    history = [{"at": _local(e.at), "by": e.actor, "action": e.action} for e in found.events]
    files = [{"name": scan.name} for scan in found.scans]
    return of_measurement(found) | {
        "processing_notes": found.processing_notes,
        "files": files,
        "history": history,
    }


def _in_a_line(found: "Measurement") -> Fields:
    result = vars(found.result)
    grade, lab = result.get("copper_pct"), found.lab_copper_pct
    interval = "" if grade is None else f"({result['low_pct']:.2f} to {result['high_pct']:.2f})"
    return {
        "sample": found.sample_id + " (SIMULATED)" * found.simulated,
        "answer": found.answer.replace("_", " "),
        "% Cu": None if grade is None else f"{grade:.3g} {interval}",
        "lab % Cu": None if lab is None else f"{found.lab_qualifier or ''}{lab:g}",
        "hole": found.hole,
        "from_m": found.from_m,
        "to_m": found.to_m,
        "scanned": _local(found.taken_at or found.created_at),
    }


def _local(stamp: str) -> str:
    """An instrument's clock has no zone, and shows local time already."""
    time = datetime.fromisoformat(stamp)
    return f"{time.astimezone() if time.tzinfo else time:%Y-%m-%d %H:%M}"
