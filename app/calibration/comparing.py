"""What would change if a campaign were re-scored with another copper model."""

from collections import Counter
from dataclasses import dataclass

from app.calibration import registry
from app.calibration.grading import grade_blocks
from app.domain import telling
from app.domain.assay import Assay
from app.domain.decision import ROCK_TO_SORT, decide
from app.domain.filters import Filters
from app.domain.result import Outcome
from app.domain.target import COPPER
from app.errors import ConflictError
from app.site import Site
from app.store import decisions, filtering, signals
from app.store.decisions import Shown

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Move:
    """`before` and `after` are each a measurement's `answer`."""

    before: str
    after: str
    count: int


@dataclass(frozen=True)
class Comparison:
    total: int
    change_side: int | None
    """Grades of rock that would cross the cut-off; None while the campaign has none."""
    change_decision: int
    moves: list[Move]


def compare(site: Site, campaign_name: str, model_id: str) -> Comparison:
    """Stores nothing."""
    campaign = site.campaign(campaign_name)
    if registry.target_in(campaign, registry.get(site, model_id)) != COPPER:
        raise ConflictError(f"Model {model_id} is not a copper model.", "wrong_target")
    cutoff = campaign.settings.cutoff_pct
    moves: Counter[tuple[str, str]] = Counter()
    crossing = 0
    with site.database.snapshot() as connection:
        spectra = Filters(kind="spectrum")
        for ids in filtering.ids_in_runs(connection, campaign, spectra, _ROWS_AT_ONCE):
            shown = decisions.on_show(connection, campaign, ids, model_id)
            graded = dict(grade_blocks(site, {COPPER: model_id}, signals.blocks(connection, ids)))
            for (id_, _), new in graded[COPPER]:
                old = shown[id_]
                moves[old.answer, _answer(cutoff, old, new)] += 1
                crossing += _crosses(cutoff, old, new)
    return Comparison(
        moves.total(),
        None if cutoff is None else crossing,
        sum(count for (before, after), count in moves.items() if before != after),
        [Move(before, after, count) for (before, after), count in moves.most_common()],
    )


def _answer(cutoff_pct: float | None, old: Shown, new: Outcome) -> str:
    assay = None if old.lab_pct is None else Assay(old.lab_pct, old.lab_qualifier)
    call = decide(new.low, new.high, assay, cutoff_pct, held=old.would_be_held)
    return telling.spectrum_answer(new.status, call.decision, old.purpose)


def _crosses(cutoff_pct: float | None, old: Shown, new: Outcome) -> bool:
    if cutoff_pct is None or old.value is None or new.value is None:
        return False
    return old.purpose in ROCK_TO_SORT and (old.value >= cutoff_pct) != (new.value >= cutoff_pct)
