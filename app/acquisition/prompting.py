"""What the technician should know before the next scan."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from app.acquisition import series
from app.calibration import quality
from app.domain.sample import Purpose
from app.site import Site
from app.store import scanned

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
    interval = campaign.settings.qc_interval
    # Finding the next bag may read the whole register, so the checks are judged meanwhile.
    with ThreadPoolExecutor() as pool, site.read() as connection:
        warnings = pool.submit(quality.warnings, site, campaign)
        at = series.position(connection, campaign)
        offered = series.next_id(connection, campaign, at)
        last_check, since = scanned.last_check(connection, campaign.id, interval)
    return Prompt(
        at.last_rock.sample_id if at.last_rock else None,
        offered,
        _NEXT_CHECK[last_check] if 0 < interval <= since else None,
        warnings.result(),
    )
