"""What a campaign's printable report says."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from app.calibration import quality, registry
from app.domain.campaign import Campaign
from app.domain.stamps import now
from app.domain.target import COPPER
from app.ingest.reprocessing import RecipeUse, recipes_in_use
from app.reporting import browsing
from app.reporting.validation import Validated, validated
from app.site import Site
from app.store import filtering, instruments
from app.store.database import Connection
from app.store.instruments import InstrumentUse
from app.store.models import StoredModel

T = TypeVar("T")


@dataclass(frozen=True)
class Report:
    campaign: Campaign
    made_at: str
    tally: dict[str, int]
    scored_by: list[tuple[StoredModel, int]]
    """The models whose results the tally counts, and how many each gave."""
    instruments: list[InstrumentUse]
    recipes: list[RecipeUse]
    copper: Validated | None
    analytes: dict[str, Validated]
    """The active models."""
    quality: quality.Quality


def compile_report(site: Site, campaign: Campaign) -> Report:
    def read(query: Callable[[Connection], T]) -> T:
        with site.read() as connection:
            return query(connection)

    # The counts read every row, so the database makes them while Python does the statistics.
    with ThreadPoolExecutor() as pool:
        tally = pool.submit(read, lambda own: filtering.tally(own, campaign))
        used = pool.submit(read, lambda own: instruments.uses(own, campaign.id))
        recipes = pool.submit(read, lambda own: recipes_in_use(own, campaign))
        checks = quality.assess(site, campaign)
    by_model: Counter[str] = Counter()
    for (_, model_id), count in tally.result().items():
        by_model[model_id] += count
    served = campaign.models_for("spectrum").items()
    active = {target: validated(site, id_, campaign) for target, id_ in served if id_}
    return Report(
        campaign,
        now(),
        browsing.by_answer(tally.result()),
        [(registry.get(site, id_), count) for id_, count in by_model.most_common() if id_],
        used.result(),
        recipes.result(),
        active.pop(COPPER, None),
        active,
        checks,
    )
