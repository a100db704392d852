"""What a campaign's printable report says."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from app.calibration import quality, registry
from app.domain.campaign import Campaign
from app.domain.stamps import now
from app.reporting import browsing
from app.site import Site
from app.store import references
from app.store.models import StoredModel
from models.model import Model


@dataclass(frozen=True)
class Report:
    campaign: Campaign
    made_at: str
    tally: dict[str, int]
    instruments: list[references.Use]
    stored: StoredModel | None
    model: Model | None
    """The active copper model."""
    quality: quality.Quality


def compile_report(site: Site, campaign: Campaign) -> Report:
    # The counts read every row, so the database makes them while Python does the statistics.
    with ThreadPoolExecutor() as pool:
        tally = pool.submit(browsing.tally, site, campaign.name)
        instruments = pool.submit(_instruments, site, campaign)
        checks = quality.assess(site, campaign)
    model_id = campaign.copper_model
    return Report(
        campaign,
        now(),
        tally.result(),
        instruments.result(),
        registry.get(site, model_id) if model_id else None,
        site.model(model_id) if model_id else None,
        checks,
    )


def _instruments(site: Site, campaign: Campaign) -> list[references.Use]:
    with site.read() as connection:
        return references.uses(connection, campaign.id)
