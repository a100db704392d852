"""What the technician should know before the next scan."""

import re
from dataclasses import dataclass

from app.calibration import quality
from app.domain.filters import Filters
from app.domain.sample import Purpose
from app.site import Site
from app.store import search

_NEXT_CHECK: dict[Purpose | None, Purpose] = {
    None: "standard",
    "standard": "blank",
    "blank": "duplicate",
    "duplicate": "standard",
}


@dataclass(frozen=True)
class Prompt:
    last_sample_id: str | None
    next_sample_id: str | None
    check_due: Purpose | None
    warnings: list[str]


def prompt(site: Site, campaign_name: str) -> Prompt:
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        recent = search.newest(connection, campaign, Filters(kind="spectrum"), 50)
        last_check, since = search.last_check(connection, campaign)
    samples = [each for each in recent if each.purpose == "sample"]
    offered = None
    if samples:
        last = samples[0]
        offered = last.sample_id
        # A scan that failed is offered again. Checks may have taken numbers from the same series.
        if last.result.status not in ("bad_scan", "stale_reference"):
            taken = {each.sample_id for each in recent}
            while offered in taken:
                offered = following(offered)
    due = 0 < campaign.settings.qc_interval <= since
    return Prompt(
        samples[0].sample_id if samples else None,
        offered,
        _NEXT_CHECK[last_check] if due else None,
        quality.assess(site, campaign).warnings,
    )


def following(sample_id: str) -> str | None:
    """A-009 is followed by A-010."""
    match = re.fullmatch(r"(.*?)([0-9]+)([^0-9]*)", sample_id)
    if match is None:
        return None
    start, number, end = match.groups()
    return f"{start}{int(number) + 1:0{len(number)}}{end}"
