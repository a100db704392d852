"""What would change if a campaign were re-scored with another copper model."""

from collections import Counter
from dataclasses import dataclass

from app.calibration import registry
from app.calibration.grading import grade_blocks
from app.domain.decision import ROCK_TO_SORT
from app.domain.filters import Filters
from app.domain.measurement import Measurement
from app.domain.result import Grade
from app.domain.target import COPPER
from app.errors import ConflictError
from app.site import Site
from app.store import filtering, search, signals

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
            shown = {each.id: each for each in search.by_ids(connection, campaign, ids)}
            graded = dict(grade_blocks(site, {COPPER: model_id}, signals.blocks(connection, ids)))
            for (id_, _), outcome in graded[COPPER]:
                old = shown[id_]
                new = search.with_outcome(campaign, old, outcome, None)
                moves[old.answer, new.answer] += 1
                crossing += {_is_above(old, cutoff), _is_above(new, cutoff)} == {True, False}
    return Comparison(
        moves.total(),
        None if cutoff is None else crossing,
        sum(count for (before, after), count in moves.items() if before != after),
        [Move(before, after, count) for (before, after), count in moves.most_common()],
    )


def _is_above(measurement: Measurement, cutoff_pct: float | None) -> bool | None:
    grade = measurement.result
    if cutoff_pct is None or measurement.purpose not in ROCK_TO_SORT:
        return None
    if not isinstance(grade, Grade) or grade.copper_pct is None:
        return None
    return grade.copper_pct >= cutoff_pct
