"""What would change if a campaign were re-scored with another copper model."""

from collections import Counter
from dataclasses import dataclass

from app.calibration import registry
from app.calibration.scoring import score_block
from app.domain.decision import decide
from app.domain.filters import Filters
from app.domain.result import Outcome
from app.errors import ConflictError
from app.site import Site
from app.store import search, signals

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Move:
    """`before` and `after` are each a decision or, where there is none, a status."""

    before: str
    after: str
    count: int


@dataclass(frozen=True)
class Comparison:
    total: int
    change_side: int | None
    """Grades that would cross the cut-off; None while the campaign has none."""
    change_decision: int
    moves: list[Move]


def compare(site: Site, campaign_name: str, model_id: str) -> Comparison:
    """Stores nothing."""
    campaign = site.campaign(campaign_name)
    if registry.usable_as(registry.get(site, model_id), campaign) != "spectrum":
        raise ConflictError(f"Model {model_id} is not a copper model.")
    cutoff = campaign.settings.cutoff_pct
    filters = Filters(kind="spectrum")

    def answer(outcome: Outcome) -> str:
        return decide(outcome.low, outcome.high, cutoff) or outcome.status

    moves: Counter[tuple[str, str]] = Counter()
    crossing, after_id = 0, ""
    with site.database.snapshot() as connection:
        for ids in signals.ids_in_runs(connection, campaign, filters, _ROWS_AT_ONCE):
            shown = search.outcomes(connection, ids)
            for block in signals.blocks_between(
                connection, campaign, filters, after_id, ids[-1], len(ids)
            ):
                scores = score_block(site, model_id, block)
                for (id_, _), new in zip(block.revisions, scores, strict=True):
                    old = shown[id_]
                    moves[answer(old), answer(new)] += 1
                    if cutoff is not None and old.value is not None and new.value is not None:
                        crossing += (old.value >= cutoff) != (new.value >= cutoff)
            after_id = ids[-1]
    return Comparison(
        moves.total(),
        None if cutoff is None else crossing,
        sum(count for (before, after), count in moves.items() if before != after),
        [Move(before, after, count) for (before, after), count in moves.most_common()],
    )
